:- module(orlog_why, [support_proof/2, proof_lines/2, native_lines/2, failure_lines/2]).

/** <module> Proofs, and why a goal failed

The interpreter records its own steps as it goes. Goals that ran natively are
expanded only when someone asks, by running those that have no side effect again.
The result is a list of lines [Depth, Kind, Text, File, Line, After, Last], in
which the events after After, up to Last, belong under the line.
*/

:- use_module(context).
:- use_module(fallback).
:- use_module(messages).
:- use_module(reach).
:- use_module(solve).
:- use_module(store).
:- use_module(support).
:- use_module(traits).
:- use_module(wire).

:- dynamic line/1.

%!  support_proof(+Support, -Proof) is det.
%
%   Proof is a string that holds the steps of Support, for proof_lines/2.

support_proof(Support, Proof) :-
    support_steps(Support, Count, Whole),
    maplist(bounded, Whole, Steps),
    copy_term_nat(Count-Steps, Plain),
    (   catch(fast_term_serialized(Plain, Proof), error(_, _), fail)
    ->  true
    ;   mapsubterms(blob_name, Plain, Named),
        fast_term_serialized(Named, Proof)
    ).

% Every answer has a copy of its proof, so a step does not keep the whole of a long list.
bounded(part(Depth, Whole), part(Depth, Steps)) :-
    maplist(bounded, Whole, Steps).
bounded(Depth-Whole, Depth-Step) :-
    (   '$term_size'(Whole, 1500, _)
    ->  Step = Whole
    ;   Whole = native(Goal)
    ->  outline(Goal, 10, Outline),
        Step = sealed(Outline)
    ;   outline(Whole, 10, Step)
    ).

outline(Term, Depth, Outline) :-
    (   \+ compound(Term)
    ->  Outline = Term
    ;   ( Depth == 0 ; is_dict(Term) ; compound_name_arity(Term, _, Arity), Arity > 30 )
    ->  Outline = '...'
    ;   Deeper is Depth - 1,
        compound_name_arguments(Term, Name, Arguments),
        maplist(outline_at(Deeper), Arguments, Outlines),
        compound_name_arguments(Outline, Name, Outlines)
    ).

outline_at(Depth, Term, Outline) :-
    outline(Term, Depth, Outline).

blob_name(Blob, Type) :-
    blob(Blob, Type),
    \+ atom(Blob),
    Blob \== [].

%!  proof_lines(+Proof, -Lines) is det.
%!  native_lines(+Goal, -Lines) is det.
%!  failure_lines(+Goal, -Lines) is det.
%
%   Lines explain a recorded Proof, a plain Goal that holds, or a Goal that fails.

proof_lines(Proof, Lines) :-
    atom_string(Proof, String),
    fast_term_serialized(Count-Steps, String),
    lines(( steps(Steps, 0), elided(Count, Steps) ), Lines).

native_lines(Goal, Lines) :-
    lines(native(Goal, 0), Lines).

failure_lines(M:Goal, Lines) :-
    lines(( furthest(M:Goal, Failure), failure(Failure, 0) ), Lines).

:- meta_predicate lines(0, -).

lines(Goal, Lines) :-
    retractall(line(_)),
    flag(orlog_expanded, _, 0),
    ignore(orlog_scout:dry_run(replay, Goal)),
    findall(Line, retract(line(Line)), Lines).

emit(Depth, Kind, Goal, Where) :-
    emit(Depth, Kind, Goal, Where, 0, 0).

emit(Depth, Kind, Goal, Where, After, Last) :-
    goal_text(Goal, Text),
    (   Where = File:Line
    ->  true
    ;   File-Line = ''-0
    ),
    assertz(line([Depth, Kind, Text, File, Line, After, Last])).

elided(Count, Steps) :-
    (   Count > 1000,
        length(Steps, Kept),
        Rest is Count - Kept
    ->  emit(0, elided, Rest, none)
    ;   true
    ).

