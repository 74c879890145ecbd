:- module(orlog_calls,
          [ callee/3, forget_callees/0, users_module/1, goal_item/3, extended/3, lambda_goal/3,
            dcg_goal/4
          ]).

/** <module> What a goal calls, through control constructs, closures and lambdas */

:- use_module(traits).

:- dynamic known_callee/4.

%!  forget_callees is det.
%
%   Look callees up afresh, because the spec has gained predicates.

forget_callees :-
    retractall(known_callee(_, _, _, _)).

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
%   uses(reads(State)) or uses(writes(State)) as in carry.pl, `asserts_rules`, or
%   data(Goal1) for a goal whose arguments are not called.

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
    ;   Item = uses(Use),
        state_use(Goal, Use)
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

state_use(Goal, Use) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [First|_]),
    accessors(Use, Kind, Names),
    memberchk(Name, Names),
    arg(1, Use, State),
    named_state(Kind, First, State).

accessors(reads(_), global, [nb_getval, b_getval, nb_current, flag, get_flag]).
accessors(writes(_), global, [nb_setval, flag, set_flag]).
accessors(reads(_), records, [recorded]).
accessors(writes(_), records, [recorda, recordz, erase]).
accessors(reads(_), facts, [clause, retract, rule]).
accessors(writes(_), facts, [assert, asserta, assertz, retract, retractall]).

named_state(global, Key, global(Key)).
named_state(records, _, records).
named_state(facts, Clause, State) :-
    strip_module(Clause, _, Term),
    ( subsumes_term((_ :- _), Term) -> arg(1, Term, Head) ; Head = Term ),
    (   callable(Head),
        Head \= _:_
    ->  functor(Head, Name, Arity, _),
        State = Name/Arity
    ;   true
    ).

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
