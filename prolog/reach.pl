:- module(orlog_reach,
          [ analyse/0, goal_traits/3, interpreted/1, callee/3, spec_predicate/2,
            users_module/1, predicate_traits/2, goal_item/3, reaches/2, check_escapes/2, tagged/4,
            extended/3, lambda_goal/3, dcg_goal/4
          ]).

/** <module> Which goals can reach an oracle

Only those are interpreted; the rest run natively. A goal that is not known
until it runs is interpreted too, but only once an oracle has *escaped*: its name
stands somewhere as data. If native code reaches an oracle all the same, see
reenter/1 in solve.pl.
*/

:- use_module(store).
:- use_module(traits).

%!  tagged(?Ref, ?Head, ?Body, ?Where) is nondet.
%
%   The tagged form of the clauses run so far, which holds until analyse/0.

:- dynamic tagged/4, known_callee/4, known_traits/4, calls/2, escaped/0, asserts_rules/0.

%!  analyse is det.
%
%   Find the traits of every predicate of the spec.

analyse :-
    maplist(retractall, [tagged(_,_,_,_), known_callee(_,_,_,_), known_traits(_,_,_,_), calls(_,_)]),
    findall(P-Item, distinct(P-Item, predicate_item(P, Item)), Items),
    forall(member(P-calls(Q), Items), assertz(calls(P, Q))),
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

%!  users_module(+Module) is semidet.
%
%   Module belongs to the spec, and not to a library or to orlog.

users_module(M) :-
    module_property(M, class(user)),
    (   M == user
    ->  true
    ;   module_property(M, file(_)),
        M \== janus,
        \+ sub_atom(M, 0, _, _, orlog_)
    ).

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

%!  callee(+Goal, +Module, -Callee) is det.
%
%   Callee is spec(Home) for a predicate of the spec, even one that is not yet
%   defined, own(Traits) for one of prelude.pl, or library(Home, Traits, Meta),
%   where Meta is the meta_predicate declaration or `none`.

callee(Goal, M, Callee) :-
    functor(Goal, Name, Arity, _),
    (   known_callee(Name, Arity, M, Known)
    ->  true
    ;   functor(Head, Name, Arity),
        find_callee(Head, Name, Arity, M, Known),
        assertz(known_callee(Name, Arity, M, Known))
    ),
    Callee = Known.

find_callee(Head, Name, Arity, M, Callee) :-
    (   Name == call
    ->  Home = system
    ;   predicate_property(M:Head, defined)
    ->  (   predicate_property(M:Head, imported_from(From))
        ->  Home = From
        ;   predicate_property(M:Head, implementation_module(Home))
        )
    ;   Home = M
    ),
    (   Home == orlog_prelude
    ->  orlog_builtins:prelude_traits(Name, Traits),
        Callee = own(Traits)
    ;   users_module(Home)
    ->  Callee = spec(Home)
    ;   library_traits(Home, Name, Arity, Traits),
        (   predicate_property(M:Head, meta_predicate(Meta))
        ->  true
        ;   Meta = none
        ),
        Callee = library(Home, Traits, Meta)
    ).

%!  goal_item(@Goal, +Module, -Item) is nondet.
%
%   Running Goal can lead to Item: calls(Predicate), traits(Traits),
%   `asserts_rules`, or data(Goal1) for a goal whose arguments are not called.

goal_item(Goal, M, Item) :-
    (   var(Goal)
    ->  item(open, Item)
    ;   Goal = M1:Goal1
    ->  (   atom(M1)
        ->  goal_item(Goal1, M1, Item)
        ;   item(open, Item)
        )
    ;   \+ callable(Goal)
    ->  item(raise, Item)
    ;   Goal = (A, B)
    ->  ( goal_item(A, M, Item) ; goal_item(B, M, Item) )
    ;   Goal = '$oracle'(_, _, Options, _)
    ->  ( item(oracle, Item) ; guard_item(Options, M, Item) )
    ;   Goal = python_goal(_),
        M == orlog_builtins
    ->  item(raise, Item)
    ;   applied(Goal, Goal1)
    ->  goal_item(Goal1, M, Item)
    ;   callee(Goal, M, Callee),
        callee_item(Callee, Goal, M, Item)
    ).

item(Name, traits(Bit)) :-
    trait(Name, Bit).

guard_item(Options, M, Item) :-
    is_list(Options),
    member(Option, Options),
    nonvar(Option),
    ( Option = verify(Guard) ; Option = check(Guard) ),
    nonvar(Guard),
    goal_item(Guard, M, Item).

