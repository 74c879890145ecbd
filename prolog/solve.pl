:- module(orlog_solve,
          [ solve/4, solve_goal/5, solve_goal/6, solve_clauses/4, solve_clause/5, reenter/1, proof_step/4,
            rested_step/6
          ]).

/** <module> The meta-interpreter

Every answer that solve/4 gives holds however the undecided questions fall. It
keeps last-call optimisation, and leaves no choice point that Prolog would not.
*/

:- use_module(action).
:- use_module(builtins).
:- use_module(collect).
:- use_module(context).
:- use_module(fallback).
:- use_module(link).
:- use_module(oracle).
:- use_module(reach).
:- use_module(rulings).
:- use_module(store).
:- use_module(support).
:- use_module(tabled).
:- use_module(tag).
:- use_module(traits).

%!  solve_goal(+Goal, +Where, +Context, +S0, -S) is nondet.
%!  solve_goal(+Goal, @Clause, +Where, +Context, +S0, -S) is nondet.
%
%   Like call/1, for a qualified Goal that stands at Where. See tagged_goal/5 for Clause.

solve_goal(Goal, Where, Context, S0, S) :-
    solve_goal(Goal, open, Where, Context, S0, S).

solve_goal(Qualified, Clause, Where, Context0, S0, S) :-
    strip_module(Qualified, M, Goal),
    (   callable(Goal),
        Goal \= _:_
    ->  tagged_goal(Goal, M, Clause, Where, Tagged),
        enter_call(Context0, Context),
        solve(Tagged, Context, S0, S)
    ;   native(M:Goal, Where)
    ).

%!  solve(+Tagged, +Context, +S0, -S) is nondet.
%
%   True when the Tagged goal holds. S is S0 with what that rests on.

solve(true, _, S, S).
solve(fail, _, _, _) :-
    fail.
solve(cut, Context, S, S) :-
    cut(Context).
solve(and(A, B), Context, S0, S) :-
    solve(A, Context, S0, S1),
    solve(B, Context, S1, S).
solve(or(A, B), Context, S0, S) :-
    (   branch(A, Context, S0, S)
    ;   branch(B, Context, S0, S)
    ).
solve(native(Goal, Traits, Where), Context, S0, S) :-
    effect(Traits),
    native(Goal, Where),
    proof_step(native(Goal), Context, S0, S).
solve(guarded(After, Goal), Context0, S0, S) :-
    guarded(After, Context0, Context),
    solve(Goal, Context, S0, S1),
    after_cuts(Context, S1, S).
solve(if(Shared, condition(After, If, Tagged), Then, Else), Context, S0, S) :-
    guarded(After, Context, Guarded),
    unknowns(Unknowns),
    last_event(Event),
    (   ground(Shared)
    ->  Which = any
    ;   Which = first
    ),
    (   one_solution(Which, Tagged, Guarded, S0, S1)
    ->  absorb_unknowns(Unknowns),
        branch(Then, Context, S1, S)
    ;   otherwise(If, Else, Unknowns-Event, Guarded, Context, S0, S)
    ).
solve(soft(condition(After, If, Tagged), Then, Else), Context, S0, S) :-
    guarded(After, Context, Guarded),
    context_bail(Guarded, Bail),
    unknowns(Unknowns),
    last_event(Event),
    (   enter_scope(Bail, Guarded, Inner),
        solve(Tagged, Inner, S0, S1)
    *-> branch(Then, Context, S1, S)
    ;   otherwise(If, Else, Unknowns-Event, Guarded, Context, S0, S)
    ).
solve(call(Closure, Extra, Where), Context, S0, S) :-
    extended(Closure, Extra, Goal),
    solve_goal(Goal, Where, Context, S0, S).
solve(catch(Goal, Traits, Ball, Recovery, Where), Context0, S0, S) :-
    catching(Traits, Context0, Context),
    unknowns(Unknowns),
    last_event(Event),
    catch(( enter_call(Context, Inner), solve(Goal, Inner, S0, Exit) ), Ball, Caught = true),
    (   var(Caught)
    ->  (   Traits = Own-_,
            has_trait(Own, raise)
        ->  add_since(Event, Exit, S)
        ;   S = Exit
        )
    ;   uncatchable(Ball)
    ->  throw(Ball)
    ;   unknown_since(Unknowns)
    ->  undecided(Context)
    ;   add_since(Event, S0, S1),
        solve_goal(Recovery, Where, Context0, S1, S)
    ).
solve(predicate(Goal, Kind), Context, S0, S) :-
    (   has_rulings(Goal)
    ->  solve_ruled(Goal, orlog_solve:resolve(Kind), Context, S0, S)
    ;   resolve(Kind, Goal, Context, S0, S)
    ).
solve(oracle(Oracle), Context, S0, S) :-
    oracle_answer(Oracle, [], Context, Outputs, Values, S0, S),
    unify_outputs(Outputs, Values).
solve(checker(Goal), Context, S0, S) :-
    solve_checker(Goal, Context, S0, S).