steps(Steps, Base) :-
    reverse(Steps, InOrder),
    forall(member(Step, InOrder), step(Step, Base)).

step(part(Depth0, Steps), Base) :-
    Depth is Base + Depth0,
    steps(Steps, Depth).
step(Depth0-Step, Base) :-
    Depth is Base + Depth0,
    step_at(Step, Depth).

% A clause's own step is recorded at the depth of its body.
step_at(fact(Head, Where), Depth0) :- Depth is Depth0 - 1, emit(Depth, fact, Head, Where).
step_at(rule(Head, Where), Depth0) :- Depth is Depth0 - 1, emit(Depth, rule, Head, Where).
step_at(native(Goal), Depth) :- native(Goal, Depth).
step_at(sealed(Goal), Depth) :- emit(Depth, native, Goal, none).
step_at(checked(Goal), Depth) :- emit(Depth, checked, Goal, none).
step_at(scope(Kind, Goal, After, Last), Depth) :- emit(Depth, Kind, Goal, none, After, Last).
step_at(event(Event, Values), Depth) :-
    term_wire(Values, Wire),
    assertz(line([Depth, event, Wire, '', 0, Event, Event])).

native(Goal, Depth) :-
    expand(Goal, user, [], Depth).

expand(Goal, M, Callers, Depth) :-
    (   var(Goal)
    ->  true
    ;   Goal = M1:Goal1
    ->  expand(Goal1, M1, Callers, Depth)
    ;   Goal = (A, B)
    ->  expand(A, M, Callers, Depth),
        expand(B, M, Callers, Depth)
    ;   memberchk(Goal, [true, !])
    ->  true
    ;   Goal = (\+ Negated)
    ->  emit(Depth, failed, Negated, none)
    ;   may_rerun(M:Goal),
        taken(Goal, M, Branch)
    ->  expand(Branch, M, Callers, Depth)
    ;   callable(Goal),
        callee(Goal, M, spec(Home))
    ->  expand_call(Home:Goal, Callers, Depth)
    ;   emit(Depth, builtin, Goal, none)
    ).

taken((Left ; Else), M, Branch) :-
    (   ( Left = (If -> Then) ; Left = (If *-> Then) )
    ->  ( holds(M:(If, Then)) -> Branch = (If, Then) ; holds(M:Else), Branch = (\+ If, Else) )
    ;   holds(M:Left)
    ->  Branch = Left
    ;   holds(M:Else),
        Branch = Else
    ).
taken((If -> Then), _, (If, Then)).
taken(once(Goal), _, Goal).

expand_call(M:Goal, Callers, Depth) :-
    (   flag(orlog_expanded, Count, Count + 1),
        Count < 300,
        may_rerun(M:Goal),
        catch(clause(M:Goal, Body, Ref), error(_, _), fail),
        limited(M:Body),
        \+ ( comma_list(Body, Goals), member(Called, Goals), member(Caller, [Goal|Callers]), Called == Caller )
    ->  clause_where(Ref, Where),
        (   Body == true
        ->  emit(Depth, fact, Goal, Where)
        ;   Body = orlog_builtins:_
        ->  emit(Depth, checked, Goal, none)
        ;   emit(Depth, rule, Goal, Where),
            Deeper is Depth + 1,
            expand(Body, M, [Goal|Callers], Deeper)
        )
    ;   emit(Depth, native, Goal, none)
    ).

may_rerun(M:Goal) :-
    goal_traits(Goal, M, Traits),
    \+ changes_state(Traits),
    \+ has_trait(Traits, oracle).

:- meta_predicate holds(0), limited(0).

holds(Goal) :-
    once(limited(Goal)).

limited(Goal) :-
    catch(call_with_inference_limit(Goal, 1 000 000, Result), error(_, _), fail),
    Result \== inference_limit_exceeded.

