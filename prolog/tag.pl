:- module(orlog_tag, [tagged_goal/5, tagged_clause/4]).

/** <module> Goals, tagged by kind

solve.pl has one clause for each tag. A clause is tagged once, on first use.
Tagging goes from right to left, so that each goal knows what stands after it:
after(Traits, Cut), as guarded/3 in context.pl takes it.

The environment is env(Module, Clause, Traits, Where). Clause shows which
variables are local to a condition, and Traits are those of all that a cut can prune.
*/

:- use_module(reach).
:- use_module(store).
:- use_module(traits).

%!  tagged_goal(@Goal, +Module, @Clause, +Where, -Tagged) is det.
%
%   Tagged is for a query, or for a Goal that was built while one ran. Clause holds Goal
%   and the variables seen outside it, or is `open` if any may be.

tagged_goal(Goal, M, Clause, Where, Tagged) :-
    goal_traits(Goal, M, Traits),
    (   interpreted(Traits)
    ->  opaque(Goal, env(M, Clause, Traits, Where), Tagged)
    ;   Tagged = native(M:Goal, Traits, Where)
    ).

%!  tagged_clause(+Ref, +Head, -Tagged, -Where) is semidet.
%
%   Tagged is the body of a clause, given by its reference or its place in a tail.

tagged_clause(Ref, Head, Tagged, Where) :-
    (   tagged(Ref, _, _, _)
    ->  true
    ;   tag_clause(Ref)
    ),
    tagged(Ref, Head, Tagged, Where).

tag_clause(Ref) :-
    (   integer(Ref)
    ->  tail_clause(Ref, Head, M:Body, Where)
    ;   clause_property(Ref, predicate(M:_)),
        clause(M:Head, Body, Ref),
        clause_where(Ref, Where)
    ),
    goal_traits(Head, M, Traits),
    tag(Body, env(M, Head-Body, Traits, Where), after(0, false), Tagged),
    assertz(tagged(Ref, Head, Tagged, Where)).

opaque(Goal, Env, Tagged) :-
    tag(Goal, Env, after(0, false), Tagged).

tag(Goal, Env, After, Tagged) :-
    Env = env(M, Clause, Pruned, Where),
    goal_traits(Goal, M, Traits),
    (   \+ cuts(Goal),
        \+ interpreted(Traits)
    ->  Tagged = native(M:Goal, Traits, Where)
    ;   var(Goal)
    ->  guard(After, call(M:Goal, [], Where), Tagged)
    ;   Goal = M1:Goal1,
        atom(M1)
    ->  tag(Goal1, env(M1, Clause, Pruned, Where), After, Tagged)
    ;   control(Goal, Env, After, Control)
    ->  Tagged = Control
    ;   leaf(Goal, Traits, Env, Leaf),
        guard(After, Leaf, Tagged)
    ).

guard(After, Leaf, Tagged) :-
    (   After = after(Traits, false),
        \+ changes_state(Traits),
        \+ has_trait(Traits, output)
    ->  Tagged = Leaf
    ;   Tagged = guarded(After, Leaf)
    ).

% before(+Goal, +Env, +After0, -After): After is for what stands just before Goal.
before(Goal, env(M, _, Pruned, _), after(Traits0, Cut0), after(Traits, Cut)) :-
    goal_traits(Goal, M, Own),
    (   cuts(Goal)
    ->  Cut = true,
        Traits is Traits0 \/ Own \/ Pruned
    ;   Cut = Cut0,
        Traits is Traits0 \/ Own
    ).

% cuts(@Goal): Goal holds a cut that prunes the clause around it.
cuts(Goal) :-
    nonvar(Goal),
    cuts_(Goal),
    !.

cuts_(!).
cuts_(_:A) :- cuts(A).
cuts_((A, B)) :- ( cuts(A) ; cuts(B) ).
cuts_((A ; B)) :- ( cuts(A) ; cuts(B) ).
cuts_((_ -> B)) :- cuts(B).
cuts_((_ *-> B)) :- cuts(B).

control(!, _, _, cut).
control((A, B), Env, After, Tagged) :-
    conjuncts((A, B), Goals0, []),
    committed(Goals0, Env, Goals),
    conjunction(Goals, Env, After, _, Tagged).
