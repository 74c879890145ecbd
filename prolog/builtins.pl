:- module(orlog_builtins, [prelude_traits/2, python_goal/1, solve_checker/4]).

/** <module> Predicates that Python answers */

:- use_module(guard).
:- use_module(link).
:- use_module(oracle).
:- use_module(solve).
:- use_module(support).
:- use_module(traits).
:- use_module(wire).

%!  prelude_traits(+Name, -Traits) is det.
%
%   Traits are those of a predicate of prelude.pl. One that can be undecided counts
%   as an oracle.

prelude_traits(Name, Traits) :-
    (   memberchk(Name, [reject, passage])
    ->  Traits = 0
    ;   trait(oracle, Oracle),
        (   Name == action
        ->  trait(effect, Effect),
            Traits is Oracle \/ Effect
        ;   Traits = Oracle
        )
    ).

%!  python_goal(+Goal) is nondet.
%
%   True for each instance of Goal that its Python function gives.

python_goal(Goal) :-
    python_reply(Goal, Reply),
    instance_in(Reply, Goal).

%!  solve_checker(+Goal, +Context, +S0, -S) is nondet.
%
%   The same for a function that may run out of time, which leaves Goal undecided.

solve_checker(Goal, Context, S0, S) :-
    python_reply(Goal, Reply),
    (   Reply = [unknown, Event]
    ->  ( Event > 0 -> note_event(Event) ; true ),
        unknown(Event, Context)
    ;   instance_in(Reply, Goal),
        proof_step(checked(Goal), Context, S0, S)
    ).

python_reply(Goal, Reply) :-
    term_wire(Goal, Wire),
    (   run_mode(Mode)
    ->  true
    ;   Mode = known
    ),
    request([python, Mode, Wire], Reply).

instance_in([Name, Argument], Goal) :-
    (   Name == reject
    ->  reject_because(Argument)
    ;   wire_term(Argument, Instances),
        member(Goal, Instances)
    ).
