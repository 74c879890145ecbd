:- module(orlog_action, [solve_action/7]).

/** <module> action/3: a change to the world that happens once

Python keeps the journal. The intent is written before the goal runs and the
result after it, so an intent alone means that the action was interrupted.
*/

:- use_module(context).
:- use_module(link).
:- use_module(oracle).
:- use_module(rollback).
:- use_module(solve).
:- use_module(support).
:- use_module(wire).

%!  solve_action(+Key, +Goal, +Options, +Where, +Context, +S0, -S) is semidet.
%
%   Run the qualified Goal once, unless the journal has a result for Key.

solve_action(Key, M:Goal, Options, Where, Context, S0, S) :-
    (   ground(Key)
    ->  true
    ;   throw(error(orlog(action_key(Key)), where(Where)))
    ),
    must_be(list, Options),
    forall(member(Option, Options), check_option(Option, Where)),
    run_mode(Mode),
    (   ( Mode == known ; unknown_since(0) )
    ->  stop_run
    ;   true
    ),
    term_wire(Key, KeyWire),
    (   memberchk(done(_), Options)
    ->  Checkable = 1
    ;   Checkable = 0
    ),
    request([intend, Mode, KeyWire, Checkable], [State|Known]),
    last_event(Before),
    Action = action(KeyWire, M:Goal, Options, Where, Before),
    act(State, Known, Action, Context, S0, S1, Truth-Event),
    note_event(Event),
    Truth == true,
    add_event(Event, S1, S2),
    proof_step(event(Event, []), Context, S2, S).

check_option(Option, Where) :-
    (   nonvar(Option),
        memberchk(Option, [done(_), undo(_)])
    ->  true
    ;   throw(error(orlog(action_option(Option)), where(Where)))
    ).

act(done, [Event, Wire], action(Key, _:Goal, _, _, _), _, S, S, true-Event) :-
    reused(Key),
    wire_kept(Wire, Result),
    as_before(Goal, Result).
act(failed, [Event, _], action(Key, _, _, _, _), _, S, S, false-Event) :-
    reused(Key).
act(new, [], Action, Context, S0, S, Truth-Event) :-
    Action = action(Key, Goal, _, Where, _),
    lasting(Key, decided(Goal, Where, Context, S0, S, Truth)),
    journal(Action, Truth, Event).
act(interrupted, [], Action, Context, S0, S, Outcome) :-
    Action = action(_, M:_, Options, Where, _),
    memberchk(done(Check), Options),
    decided(M:Check, Where, Context, S0, S1, Happened),
    (   Happened == true
    ->  S-Outcome = S1-(true-Event),
        journal(Action, true, Event)
    ;   act(new, [], Action, Context, S1, S, Outcome)
    ).
act(blocked, [Event], _, Context, _, _, _) :-
    note_event(Event),
    enter_scope(stop, Context, Stopping),
    unknown(Event, Stopping).

reused(Key) :-
    (   run_mode(real)
    ->  redo_changes(Key)
    ;   true
    ).

% An input, such as the time, may differ from that of the first run. The outputs are still due.
as_before(Goal, Result) :-
    (   Goal = Result
    ->  true
    ;   compound(Goal),
        compound(Result),
        compound_name_arguments(Goal, Name, Arguments),
        compound_name_arguments(Result, Name, Earlier),
        same_length(Arguments, Earlier)
    ->  maplist(as_before, Arguments, Earlier)
    ;   true
    ).

decided(Goal, Where, Context, S0, S, Truth) :-
    last_event(Event),
    (   enter_scope(stop, Context, Inner),
        solve_goal(Goal, Where, Inner, S0, S1)
    ->  Truth = true
    ;   Truth = false,
        S1 = S0
    ),
    % Here a Python function may change the world, though nothing in its traits says so.
    seal_steps(S0, S1, S2),
    add_since(Event, S2, S).

journal(action(KeyWire, M:Goal, Options, _, Before), Truth, Event) :-
    (   memberchk(undo(Undo), Options)
    ->  Undos = [M:Undo]
    ;   Undos = []
    ),
    kept_wire(Goal, GoalWire),
    kept_wire(Undos, UndoWire),
    request([acted, KeyWire, Truth, GoalWire, UndoWire, Before], [Event]).
