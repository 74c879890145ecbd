:- module(orlog_tabled, [solve_tabled/5, deferred/3]).

/** <module> Tabling through oracles

The first call into a recursive component completes it: each call's clauses run
again whenever a call that they consumed has gained an answer. Fallbacks wait
until then, and are tried oldest first, completing again after each.
*/

:- use_module(context).
:- use_module(fallback).
:- use_module(oracle).
:- use_module(reach).
:- use_module(store).
:- use_module(support).

:- dynamic
    variant/4,      % Hash, Table, Id, Goal
    answer/4,       % Id, N, Goal, Support
    answer_hash/2,  % Hash, Id
    answers/2,      % Id, Count
    consumer/2,     % Id, ConsumerId
    stale/2,        % Table, Id
    waiting/4,      % Table, Id, Goal, Fallback
    tried/2,        % Id, Fallback
    finished/5,     % Hash, Nest, Event, OpenEvent, Answers
    reused/2.       % Nest, Event

%!  solve_tabled(+Goal, +Traits, +Context, +S0, -S) is nondet.
%
%   True for each answer of the tabled Goal, once.

solve_tabled(M:Goal, Traits, Context, S0, S) :-
    general_goal(M, Goal, General),
    functor(Goal, Name, Arity),
    context_depth(Context, Depth),
    (   context_table(Context, table(Table, Component, Consumer)),
        ord_memberchk(M:Name/Arity, Component)
    ->  variant_id(Table, M:General, Id),
        ( consumer(Id, Consumer) -> true ; assertz(consumer(Id, Consumer)) ),
        growing_answer(Id, 1, Goal, Part)
    ;   guarded(after(Traits, false), Context, Guarded),
        unknowns(Unknowns),
        remembered(M:General, Guarded, Answers),
        (   unknown_since(Unknowns),
            \+ context_bail(Guarded, none)
        ->  undecided(Guarded)
        ;   true
        ),
        member(Goal-Part, Answers)
    ),
    add_support(Depth, Part, S0, S).

growing_answer(Id, N, Goal, Support) :-
    once(answer(Id, N, Answer, Part)),
    (   Goal-Support = Answer-Part
    ;   Next is N + 1,
        growing_answer(Id, Next, Goal, Support)
    ).

% A call under a condition or a collection gets a table of its own. Those make a *nest*, which
% keeps their answers until its outermost table is complete.
remembered(Goal, Context, Answers) :-
    run_mode(Mode),
    (   nb_current(orlog_nest, Mode-Nest)
    ->  nested(Nest, Goal, Context, Answers)
    ;   flag(orlog_table, Nest, Nest + 1),
        ( nb_current(orlog_nest, Outer) -> true ; Outer = none ),
        b_setval(orlog_nest, Mode-Nest),
        call_cleanup(completed(Goal, Context, Answers),
                     maplist(retractall, [finished(_, Nest, _, _, _), reused(Nest, _)])),
        b_setval(orlog_nest, Outer)
    ).

nested(Nest, Goal, Context, Answers) :-
    variant_sha1(Nest-Goal, Hash),
    (   finished(Hash, _, Since, Open, Answers)
    ->  note_reuse(Nest, Since),
        ( Open == none -> true ; note_unknown(Open) )
    ;   unknowns(Unknowns),
        last_event(Before),
        completed(Goal, Context, Answers),
        ( last_event(Before) -> Since = none ; Since = Before ),
        ( unknown_since(Unknowns) -> last_unknown(Open) ; Open = none ),
        assertz(finished(Hash, Nest, Since, Open, Answers))
    ).

% A reused table's events do not happen again, so the nest's later answers all rest on them.
note_reuse(Nest, Since) :-
    (   ( Since == none ; reused(Nest, Earlier), Earlier =< Since )
    ->  true
    ;   retractall(reused(Nest, _)),
        assertz(reused(Nest, Since))
    ).

with_reused(S0, S) :-
    b_getval(orlog_nest, _-Nest),
    (   reused(Nest, Since)
    ->  add_since(Since, S0, S)
    ;   S = S0
    ).

completed(M:Goal, Context, Answers) :-
    unknowns(Unknowns),
    last_event(Event),
    component(M:Goal, Component),
    flag(orlog_table, Table, Table + 1),
    call_cleanup(
        \+ \+ ( not_through_negation(M:Goal),
                variant_id(Table, M:Goal, Id),
                complete(run(Table, Component, Id, Event), Unknowns, Context),
                findall(Goal-Part, answer(Id, _, Goal, Part), Found),
                nb_setval(orlog_answers, Found) ),
        abolish_table(Table)),
    nb_getval(orlog_answers, Answers),
    (   ground(Goal),
        Answers \== []
    ->  absorb_unknowns(Unknowns)
    ;   true
    ).

not_through_negation(Goal) :-
    (   nb_current(orlog_leaders, Leaders0),
        is_list(Leaders0)
    ->  Leaders = Leaders0
    ;   Leaders = []
    ),
    run_mode(Mode),
    variant_sha1(Mode-Goal, Hash),
    (   memberchk(Hash, Leaders)
    ->  throw(error(orlog(unstratified(Goal)), _))
    ;   b_setval(orlog_leaders, [Hash|Leaders])
    ).

