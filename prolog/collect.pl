:- module(orlog_collect, [solve_forall/6, solve_library/7, solve_outcome/6]).

/** <module> Predicates that call goals: forall/2, outcome/2 and the libraries'

Those that only pass goals along are unfolded. Any other runs natively and calls
back into the interpreter, and rests on every event that happens meanwhile.
*/

:- use_module(context).
:- use_module(reach).
:- use_module(scout).
:- use_module(solve).
:- use_module(support).

%!  solve_forall(+Goal, +Traits, +Counterexample, +Context, +S0, -S) is semidet.
%
%   True when the tagged Counterexample of the forall/2 Goal has no solution.

solve_forall(M:Goal, Traits, Counterexample, Context, S0, S) :-
    unknowns(Unknowns),
    last_event(Event),
    (   scout_scope(M:Goal, Context, Scouted),
        speculate,
        enter_scope(none, Scouted, Inner),
        solve(Counterexample, Inner, S0, _)
    ->  absorb_unknowns(Unknowns),
        fail
    ;   unknown_since(Unknowns)
    ->  guarded(after(Traits, false), Context, Guarded),
        undecided(Guarded)
    ;   rested_step(collected, Goal, Event, Context, S0, S)
    ).

%!  solve_outcome(+Goal, ?Status, +Where, +Context, +S0, -S) is nondet.
%
%   outcome/2. After the answers, Status is also `unknown` if more may be hidden.

solve_outcome(Qualified, Status, Where, Context, S0, S) :-
    strip_module(Qualified, _, Goal),
    last_event(Event),
    reports,
    !,
    Seen = seen(false, false, _),
    (   ground(Goal)
    ->  Ground = true
    ;   Ground = false
    ),
    prolog_current_choice(Outer),
    (   prolog_current_choice(Choice),
        restart_count(Seen),
        enter_scope(none, Context, Inner),
        catch(solve_goal(Qualified, Where, Inner, S0, S), '$orlog'(stop), stopped(Seen)),
        nb_setarg(1, Seen, true),
        absorb(Seen),
        prolog_current_choice(Last),
        (   Last == Choice,
            ( Ground == true ; arg(2, Seen, false) )
        ->  prolog_cut_to(Outer)
        ;   ( true ; restart_count(Seen), fail )
        ),
        Status = true
    ;   absorb(Seen),
        Seen = seen(Answered, Open, _),
        last_status(Answered, Open, Ground, Status),
        rested_step(outcome, outcome(Goal, Status), Event, Context, S0, S)
    ).
% A question that is merely not asked yet may turn out any way.
solve_outcome(Qualified, Status, Where, Context, S0, S) :-
    solve_goal(( Qualified *-> Status = true ; Status = false ), Where, Context, S0, S).

last_status(Answered, Open, Ground, Status) :-
    (   Answered == false
    ->  ( Open == true -> Status = unknown ; Status = false )
    ;   Open == true,
        Ground == false,
        Status = unknown
    ).

restart_count(Seen) :-
    unknowns(Unknowns),
    nb_setarg(3, Seen, Unknowns).

absorb(Seen) :-
    arg(3, Seen, Unknowns),
    (   unknown_since(Unknowns)
    ->  nb_setarg(2, Seen, true),
        absorb_unknowns(Unknowns)
    ;   true
    ).

% The stop is ours to report only if nothing outside was undecided.
stopped(Seen) :-
    (   arg(3, Seen, 0),
        unknown_since(0)
    ->  fail
    ;   stop_run
    ).

%!  solve_library(+Goal, +Meta, +Traits, +Where, +Context, +S0, -S) is nondet.
%
%   Run a library's Goal, whose meta_predicate declaration is Meta.

solve_library(M:Goal, Meta, Traits, Where, Context0, S0, S) :-
    (   unfolded(Goal, M, Body)
    ->  list_scope(M:Goal, Where, Context0, Context),
        solve_goal(M:Body, Where, Context, S0, S)
    ;   Goal = distinct(Witness, Inner),
        term_variables(Witness, Own),
        term_variables(Witness-Inner, All),
        same_length(Own, All)               % so it cannot matter which solution comes first
    ->  empty_nb_set(Seen),
        solve_goal(M:Inner, Where, Context0, S0, S),
        add_nb_set(Witness, Seen, true)
    ;   guarded(after(Traits, false), Context0, Context),
        callbacks(Goal, Meta, M, Wrapped),
        (   functor(Goal, Name, _),
            collects(Name)
        ->  scout_scope(M:Goal, Context, Scouted),
            collect(M:Wrapped, Goal, Where, Scouted, S0, S)
        ;   effect(Traits),
            call_back(M:Wrapped, Goal, Where, Context, S0, S)
        )
    ).

% These find every solution before they give their first.
collects(Name) :-
    memberchk(Name, [findall, bagof, setof, aggregate_all, aggregate, order_by, group_by]).

collect(Wrapped, Goal, Where, Context, S0, S) :-
    unknowns(Unknowns),
    last_event(Event),
    enter_scope(none, Context, Inner),
    b_setval(orlog_callback, callback(Where, Inner, S0)),
    First = first(_),
    (   call(Wrapped)
    *-> (   arg(1, First, Last),
            nonvar(Last)
        ->  true
        ;   unknown_since(Unknowns)
        ->  !,
            undecided(Context)
        ;   last_event(Last),
            nb_setarg(1, First, Last)
        )
    ;   unknown_since(Unknowns),
        undecided(Context)
    ),
    (   Last > Event
    ->  Low is Event + 1,
        add_events([Low-Last], S0, S1)
    ;   S1 = S0
    ),
    proof_step(scope(collected, Goal, Event, Last), Context, S1, S).

