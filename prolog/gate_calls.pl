:- module(orlog_gate_calls, [goal_call/3, map_inner_goals/4, reflective/1, confined/1]).

/** <module> What a goal calls, and which of those calls a comparison can trust */

:- set_module(base(system)).
:- use_module(reach).
:- use_module(store).
:- use_module(traits).

:- meta_predicate map_inner_goals(2, +, +, -).

%!  goal_call(@Goal, +Module, -Call) is nondet.
%
%   Goal itself, or a goal in its arguments, makes Call. That is `open` for a goal
%   that is not known yet, or else call(Callee, Goal1), with Callee as in callee/3.

goal_call(Goal, M, Call) :-
    (   var(Goal)
    ->  Call = open
    ;   Goal = M1:Goal1
    ->  ( atom(M1) -> goal_call(Goal1, M1, Call) ; Call = open )
    ;   \+ callable(Goal)
    ->  fail
    ;   M == orlog_builtins
    ->  fail
    ;   orlog_calls:applied(Goal, Goal1)
    ->  goal_call(Goal1, M, Call)
    ;   callee(Goal, M, Callee),
        (   Call = call(Callee, M:Goal)
        ;   inner_goal(Callee, Goal, Inner),
            goal_call(Inner, M, Call)
        )
    ).

% A variable stands for a goal that cannot be seen from here.
inner_goal(own(_), outcome(Goal, _), Goal).
inner_goal(own(_), action(_, Goal, _), Goal).
inner_goal(own(_), Goal, Inner) :-
    ( Goal = '$oracle'(_, _, Options, _) ; Goal = action(_, _, Options) ),
    (   is_list(Options)
    ->  member(Option, Options),
        (   var(Option)
        ->  true
        ;   memberchk(Option, [verify(Inner), check(Inner), done(Inner), undo(Inner)])
        )
    ;   true
    ).
inner_goal(library(_, _, Meta), Goal, Inner) :-
    (   hides_goal(Goal)
    ->  true
    ;   compound(Meta),
        arg(N, Meta, Mode),
        arg(N, Goal, Argument),
        orlog_calls:argument_goal(Mode, Argument, Inner)
    ).

hides_goal(apply(_, _)).
hides_goal(write_term(_, _)).
hides_goal(format(Format, _)) :- calling_format(Format).
hides_goal(format(_, Format, _)) :- calling_format(Format).

calling_format(Format) :-
    orlog_calls:may_call_from_format(format(Format, [])).

%!  map_inner_goals(:Change, +Module, +Goal0, -Goal) is semidet.
%
%   Goal0 is a library goal that takes goals. Goal has call(Change, Inner0, Inner) applied to
%   each of those, and to the body of each lambda.

map_inner_goals(Change, M, Goal0, Goal) :-
    goal_modes(M:Goal0, Modes),
    Goal0 =.. [Name|Arguments0],
    maplist(map_argument(Change), Modes, Arguments0, Arguments),
    Goal =.. [Name|Arguments].

goal_modes(M:Goal, Modes) :-
    (   Goal = call(_)
    ->  Modes = [0]
    ;   Goal = _^_
    ->  Modes = [?, 0]
    ;   callable(Goal),
        Goal \= _:_,
        callee(Goal, M, library(_, _, Meta)),
        Meta =.. [_|Modes],
        once(( member(Mode, Modes), ( integer(Mode) ; Mode == (^) ) ))
    ).

map_argument(Change, Mode, Argument0, Argument) :-
    (   memberchk(Mode, [0, ^])
    ->  call(Change, Argument0, Argument)
    ;   integer(Mode),
        subsumes_term(_>>_, Argument0),
        Argument0 = Left>>Body0,
        ( subsumes_term(_/_, Left) -> arg(2, Left, Parameters) ; Parameters = Left ),
        is_list(Parameters),
        length(Parameters, Mode)
    ->  call(Change, Body0, Body),
        Argument = Left>>Body
    ;   Argument = Argument0
    ).

%!  reflective(+Call) is semidet.
%
%   What Call does may depend on any clause of the spec, or on how one is written.

reflective(open).
reflective(call(spec(Home), _:Goal)) :-
    \+ predicate_property(Home:Goal, defined).
reflective(call(own(_), _:'$oracle'(_, _, Options, _))) :-
    is_list(Options),
    member(solver(Solver), Options),
    \+ ( callable(Solver),
         functor(Solver, Name, _),
         memberchk(Name, [arithmetic, logic, constraints, planner, emulated])
       ).
reflective(call(library(_, _, Meta), M:Goal)) :-
    functor(Goal, Name, _),
    (   changed_fact(Goal, Fact)
    ->  \+ plain_fact(Fact, M)
    ;   memberchk(Name, [put_attr, freeze, when, print, prolog_current_frame, prolog_current_choice,
                         statistics, call_with_inference_limit, call_with_depth_limit, catch_with_backtrace])
    ->  true
    ;   Name \== format,
        (   compound(Meta)
        ->  arg(_, Meta, :)
        ;   predicate_property(M:Goal, transparent)
        )
    ).

changed_fact(Goal, Fact) :-
    memberchk(Goal, [assert(Fact), asserta(Fact), assertz(Fact), retract(Fact), retractall(Fact)]).

plain_fact(Fact, M) :-
    callable(Fact),
    \+ memberchk(Fact, [_:_, (_ :- _), (_ => _)]),
    functor(Fact, Name, Arity),
    functor(Head, Name, Arity),
    \+ tail(Head, _, _, _),
    \+ ( predicate_property(M:Head, number_of_rules(Count)), Count > 0 ).

%!  confined(+Call) is semidet.
%
%   Call changes nothing outside the process, and gives the same answers each time.

confined(call(spec(_), _)).
confined(call(own(_), _)).
confined(call(library(_, Traits, _), _:Goal)) :-
    \+ orlog_calls:varies(Goal),
    (   \+ has_trait(Traits, effect)
    ->  true
    ;   changed_fact(Goal, _)
    ->  \+ orlog_calls:adds_rule(Goal)
    ;   memberchk(Goal, [format(Sink, _, _), with_output_to(Sink, _), normalize_space(Sink, _)])
    ->  compound(Sink)
    ;   functor(Goal, Name, _),
        memberchk(Name, [throw, b_setval, nb_setval, nb_setarg, setarg, flag, gensym,
                         abolish_all_tables, tokenize_atom])
    ).