control((Left ; Else), Env, After, Tagged) :-
    (   nonvar(Left),
        Left = (If -> Then)
    ->  shared(If, Env, Shared),
        branches(If, Then, Else, Env, After, Condition, TThen, TElse),
        Tagged = if(Shared, Condition, TThen, TElse)
    ;   nonvar(Left),
        Left = (If *-> Then)
    ->  branches(If, Then, Else, Env, After, Condition, TThen, TElse),
        Tagged = soft(Condition, TThen, TElse)
    ;   tag(Left, Env, After, TLeft),
        tag(Else, Env, After, TElse),
        Tagged = or(TLeft, TElse)
    ).
control(\+ Goal, Env, After, if([], Condition, fail, true)) :-
    branches(Goal, fail, true, Env, After, Condition, _, _).
control(Goal, Env, After, Tagged) :-
    rewritten(Goal, Goal1),
    arg(1, Env, M),
    callee(Goal, M, library(_, _, _)),
    tag(Goal1, Env, After, Tagged).

rewritten((If -> Then), (If -> Then ; fail)).
rewritten((If *-> Then), (If *-> Then ; fail)).
rewritten(once(Goal), (Goal -> true ; fail)).
rewritten(ignore(Goal), (Goal -> true ; true)).
rewritten(not(Goal), \+ Goal).
rewritten(tnot(Goal), \+ Goal).
rewritten(catch_with_backtrace(Goal, Ball, Recovery), catch(Goal, Ball, Recovery)).
rewritten(phrase(Body, List), phrase(Body, List, [])).
rewritten(distinct(Goal), distinct(Goal, Goal)).
rewritten(concurrent_forall(Condition, Action), forall(Condition, Action)).
rewritten(concurrent_maplist(Goal, As), maplist(Goal, As)).
rewritten(concurrent_maplist(Goal, As, Bs), maplist(Goal, As, Bs)).

branches(If, Then, Else, Env, After, condition(Guard, If, TIf), TThen, TElse) :-
    before((Then ; Else), Env, After, after(Traits0, Cut)),
    inner(If, Env, IfEnv),
    arg(3, IfEnv, IfTraits),
    Traits is Traits0 \/ IfTraits,
    Guard = after(Traits, Cut),
    opaque(If, IfEnv, TIf),
    tag(Then, Env, After, TThen),
    tag(Else, Env, After, TElse).

inner(Goal, env(M, Clause, _, Where), env(M, Clause, Traits, Where)) :-
    goal_traits(Goal, M, Traits).

% shared(+Goal, +Env, -Shared): Shared holds the variables of Goal that are seen outside it.
shared(Goal, env(_, Clause, _, _), Shared) :-
    (   Clause == open
    ->  Shared = Goal
    ;   term_variables(Goal, Variables),
        exclude(local(Goal, Clause), Variables, Shared)
    ).

local(Goal, Clause, Variable) :-
    occurrences_of_var(Variable, Goal, Count),
    occurrences_of_var(Variable, Clause, Count).

conjuncts(Goal, Goals, Rest) :-
    (   nonvar(Goal),
        Goal = (A, B)
    ->  conjuncts(A, Goals, Middle),
        conjuncts(B, Middle, Rest)
    ;   Goals = [Goal|Rest]
    ).

% The goals before a cut are a condition, so that any one solution can settle them.
committed(Goals0, env(M, _, _, _), Goals) :-
    (   append([First|Before], [Cut|Rest], Goals0),
        Cut == !,
        comma_list(Condition, [First|Before]),
        \+ cuts(Condition),
        goal_traits(Condition, M, Traits),
        interpreted(Traits)
    ->  Goals = [(Condition -> true), !|Rest]
    ;   Goals = Goals0
    ).

conjunction([Goal|Goals], Env, After0, After, Tagged) :-
    (   Goals == []
    ->  tag(Goal, Env, After0, Tagged),
        After1 = After0
    ;   conjunction(Goals, Env, After0, After1, Rest),
        tag(Goal, Env, After1, First),
        joined(First, Rest, Tagged)
    ),
    before(Goal, Env, After1, After).

