:- module(orlog_gate_probes,
          [ with_helpers/3, spec_condition/3, probe_conditions/2, watch_bodies/2, held_mark/2,
            probed/2, shown_goal/2
          ]).

/** <module> Which of the conditions that an edit touched have held, and which have failed

A condition is a goal in a rule that reaches no oracle. It is known by its text with the
variables left out, and a comparison has the same text as its converse and its negation.
A min, a max or an abs is a condition too: that it changes the number which it is given.
*/

:- set_module(base(system)).
:- use_module(gate_calls).
:- use_module(gate_forms).
:- use_module(gate_trial).
:- use_module(reach).
:- use_module(traits).

:- public bound/1, mark/2, mark_cap/2.
:- meta_predicate watch_bodies(+, 3).

%!  with_helpers(+Keys, +Helpers, -All) is det.
%
%   All is Keys, and those of Helpers that they call, directly or through other Helpers.

with_helpers(Keys, Helpers, All) :-
    findall(Helper, ( callee_key(Keys, Helper), memberchk(Helper, Helpers) ), Called),
    (   Called == []
    ->  All = Keys
    ;   sort(Called, Next),
        subtract(Helpers, Next, Others),
        with_helpers(Next, Others, Below),
        union(Keys, Below, All)
    ).

callee_key(Keys, Callee) :-
    keyed_predicate(Keys, M:Head),
    predicate_key(M:Head, Key),
    keyed_clause(Key, _, Body),
    Body \== true,
    goal_call(Body, M, call(spec(Home), _:Goal)),
    predicate_key(Home:Goal, Callee).

%!  spec_condition(+Keys, -Key, -Condition) is nondet.
%
%   The predicate Key, which is one of Keys, has Condition.
%   That is [Text, Shown, Callee], where Callee is the key of the goal's predicate.

spec_condition(Keys, Key, [Text, Shown, Callee]) :-
    keyed_predicate(Keys, M:Head),
    predicate_key(M:Head, Key),
    keyed_clause(Key, _, Body),
    Body \== true,
    Found = found([]),
    map_conditions(collect(Found), M, Body, _),
    arg(1, Found, Goals),
    member(Goal, Goals),
    (   condition_text(Goal, Text),
        shown_goal(Goal, Shown)
    ;   cap(Goal, Text, Cap, Bites),
        numbervars(Cap, 0, _),
        maplist(shown_goal, [Bites, Cap], Parts),
        format(atom(Shown), 'the case ~w of ~w', Parts)
    ),
    predicate_key(M:Goal, Callee).

%!  shown_goal(@Goal, -Shown) is det.
%
%   Shown is a goal or a clause as an atom for a message, cut short if it is long.

shown_goal(Goal0, Shown) :-
    mapsubterms(as_written, Goal0, Goal1),
    copy_term(Goal1, Goal),
    numbervars(Goal, 0, _),
    format(atom(Shown), '~W', [Goal, [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]).

as_written('$oracle'(_, Text, _, _), @(Text)).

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

% Goal evaluates Cap, which changes a number when Bites holds. Text has only the constant of Cap,
% so that the other side may be computed in another way.
cap(Goal, Text, Cap, Bites) :-
    compound(Goal),
    compound_name_arity(Goal, Name, 2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    sub_term(Cap, Goal),
    compound(Cap),
    \+ ground(Cap),
    (   Cap = abs(Value)
    ->  Kind-Limit = abs-0
    ;   Cap =.. [Kind, First, Second],
        memberchk(Kind, [min, max]),
        ( ground(First) -> Value-Limit = Second-First ; Value-Limit = First-Second )
    ),
    ( Kind == min -> Bites = (Value > Limit) ; Bites = (Value < Limit) ),
    ( ground(Limit) -> Constant = Limit ; Constant = '_' ),
    format(atom(Text), '~w at ~q', [Kind, Constant]).

map_conditions(Change, M, Goal0, Goal) :-
    (   unwatched(Goal0)
    ->  Goal = Goal0
    ;   map_inner_goals(map_conditions(Change, M), M, Goal0, Mapped)
    ->  Goal = Mapped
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

%!  probe_conditions(+Keys, +Texts) is det.
%
%   Watch the conditions with Texts in the predicates Keys. This cannot be undone.

probe_conditions(Keys, Texts) :-
    watch_bodies(Keys, watched_body(Texts)).

%!  watch_bodies(+Keys, :Change) is det.
%
%   Let Change put marks into the predicates Keys, as rewrite_bodies/2 does.

watch_bodies(Keys, Change) :-
    % A mark must not count as a side effect, or it would change how a rule runs.
    wrap_predicate(orlog_traits:library_traits(Home, _, _, Traits), gate, Find,
                   ( Home == orlog_gate_probes -> Traits = 0 ; Find )),
    findall(Predicate, keyed_predicate(Keys, Predicate), Predicates),
    rewrite_bodies(Predicates, Change).

watched_body(Texts, M:Clause, Body0, Body) :-
    term_singletons(Clause, Anonymous),
    map_conditions(watched(Texts, Anonymous), M, Body0, Body).

% Watched has no variable of its own, which bagof/3 would take for a free one.
watched(Texts, Anonymous, M, Goal, Watched) :-
    watched_condition(Texts, Anonymous, M, Goal, Marked),
    term_variables(Goal, Variables),
    findall(Variables-(Text-Bites), ( cap(Goal, Text, _, Bites), memberchk(Text, Texts) ), Caps),
    foldl(watched_cap(Variables), Caps, Marked, Watched).

watched_cap(Variables, Variables-(Text-Bites), Goal, (Mark, Goal)) :-
    flag_name(Text, Flag),
    Mark = orlog_gate_probes:mark_cap(Flag, Bites).

mark_cap(Flag, Bites) :-
    catch(( Bites -> mark(Flag, 1) ; mark(Flag, 2) ), error(_, _), true).

watched_condition(Texts, Anonymous, M, Goal, Watched) :-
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

%!  held_mark(+Text, -Mark) is det.
%
%   Mark is a goal that notes that what has Text has held, and need never fail.

held_mark(Text, orlog_gate_probes:mark(Flag, 5)) :-
    flag_name(Text, Flag).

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
