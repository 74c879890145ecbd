:- module(orlog_query, [run_query/5, scout_rows/2, plain_solutions/3]).

/** <module> Running one goal for Python */

:- use_module(carry).
:- use_module(context).
:- use_module(link).
:- use_module(goal).
:- use_module(reach).
:- use_module(rollback).
:- use_module(scout).
:- use_module(solve).
:- use_module(support).
:- use_module(traits).
:- use_module(why).
:- use_module(wire).

%!  run_query(+Text, +BindingsWire, +Limit, +Manner, -Ending) is det.
%
%   Send Python each answer of a goal, up to Limit unless that is 0. Ending is
%   `finished`, or `stopped` if a side effect hung on an undecided question. Manner
%   is `plain`, `restartable` (an abort rolls the database back) or `dry` (no side effects).

run_query(Text, BindingsWire, Limit, Manner, Ending) :-
    read_goal(Text, BindingsWire, M:Goal, All),
    maplist(unless_given, All, Names),
    check_escapes(Goal, M),
    goal_traits(Goal, M, Traits),
    Run = catch(( answers(M:Goal, Names, Traits, Limit), Ending = finished ),
                '$orlog'(stop),
                Ending = stopped),
    begin_run(real),
    watch_changes(M:Goal, Traits),
    (   Manner == dry
    ->  Ended = ended(stopped),
        dry_run(replay, ( Run, nb_setarg(1, Ended, Ending) )),
        arg(1, Ended, Ending)
    ;   Manner == restartable,
        interpreted(Traits),
        changes_state(Traits)
    ->  restartable(Run)
    ;   call(Run)
    ).

% Python has the values that it gave, so they are not sent back with every answer.
unless_given(Name=Value, Name=Sent) :-
    (   ground(Value)
    ->  Sent = '$name'(Name)
    ;   Sent = Value
    ).

answers(Goal, Names, Traits, Limit) :-
    top_context(Top),
    (   Limit == 0
    ->  scout_scope(Goal, Top, Context),
        Solutions = solve_goal(Goal, Names-Goal, none, Context, S0, S)
    ;   Solutions = limit(Limit, solve_goal(Goal, Names-Goal, none, Top, S0, S))
    ),
    forall(( carried_support(Goal, Traits, Top, S0), Solutions ),
           (   '$tbl_delay_list'([])
           ->  send_answer(Names, Traits, S)
           ;   strip_module(Goal, _, Plain),
               term_wire(Plain, Wire),
               notify([undefined, Wire])
           )).

% A plain goal needs no recorded proof: its answer is enough to find one again.
send_answer(Names, Traits, Support) :-
    (   ground(Names)
    ->  Plain-Residue = Names-[]
    ;   copy_term(Names, Plain, Residue0),
        maplist(name_variable, Plain),
        maplist(unqualified, Residue0, Residue)
    ),
    maplist(arg(2), Plain, Values),
    term_wire([Residue|Values], Wire),
    maplist(arg(1), Plain, Keys),
    support_events(Support, Intervals),
    findall([Low, High], member(Low-High, Intervals), Events),
    (   Events == [],
        \+ interpreted(Traits)
    ->  Proof = ''
    ;   support_proof(Support, Proof)
    ),
    notify([answer, Keys, Wire, Events, Proof]).

name_variable(Name=Value) :-
    (   var(Value)
    ->  Value = '$name'(Name)
    ;   true
    ).

unqualified(Qualified, Goal) :-
    strip_module(Qualified, _, Goal).

%!  scout_rows(+Text, +Rows) is det.
%
%   Scout a goal for each of Rows, a list of encoded bindings.

scout_rows(Text, Rows) :-
    forall(( member(Row, Rows), catch(read_goal(Text, Row, Goal, _), error(_, _), fail) ),
           scout_goal(Goal)).

%!  plain_solutions(+Goal, +Limit, -Solutions) is semidet.
%
%   Solutions are the instances of a qualified Goal that reaches no oracle and changes
%   nothing. Fails for any other goal, and past Limit solutions or a limit on work.

plain_solutions(M:Goal, Limit, Solutions) :-
    callee(Goal, M, spec(_)),
    goal_traits(Goal, M, Traits),
    plain(Traits),
    Most is Limit + 1,
    call_with_inference_limit(findall(Goal, limit(Most, M:Goal), Solutions), 50 000 000, Result),
    Result \== inference_limit_exceeded,
    length(Solutions, Count),
    Count =< Limit.