call_back(Wrapped, Goal, Where, Context, S0, S) :-
    last_event(Event),
    no_support(None),
    Seen = seen(Event, None),
    prolog_current_choice(Choice),
    Ball = '$orlog'(undecided(Choice)),
    enter_scope(throw(Ball), Context, Inner),
    b_setval(orlog_callback, callback(Where, Inner, S0)),
    catch(Wrapped, Ball, undecided(Context)),
    prolog_current_choice(Last),
    Seen = seen(Since, Earlier),
    add_since(Since, Earlier, All),
    (   Last == Choice
    ->  true
    ;   (   true
        ;   last_event(Now),
            nb_setarg(1, Seen, Now),
            nb_setarg(2, Seen, All),
            fail
        )
    ),
    support_events(All, Intervals),
    add_events(Intervals, S0, S1),
    rested_step(collected, Goal, Since, Context, S1, S).

callbacks(Goal, Meta, M, Wrapped) :-
    Goal =.. [Name|Arguments0],
    Meta =.. [_|Modes0],
    (   sub_atom(Name, _, _, 0, cleanup)
    ->  once(append(Others, [_], Modes0)),      % a cleanup runs after the call has returned
        append(Others, [?], Modes)
    ;   Modes = Modes0
    ),
    maplist(callback_argument(M), Modes, Arguments0, Arguments),
    Wrapped =.. [Name|Arguments].

callback_argument(M, Mode, Argument, Wrapped) :-
    (   Mode == (^),
        strip_module(M:Argument, M1, Plain),
        nonvar(Plain),
        Plain = Variables^Goal
    ->  Wrapped = Variables^Wrapped1,
        callback_argument(M1, Mode, Goal, Wrapped1)
    ;   ( Mode == (^) ; integer(Mode), Mode =< 4 )
    ->  Wrapped = orlog_collect:callback(M:Argument)
    ;   Wrapped = Argument
    ).

:- public callback/1, callback/2, callback/3, callback/4, callback/5.

% The context travels in a global variable, where bagof/3 cannot take it for free variables.
callback(Goal) :-
    b_getval(orlog_callback, Callback),
    Callback = callback(Where, Context, S0),
    solve_goal(Goal, Where, Context, S0, _),
    b_setval(orlog_callback, Callback).
callback(Closure, A) :- extended(Closure, [A], Goal), callback(Goal).
callback(Closure, A, B) :- extended(Closure, [A, B], Goal), callback(Goal).
callback(Closure, A, B, C) :- extended(Closure, [A, B, C], Goal), callback(Goal).
callback(Closure, A, B, C, D) :- extended(Closure, [A, B, C, D], Goal), callback(Goal).

% unfolded(+Goal, +Module, -Body): Goal does what Body does.
unfolded(Goal, M, Body) :-
    Goal =.. [Name|Arguments],
    unfolded(Name, Arguments, M, Body).

unfolded(^, [_, Goal], _, Goal).
unfolded(apply, [Closure, Extra], _, Goal) :-
    is_list(Extra),
    Goal =.. [call, Closure|Extra].
unfolded(phrase, [Body, List, Rest], _, Goal) :-
    must_be(nonvar, Body),
    ( \+ List \= [] -> true ; \+ List \= [_|_] -> true ; type_error(list, List) ),
    dcg_goal(Body, List, Rest, Goal).
unfolded(>>, [Left, Body|Arguments], _, Goal) :-
    copy_term_nat(Left>>Body, Lambda),
    (   nonvar(Left),
        Left = Free/_
    ->  Lambda = (Free/_>>_)
    ;   true
    ),
    (   lambda_goal(Lambda, Arguments, Applied)
    ->  Goal = Applied
    ;   Goal = fail
    ).
unfolded(maplist, [Closure|Lists], _, Body) :-
    heads_tails(Lists, Heads, Tails, (Call, Next), true, Body),
    Call =.. [call, Closure|Heads],
    Next =.. [maplist, Closure|Tails].
unfolded(foldl, [Closure|Arguments], _, Body) :-
    once(append(Lists, [V0, V], Arguments)),
    heads_tails(Lists, Heads, Tails, (Call, Next), V0 = V, Body),
    append(Heads, [V0, V1], CallArguments),
    append(Tails, [V1, V], NextArguments),
    Call =.. [call, Closure|CallArguments],
    Next =.. [foldl, Closure|NextArguments].
unfolded(include, [Closure, List, Kept], _, partition(Closure, List, Kept, _)).
unfolded(exclude, [Closure, List, Kept], _, partition(Closure, List, _, Kept)).
unfolded(partition, [Closure, List, In0, Out0], _, Body) :-
    Step = ( call(Closure, X) -> In0 = [X|In], Out0 = Out ; In0 = In, Out0 = [X|Out] ),
    heads_tails([List], [X], [Xs], (Step, partition(Closure, Xs, In, Out)),
                In0-Out0 = []-[], Body).

heads_tails(Lists, Heads, Tails, More, Done, Body) :-
    maplist(cell, Lists, Heads, Tails, Cells),
    maplist(nil, Lists, Nils),
    Lists = [First|_],
    (   var(First)
    ->  Body = ( Lists = Nils, Done ; Lists = Cells, More )
    ;   Lists = Cells
    ->  Body = More
    ;   Lists = Nils
    ->  Body = Done
    ;   Body = fail
    ).

cell(_, Head, Tail, [Head|Tail]).
nil(_, []).
