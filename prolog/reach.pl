:- module(orlog_reach,
          [ analyse/0, goal_traits/3, interpreted/1, spec_predicate/2, predicate_traits/2,
            reaches/2, goal_uses/2, check_escapes/2, tagged/4
          ]).

/** <module> Which goals can reach an oracle

Only those are interpreted; the rest run natively. A goal that is not known
until it runs is interpreted too, but only once an oracle has *escaped*: its name
stands somewhere as data. If native code reaches an oracle all the same, see
reenter/1 in solve.pl.
*/

:- reexport(calls).
:- use_module(store).
:- use_module(traits).

%!  tagged(?Ref, ?Head, ?Body, ?Where) is nondet.
%
%   The tagged form of the clauses run so far, which holds until analyse/0.

:- dynamic tagged/4, known_traits/4, calls/2, uses/2, known_uses/2, escaped/0.

%!  analyse is det.
%
%   Find the traits of every predicate of the spec.

analyse :-
    forget_callees,
    maplist(retractall, [ tagged(_,_,_,_), known_traits(_,_,_,_), calls(_,_), uses(_,_),
                          known_uses(_,_) ]),
    findall(P-Item, distinct(P-Item, predicate_item(P, Item)), Items),
    forall(member(P-calls(Q), Items), assertz(calls(P, Q))),
    forall(member(P-uses(Use), Items), assertz(uses(P, Use))),
    forall(member(P-traits(Traits), Items), spread(P, Traits)),
    (   memberchk(_-asserts_rules, Items)
    ->  trait(open, Open),
        forall(( calls(_, Q), changeable(Q) ), spread(Q, Open))
    ;   true
    ),
    (   \+ \+ ( known_traits(_, _, _, Traits), has_trait(Traits, open) ),
        spec_predicate(M, Head),
        (   clause(M:Head, Body)
        ;   tail_clause(_, Head, Body, _)
        ),
        mentions_oracle(Head, Body, M)
    ->  escape
    ;   true
    ).

predicate_item(M:Name/Arity, Item) :-
    spec_predicate(M, Head),
    functor(Head, Name, Arity),
    (   \+ predicate_property(M:Head, number_of_rules(0)),
        clause(M:Head, Body),
        Body \== true
    ;   tail_clause(_, Head, Body, _),
        Body = M:_
    ),
    goal_item(Body, M, Item),
    Item \= data(_).

changeable(M:Name/Arity) :-
    functor(Head, Name, Arity),
    (   current_predicate(M:Name/Arity)
    ->  predicate_property(M:Head, dynamic)
    ;   true
    ).

spread(P, Added) :-
    predicate_traits(P, Traits0),
    Traits is Traits0 \/ Added,
    (   Traits == Traits0
    ->  true
    ;   P = M:Name/Arity,
        retractall(known_traits(Name, Arity, M, _)),
        assertz(known_traits(Name, Arity, M, Traits)),
        forall(calls(Caller, P), spread(Caller, Traits))
    ).

%!  spec_predicate(?Module, ?Head) is nondet.
%
%   The spec defines the most general goal Head in Module.

spec_predicate(M, Head) :-
    current_module(M),
    users_module(M),
    current_predicate(M:Name/Arity),
    functor(Head, Name, Arity),
    \+ sub_atom(Name, 0, _, _, $),
    \+ predicate_property(M:Head, imported_from(_)),
    \+ predicate_property(M:Head, foreign),
    \+ hook(M, Name/Arity),
    \+ library_hook(M:Head).

% Libraries declare their hooks in `user`.
library_hook(user:Head) :-
    predicate_property(user:Head, multifile),
    current_prolog_flag(home, Home),
    forall(nth_clause(user:Head, _, Ref),
           ( clause_property(Ref, file(File)), sub_atom(File, 0, _, _, Home) )).