% Neighbouring native goals run as one, so that they backtrack into each other natively.
joined(First, Rest, Tagged) :-
    (   merged(First, Rest, Both)
    ->  Tagged = Both
    ;   Rest = and(Second, Others),
        merged(First, Second, Both)
    ->  Tagged = and(Both, Others)
    ;   Tagged = and(First, Rest)
    ).

merged(native(M:A, Traits1, Where), native(M:B, Traits2, _), native(M:(A, B), Traits, Where)) :-
    \+ changes_state(Traits2),
    \+ has_trait(Traits2, output),
    Traits is Traits1 \/ Traits2.

leaf(Goal, Traits, Env, Tagged) :-
    Env = env(M, _, _, Where),
    (   Goal = _:_
    ->  Tagged = call(M:Goal, [], Where)
    ;   callee(Goal, M, Callee),
        leaf(Callee, Goal, Traits, Env, Leaf)
    ->  Tagged = Leaf
    ;   Tagged = native(M:Goal, Traits, Where)
    ).

leaf(spec(Home), Goal0, Traits, env(M, _, _, _), predicate(Home:Goal, Kind)) :-
    \+ predicate_property(Home:Goal0, ssu),
    qualified_arguments(Goal0, M, Home, Goal),
    (   predicate_property(Home:Goal, tabled)
    ->  Kind = tabled(Traits)
    ;   functor(Goal, Name, Arity),
        functor(Head, Name, Arity),
        tail(Head, Home, _, _)
    ->  Kind = fallback
    ;   predicate_property(Home:Goal, defined)
    ->  Kind = clauses
    ;   Kind = undefined
    ).
leaf(own(Traits), Goal, _, env(M, _, _, Where), Tagged) :-
    has_trait(Traits, oracle),
    (   own(Goal, M, Where, Own)
    ->  Tagged = Own
    ;   Tagged = checker(Goal)
    ).
leaf(library(_, _, Meta), Goal, Traits, Env, Tagged) :-
    Env = env(M, _, _, Where),
    Goal =.. [Name|Arguments],
    (   Name == call
    ->  Arguments = [Closure|Extra],
        Tagged = call(M:Closure, Extra, Where)
    ;   Goal = catch(Inner, Ball, Recovery)
    ->  inner(Inner, Env, InnerEnv),
        opaque(Inner, InnerEnv, TInner),
        arg(3, InnerEnv, InnerTraits),
        Tagged = catch(TInner, InnerTraits-Traits, Ball, M:Recovery, Where)
    ;   Goal = forall(Condition, Action)
    ->  inner(Goal, Env, InnerEnv),
        opaque((Condition, \+ Action), InnerEnv, Counterexample),
        Tagged = forall(M:Goal, Traits, Counterexample)
    ;   member(Prefix, [thread_, engine_, concurrent, first_solution]),
        sub_atom(Name, 0, _, _, Prefix)
    ->  Halt = request([halt, 'an oracle cannot be asked from another Prolog thread or engine'], _),
        trait(effect, Effect),
        Tagged = native(orlog_link:Halt, Effect, Where)
    ;   Meta \== none,
        \+ memberchk(Name, [freeze, when]),
        Tagged = library(M:Goal, Meta, Traits, Where)
    ).

own('$oracle'(Site, Text, Options, Names), M, _, oracle(M:'$oracle'(Site, Text, Options, Names))).
own(outcome(Goal, Status), M, Where, outcome(M:Goal, Status, Where)).
own(action(Key, Goal, Options), M, Where, action(Key, M:Goal, Options, Where)).

qualified_arguments(Goal0, M, Home, Goal) :-
    (   M \== Home,
        predicate_property(Home:Goal0, meta_predicate(Meta))
    ->  mapargs(qualified(M), Meta, Goal0, Goal)
    ;   Goal = Goal0
    ).

mapargs(Closure, Meta, Goal0, Goal) :-
    Meta =.. [_|Modes],
    Goal0 =.. [Name|Arguments0],
    maplist(Closure, Modes, Arguments0, Arguments),
    Goal =.. [Name|Arguments].

qualified(M, Mode, Argument, Qualified) :-
    (   ( integer(Mode) ; memberchk(Mode, [:, ^, //]) )
    ->  Qualified = M:Argument
    ;   Qualified = Argument
    ).
