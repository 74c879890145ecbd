:- module(orlog_refine, []).

/** <module> What `refine` asks of a spec: its layout, and what may safely be run */

:- use_module(options).
:- use_module(reach).
:- use_module(store).
:- use_module(traits).
:- use_module(wire).

:- multifile orlog_serve:serve/3.

orlog_serve:serve(layout, [Text], Statements) :-
    spec_module(M),
    setup_call_cleanup(open_string(Text, Stream), statements(Stream, M, Statements), close(Stream)).
orlog_serve:serve(harmless, [Indicators], Flags) :-
    spec_module(M),
    maplist(harmless(M), Indicators, Flags).
orlog_serve:serve(taken, [Name, Arity], taken) :-
    spec_module(M),
    functor(Head, Name, Arity),
    predicate_property(M:Head, visible).
orlog_serve:serve(tabled_cycle, [Wire, Name, Arity], Cycle) :-
    spec_module(M),
    wire_term(Wire, Goal),
    (   goal_reaches(M:Goal, Home:Tabled/Count),
        functor(Head, Tabled, Count),
        predicate_property(Home:Head, tabled),
        goal_reaches(Home:Head, M:Name/Arity)
    ->  functor(Own, Name, Arity),
        ( predicate_property(M:Own, tabled) -> Cycle = own ; Cycle = other )
    ).
orlog_serve:serve(constraints_on, [Name, Arity], Wires) :-
    spec_module(M),
    findall(Wire,
            ( constraint(Body, _),
              once(goal_reaches(Body, M:Name/Arity)),
              strip_module(Body, _, Goals),
              term_wire(Goals, Wire)
            ),
            Wires).
orlog_serve:serve(few_solutions, [Wires, Most], [Answers]) :-
    spec_module(M),
    maplist(wire_term, Wires, Goals),
    catch(( maplist(few_solutions(M, Most), Goals, Lists), term_wire(Lists, Answers) ), error(_, _), fail).

% Each is [From, To, Term, Oracles], with offsets in characters.
statements(Stream, M, Statements) :-
    (   peek_string(Stream, 2, "#!")
    ->  skip(Stream, 0'\n)
    ;   true
    ),
    read_term(Stream, Term, [module(M), subterm_positions(Layout), variable_names(Names), syntax_errors(dec10)]),
    (   Term == end_of_file
    ->  Statements = []
    ;   arg(1, Layout, From),
        character_count(Stream, To),
        maplist(named, Names),
        term_variables(Term, Anonymous),
        maplist(=('$name'('_')), Anonymous),
        catch(term_wire(Term, Wire), error(orlog(_), _), Wire = true),
        findall(Oracle, placed_oracle(Term, Layout, Oracle), Oracles),
        Statements = [[From, To, Wire, Oracles]|Rest],
        statements(Stream, M, Rest)
    ).

named(Name='$name'(Name)).

% An `@`, with the span of the whole and of each argument.
placed_oracle(Term, parentheses_term_position(_, _, Layout), Oracle) :-
    placed_oracle(Term, Layout, Oracle).
placed_oracle(Term, term_position(From, To, _, _, Layouts), Oracle) :-
    (   is_oracle(Term)
    ->  findall([Start, End], ( member(Each, Layouts), arg(1, Each, Start), arg(2, Each, End) ), Spans),
        term_wire(Term, Wire),
        Oracle = [Wire, [From, To]|Spans]
    ;   nth1(N, Layouts, Layout),
        arg(N, Term, Argument),
        placed_oracle(Argument, Layout, Oracle)
    ).

harmless(M, [Name, Arity], Flag) :-
    functor(Goal, Name, Arity),
    goal_traits(Goal, M, Traits),
    (   \+ changes_state(Traits),
        \+ has_trait(Traits, output)
    ->  Flag = 1
    ;   Flag = 0
    ).

goal_reaches(M:Goal, Predicate) :-
    findall(Each, goal_item(Goal, M, calls(Each)), Called),
    reaches(Called, Below),
    ( member(Predicate, Called) ; member(Predicate, Below) ).

% Fails if Goal runs too long. Past Most solutions, it gives one more and stops.
few_solutions(M, Most, Goal, Solutions) :-
    Limit is Most + 1,
    call_with_inference_limit(findall(Goal, limit(Limit, M:Goal), Solutions), 500 000, Result),
    Result \== inference_limit_exceeded.