component(M:Goal, Component) :-
    functor(Goal, Name, Arity),
    reaches([M:Name/Arity], Below),
    include(calls_back(M:Name/Arity), Below, Component).

calls_back(Leader, Predicate) :-
    reaches([Predicate], Below),
    ord_memberchk(Leader, Below).

variant_id(Table, Goal, Id) :-
    variant_sha1(Table-Goal, Hash),
    (   variant(Hash, _, Known, _)
    ->  Id = Known
    ;   flag(orlog_table, Id, Id + 1),
        assertz(variant(Hash, Table, Id, Goal)),
        assertz(answers(Id, 0)),
        assertz(stale(Table, Id))
    ).

% Unknowns leaves out the component's own fallbacks: if one is undecided, another may still
% prove a ground call, which is then true either way.
complete(Run, Unknowns0, Context) :-
    Run = run(Table, Component, Leader, Event),
    (   variant(_, _, Leader, Goal),
        ground(Goal),
        \+ answers(Leader, 0)
    ->  true
    ;   retract(stale(Table, Id))
    ->  once(variant(_, _, Id, Goal)),
        enter_table(table(Table, Component, Id), Context, Inner),
        no_support(S0),
        add_answers(Table, Id, Goal, solve_with_tail(Goal, Inner, S0)),
        complete(Run, Unknowns0, Context)
    ;   \+ unknown_since(Unknowns0),
        next_fallback(Run, Id, M:Goal, Fallback)
    ->  enter_table(none, Context, Top),
        enter_clause(none, Top, Inner),
        no_support(None),
        add_since(Event, None, S0),
        add_answers(Table, Id, M:Goal, solve_fallback(Fallback, Goal, found(_, []), Inner, S0)),
        (   ground(Goal),
            \+ run_mode(scout),
            forall(waiting(Table, _, Other, Next), ( ground(Other) ; asks(Next, Other) ))
        ->  unknowns(Unknowns)
        ;   Unknowns = Unknowns0
        ),
        complete(Run, Unknowns, Context)
    ;   enter_table(none, Context, Top),
        forall(( waiting(Table, _, _:Goal, _-Kind), asks_untyped(Kind, Goal) ),
               \+ nothing_else(Goal, Top))
    ).

% The fallback would be asked with an untyped argument unbound.
asks(Fallback-Kind, _:Goal) :-
    \+ \+ ( tail_clause(Fallback, Goal, _, _), asks_untyped(Kind, Goal) ).

next_fallback(run(Table, Component, _, _), Id, Goal, Fallback) :-
    aggregate_all(min(Id0, Ref),
                  ( clause(waiting(Table, Id0, Goal0, Fallback0-Kind), true, Ref),
                    ( Kind = many(_) -> true ; answers(Id0, 0) ),
                    ( Component == [] -> true ; \+ asks(Fallback0-Kind, Goal0) )
                  ),
                  min(Id, Oldest)),
    clause(waiting(_, _, Goal, Fallback-_), true, Oldest),
    erase(Oldest).

:- meta_predicate add_answers(+, +, +, 1).

add_answers(Table, Id, _:Goal, Solver) :-
    forall(call(Solver, S), add_answer(Table, Id, Goal, S)).

add_answer(Table, Id, Goal, S) :-
    variant_sha1(Id-Goal, Hash),
    (   answer_hash(Hash, _)
    ->  true
    ;   assertz(answer_hash(Hash, Id)),
        once(retract(answers(Id, Count0))),
        Count is Count0 + 1,
        assertz(answers(Id, Count)),
        with_reused(S, Whole),
        brief_support(Whole, Support),
        assertz(answer(Id, Count, Goal, Support)),
        forall(( consumer(Id, Consumer), \+ stale(Table, Consumer) ),
               assertz(stale(Table, Consumer)))
    ).

% Each answer holds a copy of its proof, so only a short one is kept whole.
brief_support(S, Support) :-
    support_events(S, Intervals),
    support_steps(S, Count, Steps),
    no_support(S0),
    add_events(Intervals, S0, S1),
    (   Count =< 40
    ->  add_support(0, s([], Count, Steps), S1, Support)
    ;   last(Steps, First),
        findall(1-scope(earlier, true, Before, High), ( member(Low-High, Intervals), Before is Low - 1 ),
                Rest),
        append(Rest, [First], Brief),
        add_support(0, s([], 2, Brief), S1, Support)
    ).

%!  deferred(+Goal, +Fallback, +Context) is semidet.
%
%   True if Goal is the call being tabled, whose Fallback must wait for completion.

deferred(Goal, Fallback, Context) :-
    context_table(Context, table(Table, _, Id)),
    context_depth(Context, 1),
    \+ run_mode(known),
    (   tried(Id, Fallback)
    ->  true
    ;   assertz(tried(Id, Fallback)),
        assertz(waiting(Table, Id, Goal, Fallback))
    ).

abolish_table(Table) :-
    forall(retract(variant(_, Table, Id, _)),
           maplist(retractall, [ answer(Id, _, _, _), answer_hash(_, Id), answers(Id, _),
                                 consumer(Id, _), tried(Id, _) ])),
    retractall(stale(Table, _)),
    retractall(waiting(Table, _, _, _)).
