:- module(orlog_gate_trial, [confine/0, rewrite_bodies/2, map_bodies/4, trial/2]).

/** <module> Running a goal so that it leaves no trace

Python never lets an action run. Any other goal that could reach outside the process
is checked just before it is called, and ends the trial.
*/

:- set_module(base(system)).
:- use_module(carry).
:- use_module(gate_calls).
:- use_module(gate_forms).
:- use_module(goal).
:- use_module(link).
:- use_module(load).
:- use_module(messages).
:- use_module(reach).
:- use_module(rollback).
:- use_module(store).
:- use_module(traits).
:- use_module(wire).

:- public permit/1, note_action/3.
:- meta_predicate rewrite_bodies(+, 3), map_bodies(3, +, +, -).

%!  confine is det.
%
%   Put a check before each goal of the spec that needs one. This cannot be undone.

confine :-
    % An oracle's guards may be computed, so they are checked when it is reached.
    wrap_predicate(orlog_guard:question_guard(_, Guard, _), gate, Find,
                   ( Find, orlog_gate_trial:permit(Guard) )),
    wrap_predicate(orlog_action:solve_action(Key, Goal, Options, _, _, _, _), gate, Act,
                   ( orlog_gate_trial:note_action(Key, Goal, Options), Act )),
    findall(M:Head, spec_predicate(M, Head), Predicates),
    rewrite_bodies(Predicates, checked_body).

checked_body(M:_, Body0, Body) :-
    checked(M, Body0, Body).

%!  rewrite_bodies(+Predicates, :Change) is det.
%
%   Replace each body in the qualified Predicates, by call(Change, Module:Clause, Body0, Body).

rewrite_bodies(Predicates, Change) :-
    maplist(rewrite_predicate(Change), Predicates),
    % The clauses of a tail are found by their numbers, so their order does not matter.
    forall(( member(M:Head, Predicates),
             retract(tail_clause(Id, Head, M:Body0, Where)),
             call(Change, M:(Head :- Body0), Body0, Body)
           ),
           assertz(tail_clause(Id, Head, M:Body, Where))),
    reanalyse.

rewrite_predicate(Change, M:Head) :-
    (   \+ predicate_property(M:Head, number_of_rules(0)),
        findall(Ref-Rule, rule(M:Head, Rule, Ref), Pairs),
        pairs_keys_values(Pairs, Refs, Rules0),
        maplist(map_bodies(Change, M), Rules0, Rules),
        Rules \== Rules0
    ->  functor(Head, Name, Arity),
        dynamic(M:Name/Arity),
        maplist(erase, Refs),
        forall(member(Rule, Rules), add_rule(M, Rule))
    ;   true
    ).

add_rule(M, Rule) :-
    (   Rule = (Head, Guard => Body)
    ->  assertz(M:'?=>'(Head, (Guard, !, Body)))
    ;   assertz(M:Rule)
    ).

%!  map_bodies(:Change, +Module, +Rule0, -Rule) is det.
%
%   Rule is the clause Rule0, with its body and any guard replaced as in rewrite_bodies/2.

map_bodies(Change, M, Rule0, Rule) :-
    (   Rule0 = (Head, Guard0 => Body0)
    ->  maplist(call(Change, M:Rule0), [Guard0, Body0], [Guard, Body]),
        Rule = (Head, Guard => Body)
    ;   Rule0 =.. [Neck, Head, Body0],
        memberchk(Neck, [:-, =>, '?=>'])
    ->  call(Change, M:Rule0, Body0, Body),
        Rule =.. [Neck, Head, Body]
    ;   Rule = Rule0
    ).

checked(M, Goal0, Goal) :-
    (   safe(M:Goal0)
    ->  Goal = Goal0
    ;   nonvar(Goal0),
        Goal0 = M1:Inner0,
        atom(M1)
    ->  checked(M1, Inner0, Inner),
        Goal = M1:Inner
    ;   takes_goals(M:Goal0, Modes)
    ->  Goal0 =.. [Name|Arguments0],
        maplist(checked_argument(M), Modes, Arguments0, Arguments),
        Goal =.. [Name|Arguments]
    ;   Goal = (orlog_gate_trial:permit(M:Goal0), Goal0)
    ).

checked_argument(M, Mode, Argument0, Argument) :-
    (   Mode == 0
    ->  checked(M, Argument0, Argument)
    ;   Argument = Argument0
    ).

