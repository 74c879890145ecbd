:- module(orlog_expand, [has_oracle/1]).

/** <module> Term expansion of a spec

Takes out the constraints and the examples, reads `facts` files, and expands each `@`.
*/

:- use_module(link).
:- use_module(options).
:- use_module(reach).
:- use_module(store).
:- use_module(wire).

in_spec(M) :-
    loading,
    prolog_load_context(module, M),
    users_module(M).

expand_rule(Head, Body0, M, Clauses) :-
    (   Head == false
    ->  with_oracles(false, (true, Body0), M, (true, Body)),
        source_location(File, Line),
        assertz(constraint(M:Body, File:Line)),
        Clauses = []
    ;   has_oracle(Body0),
        strip_module(M:Head, Home, Plain),
        with_oracles(Plain, Body0, Home, Body),
        Clauses = (Head :- Body)
    ).

%!  has_oracle(@Body) is semidet.
%
%   Body holds an `@`.

has_oracle(Body) :-
    sub_term(Term, Body),
    is_oracle(Term),
    !.

with_oracles(Head, Body0, M, Body) :-
    prolog_load_context(variable_names, Names),
    source_location(File, Line),
    expand_oracles(Head, Body0, Names, File:Line, Body),
    forall(( sub_term(Oracle, Body), subsumes_term('$oracle'(_, _, _, _), Oracle) ),
           ( flag(orlog_site, Id, Id + 1), assertz(site(Id, M, Oracle)) )).

expand_directive(Directive, M, Clauses) :-
    nonvar(Directive),
    (   Directive = example(Goal, Expected)
    ->  (   callable(Goal),
            atom(Expected),
            memberchk(Expected, [true, false, unknown])
        ->  prolog_load_context(variable_names, Names),
            source_location(File, Line),
            assertz(example(Goal, Expected, Names, File:Line)),
            Clauses = []
        ;   throw(error(orlog(bad_example), _))
        )
    ;   Directive = facts(Name, Source)
    ->  expand_directive(facts(Name, Source, []), M, Clauses)
    ;   Directive = facts(Name, _, _),
        prolog_load_context(directory, Folder),
        source_location(File, Line),
        term_wire(Directive, Wire),
        request([facts, Wire, Folder, File, Line], [Arity, FactsWire, Table, Lines]),
        wire_term(FactsWire, Facts),
        dynamic(M:Name/Arity),
        maplist(assert_row(M, Table), Facts, Lines),
        Clauses = []
    ).

assert_row(M, Table, Fact, Line) :-
    assertz(M:Fact, Ref),
    assertz(row(Ref, Table, Line)).

% These come last, because they apply from the moment they are compiled.
:- multifile system:term_expansion/2.
:- dynamic system:term_expansion/2.

system:term_expansion((Head :- Body), Clauses) :- in_spec(M), expand_rule(Head, Body, M, Clauses).
system:term_expansion((Head => Body0), (Head => Body)) :-
    in_spec(M),
    has_oracle(Body0),
    ( Head = (Plain, _) -> true ; Plain = Head ),
    with_oracles(Plain, (true, Body0), M, (true, Body)).
system:term_expansion((Head --> Body), Clauses) :-
    in_spec(M),
    has_oracle(Body),
    dcg_translate_rule((Head --> Body), (Head1 :- Body1)),
    expand_rule(Head1, (true, Body1), M, Clauses).
system:term_expansion((:- Directive), Clauses) :- in_spec(M), expand_directive(Directive, M, Clauses).
