:- module(orlog_gate_probes, [spec_condition/3, probe/2, probed/2]).

/** <module> Which of the conditions that an edit touched have held, and which have failed

A condition is a goal in a rule that reaches no oracle. It is known by its text with the
variables left out, and a comparison has the same text as its converse and its negation.
*/

:- set_module(base(system)).
:- use_module(gate_forms).
:- use_module(gate_trial).
:- use_module(reach).
:- use_module(traits).

:- public bound/1, mark/2.

%!  spec_condition(+Keys, -Key, -Condition) is nondet.
%
%   The predicate Key, which is one of Keys or is called by one, has Condition.
%   That is [Text, Shown, Callee], where Callee is the key of the goal's predicate.

spec_condition(Keys, Key, [Text, Shown, Callee]) :-
    findall(M:Name/Arity, ( keyed_predicate(Keys, M:Head), functor(Head, Name, Arity) ), Roots),
    reaches(Roots, Below),
    sort(Roots, Sorted),
    ord_union(Sorted, Below, Predicates),
    member(M:Name/Arity, Predicates),
    functor(Head, Name, Arity),
    predicate_key(M:Head, Key),
    keyed_clause(Key, _, Body),
    Body \== true,
    Found = found([]),
    map_conditions(collect(Found), M, Body, _),
    arg(1, Found, Goals),
    member(Goal, Goals),
    condition_text(Goal, Text),
    numbervars(Goal, 0, _, [singletons(false)]),
    format(atom(Shown), '~W', [Goal, [quoted(true), numbervars(true), spacing(next_argument)]]),
    predicate_key(M:Goal, Callee).

keyed_predicate(Keys, M:Head) :-
    spec_predicate(M, Head),
    predicate_key(M:Head, Key),
    memberchk(Key, Keys).

collect(Found, _, Goal, Goal) :-
    arg(1, Found, Goals),
    copy_term(Goal, Copy),
    setarg(1, Found, [Copy|Goals]).

condition_text(Goal, Text) :-
    copy_term(Goal, Copy),
    term_variables(Copy, Variables),
    maplist(=('$VAR'('_')), Variables),
    (   Copy =.. [Name, Left, Right],
        comparison(Name, Left, Right, Normal)
    ->  true
    ;   Normal = Copy
    ),
    format(atom(Text), '~q', [Normal]).

comparison(<, A, B, A < B).
comparison(>=, A, B, A < B).
comparison(>, A, B, B < A).
comparison(=<, A, B, B < A).
comparison(Name, A, B, Normal) :-
    memberchk(Name-Same, [(=:=)-(=:=), (=\=)-(=:=), (==)-(==), (\==)-(==)]),
    msort([A, B], Sides),
    Normal =.. [Same|Sides].

map_conditions(Change, M, Goal0, Goal) :-
    (   unwatched(Goal0)
    ->  Goal = Goal0
    ;   goal_modes(M:Goal0, Modes)
    ->  Goal0 =.. [Name|Arguments0],
        maplist(map_argument(Change, M), Modes, Arguments0, Arguments),
        Goal =.. [Name|Arguments]
    ;   goal_traits(Goal0, M, Traits),
        ( has_trait(Traits, oracle) ; has_trait(Traits, open) )
    ->  Goal = Goal0
    ;   call(Change, M, Goal0, Goal)
    ).

% A unification moves freely between a head and its body, and a spec's own exception is a result.
unwatched(Goal) :-
    (   \+ callable(Goal)
    ->  true
    ;   Goal = throw(Ball)
    ->  Ball \= error(_, _)
    ;   memberchk(Goal, [_:_, !, true, fail, false, reject(_), _ = _])
    ).

goal_modes(M:Goal, Modes) :-
    (   Goal = call(_)
    ->  Modes = [0]
    ;   Goal = _^_
    ->  Modes = [?, 0]
    ;   callee(Goal, M, library(_, _, Meta)),
        Meta =.. [_|Modes],
        once(( member(Mode, Modes), ( integer(Mode) ; Mode == (^) ) ))
    ).

map_argument(Change, M, Mode, Argument0, Argument) :-
    (   memberchk(Mode, [0, ^])
    ->  map_conditions(Change, M, Argument0, Argument)
    ;   integer(Mode),
        subsumes_term(_>>_, Argument0),
        Argument0 = Left>>Body0,
        ( subsumes_term(_/_, Left) -> arg(2, Left, Parameters) ; Parameters = Left ),
        is_list(Parameters),
        length(Parameters, Mode)
    ->  map_conditions(Change, M, Body0, Body),
        Argument = Left>>Body
    ;   Argument = Argument0
    ).

%!  probe(+Keys, +Texts) is det.
%
%   Watch the conditions with Texts in the predicates Keys. This cannot be undone.

probe(Keys, Texts) :-
    % A mark must not count as a side effect, or it would change how a rule runs.
    wrap_predicate(orlog_traits:library_traits(Home, _, _, Traits), gate, Find,
                   ( Home == orlog_gate_probes -> Traits = 0 ; Find )),
    findall(Predicate, keyed_predicate(Keys, Predicate), Predicates),
    rewrite_bodies(Predicates, watched_body(Texts)).

watched_body(Texts, M:Clause, Body0, Body) :-
    term_singletons(Clause, Anonymous),
    map_conditions(watched(Texts, Anonymous), M, Body0, Body).

% Watched has no variable of its own, which bagof/3 would take for a free one.
watched(Texts, Anonymous, M, Goal, Watched) :-
    condition_text(Goal, Text),
    (   memberchk(Text, Texts)
    ->  flag_name(Text, Flag),
        term_variables(Anonymous-Goal, Variables),
        append(Anonymous, Shared, Variables),
        marked(Goal, Flag, 1, Test),
        marked(Goal, Flag, 5, Step),
        goal_traits(Goal, M, Traits),
        (   plain(Traits),
            \+ explored(Goal)
        ->  Watched = ( orlog_gate_probes:bound(Shared) -> Test ; Step )
        ;   Watched = Step
        )
    ;   Watched = Goal
    ).

% Goals are generated around every threshold, so such a test that never failed is redundant.
explored(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name, [<, >, =<, >=, number, integer, nonvar, ground, must_be]).

marked(Goal, Flag, Bits, Marked) :-
    Marked = ( Goal *-> orlog_gate_probes:mark(Flag, Bits) ; orlog_gate_probes:mark(Flag, 2), fail ).

flag_name(Text, Flag) :-
    atom_concat('orlog_probe ', Text, Flag).

bound(Values) :-
    maplist(nonvar, Values).

mark(Flag, Bit) :-
    get_flag(Flag, Bits0),
    Bits is Bits0 \/ Bit,
    set_flag(Flag, Bits).

%!  probed(+Text, -Marks) is det.
%
%   Marks says whether the condition has `held`, has `failed`, and has `worked`: bound a
%   variable, had a side effect, or may be redundant.

probed(Text, Marks) :-
    flag_name(Text, Flag),
    get_flag(Flag, Bits),
    findall(Mark, ( member(Mark-Bit, [held-1, failed-2, worked-4]), Bits /\ Bit =\= 0 ), Marks).