takes_goals(M:Goal, Modes) :-
    compound(Goal),
    Goal \= _:_,
    Goal \= call(_),
    callee(Goal, M, Callee),
    (   Callee = own(_)
    ->  Goal = outcome(_, _),
        Modes = [0, ?]
    ;   Callee = library(_, _, Meta),
        confined(call(Callee, M:Goal)),
        Meta =.. [_|Modes],
        memberchk(0, Modes),
        forall(member(Mode, Modes), memberchk(Mode, [0, ?, +, -, *]))
    ).

safe(M:Goal) :-
    (   nonvar(Goal),
        memberchk(Goal, ['$oracle'(_, _, _, _), action(_, _, _)]),
        callee(Goal, M, own(_))
    ->  true
    ;   forall(goal_call(Goal, M, Call), confined(Call))
    ).

% An unbound goal is left to raise its own error.
permit(M:Goal) :-
    (   ( var(Goal) ; safe(M:Goal) )
    ->  true
    ;   goal_text(Goal, Text),
        request([outside, Text], _)
    ).

note_action(Key, _:Goal, Options) :-
    ( is_list(Options) -> msort(Options, Sorted) ; Sorted = Options ),
    term_wire(action(Key, Goal, Sorted), Wire),
    notify([effect, '', Wire]).

%!  trial(+Inferences, +Query) is det.
%
%   Serve the arguments of a `query` request, and then undo all that it changed. Python is
%   sent [effect, Key, Facts] for each predicate that changed, [printed, Text] for the
%   output, [thrown, Ball] for an exception of the spec's own, and [spent] past Inferences.

trial(Inferences, Query) :-
    Query = [Text, Bindings|_],
    read_goal(Text, Bindings, M:Goal, _),
    permit(M:Goal),
    goal_traits(Goal, M, Traits),
    (   changes_state(Traits)
    ->  Run = undone(( limited(Inferences, Query), report_changes ))
    ;   Run = limited(Inferences, Query)
    ),
    with_output_to(string(Printed), Run),
    (   Printed == ""
    ->  true
    ;   notify([printed, Printed])
    ).

% A catch-all in the spec can swallow the limit, so the count is what shows that it was reached.
limited(Inferences, Query) :-
    statistics(inferences, Before),
    catch(call_with_inference_limit(orlog_serve:serve(query, Query, _), Inferences, _),
          Ball,
          interrupted(Ball, Spent)),
    !,
    statistics(inferences, After),
    (   ( Spent == true ; After - Before >= Inferences )
    ->  notify([spent])
    ;   true
    ).

interrupted(Ball, true) :-
    (   subsumes_term(error(resource_error(_), _), Ball)
    ->  true
    ;   forall(( own_ball(Ball, Own), catch(term_wire(Own, Wire), error(_, _), fail) ),
               notify([thrown, Wire])),
        throw(Ball)
    ).

% The standard errors say that a goal was outside a predicate's domain. Any other is a result.
own_ball(Ball, Own) :-
    (   Ball = error(Own, _)
    ->  callable(Own),
        functor(Own, Name, _, _),
        Name \== orlog,
        \+ memberchk(Name, [ instantiation_error, uninstantiation_error, type_error, domain_error,
                             existence_error, permission_error, representation_error,
                             evaluation_error, syntax_error, system_error, determinism_error,
                             occurs_check, format, format_argument_type, python_error ])
    ;   \+ ( callable(Ball), functor(Ball, Name, _, _), sub_atom(Name, 0, _, _, $) ),
        Ball \= unwind(_),
        Own = Ball
    ).

undone(Goal) :-
    findall(Global, global(Global), Globals),
    call_cleanup(snapshot(Goal), restore_globals(Globals)).

report_changes :-
    transaction_updates(Updates),
    forall(( distinct(PI, ( member(Update, Updates), arg(1, Update, Ref), clause_property(Ref, predicate(PI)) )),
             PI = M:Name/Arity,
             users_module(M),
             functor(Head, Name, Arity)
           ),
           ( findall(Head, clause(M:Head, true), Facts),
             msort(Facts, Sorted),
             term_wire(Sorted, Wire),
             predicate_key(M:Head, Key),
             notify([effect, Key, Wire])
           )).