% furthest(+Body, -Failure): Failure is at(Goal, Cut) for the last goal of Body that was
% reached and whether a cut was passed, or `holds`, or `unrepeatable`.
furthest(M:Body, Failure) :-
    comma_list(Body, Goals),
    Reached = reached(0, true, false),
    (   catch(call_with_inference_limit(\+ \+ run(Goals, 1, M, Reached), 5 000 000, Result), Ball,
              ( ( Ball = '$orlog'(stop) ; Ball = error(_, _) ) -> Result = stopped ; throw(Ball) ))
    ->  (   memberchk(Result, [stopped, inference_limit_exceeded])
        ->  Reached = reached(_, Goal, _),
            Failure = unrepeatable(Goal)
        ;   Failure = holds(Body)
        )
    ;   Reached = reached(_, Goal, Cut),
        Failure = at(M:Goal, Cut)
    ).

run(Goals, N, M, Reached) :-
    (   append(Before, [Cut|After], Goals),
        Cut == !
    ->  once(run(Before, N, M, Reached)),
        nb_setarg(3, Reached, true),
        length(Before, Count),
        Next is N + Count,
        run(After, Next, M, Reached)
    ;   foldl(reach(M, Reached), Goals, N, _)
    ).

reach(M, Reached, Goal, N, Next) :-
    (   arg(1, Reached, Best),
        N > Best
    ->  nb_setarg(1, Reached, N),
        nb_setarg(2, Reached, Goal)
    ;   true
    ),
    Next is N + 1,
    replay(M:Goal).

replay(Goal) :-
    top_context(Top),
    no_support(S0),
    solve_goal(Goal, none, Top, S0, _).

failure(holds(Goal), Depth) :-
    emit(Depth, holds, Goal, none).
failure(unrepeatable(Goal), Depth) :-
    emit(Depth, unrepeatable, Goal, none).
failure(at(Qualified, _), Depth) :-
    strip_module(Qualified, M, Goal),
    Deeper is Depth + 1,
    (   Goal = (\+ Negated),
        may_rerun(M:Negated),
        holds(M:Negated)
    ->  emit(Depth, fails, Goal, none),
        native(M:Negated, Deeper)
    ;   callee(Goal, M, spec(Home)),
        \+ ruling(Goal, _, _),
        Depth < 16,
        flag(orlog_expanded, Count, Count + 1),
        Count < 60
    ->  emit(Depth, fails, Goal, none),
        failed_clauses(Home:Goal, Deeper)
    ;   events(M:Goal, After, Last),
        emit(Depth, fails, Goal, none, After, Last)
    ).

events(Goal, After, Last) :-
    last_event(After),
    ignore(catch(\+ \+ limited(replay(Goal)), '$orlog'(stop), true)),
    last_event(Last).

failed_clauses(M:Goal, Depth) :-
    findall(Goal-(M:Body)-Where,
            limit(20, (   catch(clause(M:Goal, Body, Ref), error(_, _), fail),
                          clause_where(Ref, Where)
                      ;   tail_clause(_, Goal, M:Body, Where)
                      )),
            Clauses),
    general_goal(M, Goal, General),
    (   General \== Goal,
        clause(M:General, true, Stated)
    ->  clause_where(Stated, StatedWhere),
        emit(Depth, instead, General, StatedWhere)
    ;   Clauses == []
    ->  emit(Depth, unmatched, Goal, none)
    ;   ignore(( member(Clause, Clauses), cut_off(Clause, Depth) ))
    ).

% Explain one clause. True if its cut pruned the others.
cut_off(Head-(M:Body)-Where, Depth) :-
    Deeper is Depth + 1,
    (   Body = '$oracle'(_, _, _, _)
    ->  events(M:Body, After, Last),
        emit(Depth, clause, Head, Where, After, Last),
        fail
    ;   emit(Depth, clause, Head, Where),
        furthest(M:Body, Failure),
        failure(Failure, Deeper),
        Failure = at(_, true),
        emit(Deeper, pruned, !, none)
    ).