solve(forall(Goal, Traits, Counterexample), Context, S0, S) :-
    solve_forall(Goal, Traits, Counterexample, Context, S0, S).
solve(library(Goal, Meta, Traits, Where), Context, S0, S) :-
    solve_library(Goal, Meta, Traits, Where, Context, S0, S).
solve(outcome(Goal, Status, Where), Context, S0, S) :-
    solve_outcome(Goal, Status, Where, Context, S0, S).
solve(action(Key, Goal, Options, Where), Context, S0, S) :-
    solve_action(Key, Goal, Options, Where, Context, S0, S).

% The frame outlives Goal, so that messages.pl can find Where when Goal raises an error.
native(Goal, Where) :-
    call(Goal),
    nonvar(Where).

branch(Tagged, Context, S0, S) :-
    after_cuts(Context, S0, S1),
    solve(Tagged, Context, S1, S).

% A condition that can bind nothing is settled by any solution. Otherwise it matters which
% comes first, and that hangs on all that was tried before it.
one_solution(any, Tagged, Context, S0, S) :-
    (   run_mode(scout)
    ->  one_solution(first, Tagged, Context, S0, S)
    ;   enter_scope(none, Context, Inner),
        solve(Tagged, Inner, S0, S)
    ).
one_solution(first, Tagged, Context, S0, S) :-
    prolog_current_choice(Choice),
    last_event(Event),
    enter_scope(cut(Choice), Context, Inner),
    solve(Tagged, Inner, S0, S1),
    add_since(Event, S1, S).

otherwise(If, Else, Unknowns-Event, Guarded, Context, S0, S) :-
    (   unknown_since(Unknowns)
    ->  undecided(Guarded)
    ;   rested_step(failed, If, Event, Context, S0, S1),
        branch(Else, Context, S1, S)
    ).

% An abandoned branch might have raised an error, which prunes like a cut.
catching(Inner-Whole, Context0, Context) :-
    (   has_trait(Inner, raise),
        \+ run_mode(scout)
    ->  prolog_current_choice(Choice),
        own_bail(Choice, Context0, Context1),
        guarded(after(Whole, false), Context1, Context)
    ;   Context = Context0
    ).

uncatchable('$orlog'(_)).
uncatchable('$aborted').
uncatchable(unwind(_)).

resolve(clauses, Goal, Context0, S0, S) :-
    prolog_current_choice(Choice),
    enter_clause(Choice, Context0, Context),
    solve_clauses(Goal, Context, S0, S).
resolve(fallback, Goal, Context, S0, S) :-
    solve_with_tail(Goal, Context, S0, S).
resolve(tabled(Traits), Goal, Context, S0, S) :-
    solve_tabled(Goal, Traits, Context, S0, S).
resolve(undefined, Goal, Context, S0, S) :-
    (   predicate_property(Goal, defined)
    ->  resolve(clauses, Goal, Context, S0, S)
    ;   call(Goal)
    ).

%!  solve_clauses(+Goal, +Context, +S0, -S) is nondet.
%!  solve_clause(+Ref, +Head, +Context, +S0, -S) is nondet.
%
%   Try the clauses above the first fallback, or one clause. Context is from enter_clause/3.

solve_clauses(M:Head, Context, S0, S) :-
    clause(M:Head, Body, Ref),
    (   Body == true
    ->  after_cuts(Context, S0, S1),
        clause_where(Ref, Where),
        proof_step(fact(Head, Where), Context, S1, S)
    ;   solve_clause(Ref, Head, Context, S0, S)
    ).

solve_clause(Ref, Head, Context, S0, S) :-
    tagged_clause(Ref, Head, Body, Where),
    proof_step(rule(Head, Where), Context, S0, S1),
    branch(Body, Context, S1, S).

%!  proof_step(+Step, +Context, +S0, -S) is det.
%!  rested_step(+Kind, +Goal, +Event0, +Context, +S0, -S) is det.
%
%   Add Step to the proof, or a step for a Goal that rests on every event after Event0.

proof_step(Step, Context, S0, S) :-
    context_depth(Context, Depth),
    add_step(Depth-Step, S0, S).

rested_step(Kind, Goal, Event0, Context, S0, S) :-
    last_event(Event),
    add_since(Event0, S0, S1),
    proof_step(scope(Kind, Goal, Event0, Event), Context, S1, S).

%!  reenter(+Goal) is nondet.
%
%   Run Goal for native code that reached it unforeseen, such as a goal woken by
%   freeze/2. Native code would take failure for "no", so unknown ends the query.

reenter(Goal) :-
    (   run_mode(_)
    ->  true
    ;   throw(error(orlog(oracle_outside_query), _))
    ),
    last_event(Event),
    note_ambient(Event),
    top_context(Top),
    no_support(S0),
    catch(( enter_scope(stop, Top, Context), solve_goal(Goal, none, Context, S0, _) ),
          '$orlog'(stop),
          stop_native).

stop_native :-
    (   run_mode(real)
    ->  request([halt, 'native code, which would take it for a no, met an undecided question'], _)
    ;   stop_run
    ).
