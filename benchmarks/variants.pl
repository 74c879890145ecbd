% Every mutant and every rewrite of a spec, for compare.py. A mutant is one small edit that may
% change what the spec does, and a rewrite is one that cannot.

variant(File, Family, Kind, Text) :-
    file_terms(File, Terms0),
    append(Before, [Clause0-Names|After], Terms0),
    Clause0 \= (:- _),
    edit(Family, Kind, Clause0, Clauses, Added),
    findall(Clause-Names, member(Clause, Clauses), Edited),
    findall(Clause-Names, member(Clause, Added), Helpers),
    append([Before, Edited, After, Helpers], Terms),
    with_output_to(atom(Text), maplist(write_clause, Terms)).

file_terms(File, Terms) :-
    setup_call_cleanup(open(File, read, Stream), stream_terms(Stream, File, Terms), close(Stream)).

stream_terms(Stream, File, Terms) :-
    read_term(Stream, Term, [variable_names(Names)]),
    (   Term == end_of_file
    ->  Terms = []
    ;   Term = (:- include(Name))
    ->  absolute_file_name(Name, Other, [relative_to(File), extensions([pl])]),
        file_terms(Other, Included),
        stream_terms(Stream, File, Rest),
        append(Included, Rest, Terms)
    ;   Terms = [Term-Names|Rest],
        stream_terms(Stream, File, Rest)
    ).

write_clause(Clause-Names) :-
    term_variables(Clause, Variables),
    foldl(name_variable, Variables, Names, All),
    write_term(Clause, [quoted(true), variable_names(All), spacing(next_argument), fullstop(true), nl(true)]).

name_variable(Variable, Names0, Names) :-
    (   contains_var(Variable, Names0)
    ->  Names = Names0
    ;   length(Names0, Count),
        atom_concat('_V', Count, Name),
        Names = [Name=Variable|Names0]
    ).

edit(mutant, 'dropped clause', Clause, [], []) :-
    Clause \= (false :- _).
edit(mutant, Kind, Clause0, [Clause], []) :-
    parts(Clause0, Head0, Body, Clause, Head, Body),
    Head0 \== false,
    mutated_term(Kind, Head0, Head).
edit(Family, Kind, Clause0, [Clause], []) :-
    parts(Clause0, Head, Body0, Clause, Head, Body),
    Head \== false,
    Body0 \== true,
    \+ functor(Body0, @, _),
    inside(changed_goal(Family, Kind), Body0, Body).
edit(rewrite, 'new helper', (Head :- Body0), [(Head :- Body)], [(Helper :- Goal)]) :-
    Head \== false,
    inside(extracted(Helper, Goal), Body0, Body).
edit(rewrite, 'constant moved out of the head', Fact, [(Head :- Last = Value)], []) :-
    \+ memberchk(Fact, [(_ :- _), (_ => _)]),
    Fact =.. Parts0,
    append([Name|First], [Value], Parts0),
    append([Name|First], [Last], Parts),
    Head =.. Parts.
edit(rewrite, 'condition as a cut', (Head :- (If -> Then ; Else)), [(Head :- If, !, Then), (Head :- Else)], []).

parts((Head0 :- Body0), Head0, Body0, (Head :- Body), Head, Body) :- !.
parts((Head0 => Body0), Head0, Body0, (Head => Body), Head, Body) :- !.
parts(Head0, Head0, true, Head, Head, true).

inside(Change, Goal0, Goal) :-
    nonvar(Goal0),
    (   call(Change, Goal0, Goal)
    ;   control(Goal0),
        Goal0 =.. [Name|Goals0],
        select(Inner0, Goals0, Inner, Goals),
        inside(Change, Inner0, Inner),
        Goal =.. [Name|Goals]
    ).

control(Goal) :-
    memberchk(Goal, [(_, _), (_ ; _), (_ -> _), \+ _]).

leaf(Goal) :-
    \+ control(Goal),
    functor(Goal, Name, _),
    \+ memberchk(Name, [!, true, @]).

changed_goal(mutant, 'dropped condition', Goal, true) :-
    ( leaf(Goal) ; Goal = (\+ _) ).
changed_goal(mutant, Kind, Goal0, Goal) :-
    leaf(Goal0),
    mutated_term(Kind, Goal0, Goal).
changed_goal(mutant, 'threshold off by one', Goal0, Goal) :-
    Goal0 =.. [Name0, Left, Right],
    memberchk(Name0-Name, [(<)-(=<), (=<)-(<), (>)-(>=), (>=)-(>)]),
    Goal =.. [Name, Left, Right].
changed_goal(mutant, 'cut moved or added', Goal0, Goal) :-
    (   leaf(Goal0), Goal = (Goal0, !)
    ;   Goal0 = (A, !, B), Goal = (!, A, B)
    ;   Goal0 = (A, !), Goal = (!, A)
    ;   Goal0 = (!, A, B), Goal = (A, !, B)
    ;   Goal0 = ((A, B) -> C), Goal = (A -> B, C)
    ;   Goal0 = (A -> B, C), Goal = (A, B -> C)
    ;   Goal0 = once(Goal)
    ).
changed_goal(rewrite, 'comparison turned round', Goal0, Goal) :-
    Goal0 =.. [Name0, Left, Right],
    memberchk(Name0-Name, [(<)-(>), (=<)-(>=), (>)-(<), (>=)-(=<), (=:=)-(=:=), (=)-(=)]),
    Goal =.. [Name, Right, Left].
changed_goal(rewrite, 'negation spelt out', Goal0, Goal) :-
    (   Goal0 = (\+ Inner), Goal = (Inner -> fail ; true)
    ;   Goal0 = (A =< B), Goal = (\+ A > B)
    ;   Goal0 = (A > B), Goal = (\+ A =< B)
    ).
changed_goal(rewrite, 'goal through call/1', Goal, call(Goal)) :-
    leaf(Goal).

mutated_term('swapped arguments', Term0, Term) :-
    Term0 =.. [Name|Arguments0],
    append(Before, [A, B|After], Arguments0),
    A \== B,
    append(Before, [B, A|After], Arguments),
    Term =.. [Name|Arguments].
mutated_term('threshold off by one', Term0, Term) :-
    off_by_one(Term0, Term).

off_by_one(Term0, Term) :-
    (   number(Term0)
    ->  ( Term is Term0 + 1 ; Term is Term0 - 1 )
    ;   compound(Term0),
        Term0 =.. [Name|Arguments0],
        select(Argument0, Arguments0, Argument, Arguments),
        off_by_one(Argument0, Argument),
        Term =.. [Name|Arguments]
    ).

extracted(Helper, Goal, Goal, Helper) :-
    leaf(Goal),
    term_variables(Goal, Variables),
    Helper =.. [new_helper|Variables].