applied(Goal, Applied) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [First|Arguments]),
    (   Name == call
    ->  extended(First, Arguments, Applied)
    ;   Name == (>>),
        Arguments = [Body|Extra]
    ->  copy_term_nat(First>>Body, Lambda),
        length(Extra, Count),
        length(Fresh, Count),
        ignore(lambda_goal(Lambda, Fresh, Applied))
    ).

callee_item(spec(Home), Goal, _, Item) :-
    (   functor(Goal, Name, Arity, _),
        Item = calls(Home:Name/Arity)
    ;   Item = data(Goal)
    ).
callee_item(own(Traits), Goal, M, Item) :-
    (   Item = traits(Traits)
    ;   Goal = outcome(Inner, _),
        goal_item(Inner, M, Item)
    ;   Goal = action(_, Inner, _),
        goal_item(Inner, M, Item)
    ).
callee_item(library(_, Traits, Meta), Goal, M, Item) :-
    (   may_call_from_format(Goal)
    ->  ( item(open, Item) ; Item = traits(Traits) ; Item = data(Goal) )
    ;   writes_to_term(Goal)
    ->  item(raise, Item)
    ;   Item = traits(Traits)
    ;   functor(Goal, Name, _),
        memberchk(Name, [first_solution, concurrent]),      % these take lists of goals
        item(open, Item)
    ;   varies(Goal),
        item(effect, Item)
    ;   adds_rule(Goal),
        Item = asserts_rules
    ;   Meta == none,
        Item = data(Goal)
    ;   Meta \== none,
        arg(N, Meta, Mode),
        arg(N, Goal, Argument),
        (   argument_goal(Mode, Argument, Called)
        ->  goal_item(Called, M, Item)
        ;   Item = data(argument(Argument))
        )
    ).

% In a format, ~@ calls its argument, and the options of ~W can name a goal.
may_call_from_format(Goal) :-
    ( Goal = format(Format, _) ; Goal = format(_, Format, _) ),
    \+ ( catch(text_to_string(Format, Text), error(_, _), fail),
         \+ sub_string(Text, _, _, _, "~@"),
         \+ sub_string(Text, _, _, _, "~W") ).

writes_to_term(format(Sink, _, _)) :-
    compound(Sink).

varies(Goal) :-
    compound(Goal),
    compound_name_arity(Goal, Name, 2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    acyclic_term(Goal),
    sub_term(Term, Goal),
    nonvar(Term),
    memberchk(Term, [random(_), random_float, cputime, realtime]),
    !.

adds_rule(Goal) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Qualified|_]),
    memberchk(Name, [assert, asserta, assertz]),
    strip_module(Qualified, _, Clause),
    \+ Clause \= (_ :- _).

argument_goal(Count, Closure, Goal) :-
    integer(Count),
    length(Extra, Count),
    extended(Closure, Extra, Goal).
argument_goal(^, Goal0, Goal) :-
    (   nonvar(Goal0),
        Goal0 = _^Goal1
    ->  argument_goal(^, Goal1, Goal)
    ;   Goal = Goal0
    ).
argument_goal(//, Body, Goal) :-
    (   var(Body)
    ->  true
    ;   catch(dcg_goal(Body, _, _, Goal), error(_, _), Goal = 0)
    ).

%!  extended(@Closure, +Extra, -Goal) is det.
%
%   Goal is Closure with the arguments Extra, or Closure if that is not callable.

extended(Closure, Extra, Goal) :-
    (   ( Extra == [] ; \+ callable(Closure) )
    ->  Goal = Closure
    ;   Closure = M:Closure1
    ->  Goal = M:Goal1,
        extended(Closure1, Extra, Goal1)
    ;   Closure =.. Parts0,
        append(Parts0, Extra, Parts),
        Goal =.. Parts
    ).

%!  lambda_goal(+Lambda, +Arguments, -Goal) is semidet.
%
%   Goal applies a yall Lambda, which has been copied already, to Arguments.

lambda_goal(Left>>Body, Arguments, Goal) :-
    nonvar(Left),
    (   Left = _/Parameters
    ->  true
    ;   Parameters = Left
    ),
    is_list(Parameters),
    append(Parameters, Extra, Arguments),
    extended(Body, Extra, Goal).

%!  dcg_goal(+Body, ?List, ?Rest, -Goal) is det.
%
%   Goal runs the grammar rule body Body.

dcg_goal(Body, List, Rest, (S0 = List, S = Rest, Goal)) :-
    dcg_translate_rule((start --> Body), (start(S0, S) :- Goal)).