hook(user, PI) :-
    memberchk(PI, [ term_expansion/_, goal_expansion/_, message_hook/3, file_search_path/2,
                    prolog_file_type/2, library_directory/1, portray/1, exception/3,
                    prolog_load_file/2, expand_query/4, expand_answer/_, resource/_,
                    message_property/2, thread_message_hook/3, prolog_list_goal/1 ]).

%!  predicate_traits(+Predicate, -Traits) is det.
%
%   Traits are those of Module:Name/Arity and of all that it calls.

predicate_traits(M:Name/Arity, Traits) :-
    (   known_traits(Name, Arity, M, Known)
    ->  Traits = Known
    ;   Traits = 0
    ).

%!  reaches(+From, -Predicates) is det.
%
%   Predicates is the ordered set of those that the list From calls, in any number of steps.

reaches(From, Predicates) :-
    findall(Q, ( member(P, From), calls(P, Q) ), Called),
    sort(Called, Next),
    reaches(Next, Next, Predicates).

reaches([], Seen, Seen) :- !.
reaches(Frontier, Seen0, Seen) :-
    findall(Q, ( member(P, Frontier), calls(P, Q) ), Called),
    sort(Called, Sorted),
    ord_union(Seen0, Sorted, Seen1, New),
    reaches(New, Seen1, Seen).

%!  goal_uses(@Goal, ?Use) is nondet.
%
%   Use is reads(State) or writes(State), for what the qualified Goal may do. See carry.pl.

goal_uses(M:Goal, Use) :-
    goal_item(Goal, M, uses(Use)).
goal_uses(M:Goal, Use) :-
    findall(P, goal_item(Goal, M, calls(P)), Called),
    member(P, Called),
    (   known_uses(P, Uses)
    ->  true
    ;   reaches([P], Below),
        findall(Each, ( member(Q, [P|Below]), ( Q = _:Facts, Each = reads(Facts) ; uses(Q, Each) ) ), Uses),
        assertz(known_uses(P, Uses))
    ),
    member(Use, Uses).

%!  goal_traits(@Goal, +Module, -Traits) is det.
%
%   Traits are those of everything that Goal can run.

goal_traits(Goal, M, Traits) :-
    (   nonvar(Goal),
        Goal = once(Inner),
        callee(Goal, M, library(_, _, _))
    ->  goal_traits(Inner, M, Traits)
    ;   callable(Goal),
        Goal \= _:_,
        callee(Goal, M, spec(Home))
    ->  functor(Goal, Name, Arity, _),
        predicate_traits(Home:Name/Arity, Traits)
    ;   findall(Some, ( goal_item(Goal, M, Item), item_traits(Item, Some) ), All),
        foldl(either, All, 0, Traits)
    ).

item_traits(traits(Traits), Traits).
item_traits(calls(P), Traits) :-
    predicate_traits(P, Traits).

either(A, B, C) :-
    C is A \/ B.

%!  interpreted(+Traits) is semidet.
%
%   True when a goal with Traits must not run natively.

interpreted(Traits) :-
    (   has_trait(Traits, oracle)
    ->  true
    ;   has_trait(Traits, open),
        escaped
    ).

%!  check_escapes(@Goal, +Module) is det.
%
%   Notice if the query Goal hands an oracle to code that may call it.

check_escapes(Goal, M) :-
    (   \+ escaped,
        goal_traits(Goal, M, Traits),
        has_trait(Traits, open),
        mentions_oracle(query, Goal, M)
    ->  escape
    ;   true
    ).

escape :-
    retractall(tagged(_, _, _, _)),
    (   escaped
    ->  true
    ;   assertz(escaped)
    ).

mentions_oracle(Head, Body, M) :-
    (   Data = Head
    ;   goal_item(Body, M, data(Data))
    ),
    compound(Data),
    acyclic_term(Data),
    arg(_, Data, Argument),
    sub_term(Term, Argument),
    callable(Term),
    functor(Term, Name, _, _),
    (   memberchk(Name, ['$oracle', outcome, action])
    ;   known_traits(Name, _, _, Traits),
        has_trait(Traits, oracle)
    ),
    !.
