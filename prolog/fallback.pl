:- module(orlog_fallback,
          [solve_with_tail/4, solve_fallback/6, general_goal/3, sole_value/2, asks_untyped/2]).

/** <module> Predicates with fallback clauses */

:- use_module(context).
:- use_module(options).
:- use_module(oracle).
:- use_module(reach).
:- use_module(rulings).
:- use_module(solve).
:- use_module(store).
:- use_module(support).
:- use_module(tabled).
:- use_module(traits).

%!  solve_with_tail(+Goal, +Context, +S0, -S) is nondet.
%
%   Try each clause in order, and a fallback only if those above it gave nothing.

solve_with_tail(M:Goal, Context0, S0, S) :-
    findall(Id-Kind, tail(Goal, M, Id, Kind), Tail),
    general(Tail, Goal, General),
    unknowns(Unknowns),
    last_event(Event),
    prolog_current_choice(Choice),
    enter_clause(Choice, Context0, Context),
    Call = call(M, Goal, General, Unknowns, Event, Choice, found(false, [])),
    clause_group([above-rule|Tail], Call, Context, S0, S).

%!  general_goal(+Module, +Goal, -General) is det.
%
%   General is Goal with the typed outputs of its fallbacks unbound.

general_goal(M, Goal, General) :-
    findall(Id-Kind, tail(Goal, M, Id, Kind), Tail),
    general(Tail, Goal, General).

%!  sole_value(+Goal, -General) is semidet.
%
%   The fallbacks of the qualified Goal give its inputs one value. General is Goal
%   with that value unbound.

sole_value(M:Goal, General) :-
    findall(Id-Kind, ( tail(Goal, M, Id, Kind), Kind \== rule ), Tail),
    forall(member(Id-Kind, Tail),
           (   Kind = one([_|_]),
               tail_clause(Id, _, _:'$oracle'(_, _, Options, _), _),
               \+ memberchk(verify(_), Options)
           )),
    Tail = [_|_],
    general(Tail, Goal, General).

general(Tail, Goal, General) :-
    (   convlist(typed_positions, Tail, [First|Others]),
        foldl(ord_intersection, Others, First, Common)
    ->  replaced(Common, _, Goal, General)
    ;   General = Goal
    ).

typed_positions(_-one([First|Others]), [First|Others]).

%!  asks_untyped(+Kind, +Goal) is semidet.
%
%   True when Goal has an unbound argument that a fallback of Kind gives no type.

asks_untyped(Kind, Goal) :-
    \+ ground(Goal),
    arg(1, Kind, Positions),
    replaced(Positions, typed, Goal, Filled),
    \+ ground(Filled).

clause_group([Id-Kind|Below], Call, Context, S0, S) :-
    (   Below == []
    ->  group(Kind, Id, Call, Context, _, S0, S)
    ;   Call = call(_, Goal, _, _, _, Outer, _),
        (   silent(Below, Goal)
        ->  Final = true
        ;   Final = false
        ),
        (   prolog_current_choice(Choice),
            group(Kind, Id, Call, Context, Below, S0, S),
            prolog_current_choice(Last),
            (   Final == true,
                Last == Choice
            ->  prolog_cut_to(Outer)
            ;   true
            )
        ;   clause_group(Below, Call, Context, S0, S)
        )
    ).

% Once there is a solution, these clauses would do nothing.
silent(Below, Goal) :-
    \+ run_mode(known),
    forall(member(_-Kind, Below), ( Kind = one(_), \+ asks_untyped(Kind, Goal) )).

group(rule, Id, Call, Context, Below, S0, S) :-
    Call = call(M, Goal, General, _, _, _, Found),
    (   Id == above
    ->  solve_clauses(M:General, Context, S0, S)
    ;   solve_clause(Id, General, Context, S0, S)
    ),
    nb_setarg(1, Found, true),
    (   nonvar(Below),
        memberchk(_-many(_), Below)
    ->  arg(2, Found, Stated),
        nb_setarg(2, Found, [General|Stated])
    ;   true
    ),
    Goal = General.
group(one(Positions), Id, Call, Context, _, S0, S) :-
    Call = call(M, Goal, _, Unknowns, Event, _, Found),
    (   run_mode(known)
    ->  solve_fallback(Id, Goal, found(_, []), Context, S0, S),
        \+ overruled(M, Goal, Positions)
    ;   deferred(M:Goal, Id-one(Positions), Context)
    ->  fail
    ;   arg(1, Found, true)
    ->  asks_untyped(one(Positions), Goal),
        nothing_else(Goal, Context)
    ;   \+ unknown_since(Unknowns),
        add_since(Event, S0, S1),
        solve_fallback(Id, Goal, Found, Context, S1, S)
    ).
group(many(Positions), Id, Call, Context, _, S0, S) :-
    Call = call(M, Goal, _, _, _, _, Found),
    \+ deferred(M:Goal, Id-many(Positions), Context),
    after_cuts(Context, S0, S1),
    solve_fallback(Id, Goal, Found, Context, S1, S).

% A settled answer no longer counts if the spec has come to give one without an oracle.
overruled(M, Goal, Positions) :-
    general([_-one(Positions)], Goal, General),
    clause(M:General, Body),
    goal_traits(Body, M, Traits),
    plain(Traits),
    M:Body.

%!  solve_fallback(+Id, +Goal, +Found, +Context, +S0, -S) is nondet.
%
%   Ask the fallback Id of Goal. Found is found(Boolean, Stated): it is set when
%   the oracle has an answer, even one that Goal rejects, and lists those not to repeat.

solve_fallback(Id, Goal, Found, Context0, S0, S) :-
    leave_clause(Context0, Context),
    tail_clause(Id, Goal, Written, _),
    heeding_denials(Goal, Written, Oracle),
    arg(2, Found, Stated),
    oracle_answer(Oracle, Stated, Context, Outputs, Values, S0, S),
    nb_setarg(1, Found, true),
    unify_outputs(Outputs, Values),
    \+ ( member(Earlier, Stated), Earlier == Goal ).
