% Planning from English. A small model cannot write a whole PDDL problem reliably, but it can
% translate one phrase. So the spec splits the statement, asks for one fact at a time, and
% assembles the problem. Each form of phrase is asked about once, for all statements.
%
%   orlog query examples/courier/courier.pl "job(Name, Text), courier_plan(Text, Plan)" --why

courier_plan(Statement, Plan) :-
    statement_plan(world("courier.pddl",
                         [courier_at/1, lies_at/2, road/2, carried/1, bag_empty/0],
                         [depot, school, clinic, books, vaccine]),
                   Statement, Plan).

% A larger model can write the whole problem, and the vote is then over problems.
whole_plan(Statement, Plan) :-
    @("'Statement'", [solver(planner("courier.pddl"))]).

job(vaccine, "We know that the courier is at the depot, the bag is empty, \c
              the vaccine lies at the depot, a road leads from the depot to the school \c
              and a road leads from the school to the clinic. \c
              The goal is that the vaccine lies at the clinic.").
job(stranded, "We know that the courier is at the depot, the bag is empty, \c
               the vaccine lies at the clinic and a road leads from the depot to the school. \c
               The goal is that the vaccine lies at the depot.").

:- example((job(vaccine, Text), courier_plan(Text, [_, _, _, deliver(vaccine, clinic)])), true).
:- example((job(stranded, Text), courier_plan(Text, _)), false).

% The rest serves any world(DomainFile, Predicates, Objects).

statement_plan(World, Statement, Plan) :-
    World = world(DomainFile, _, _),
    findall(Part-Phrase, statement_phrase(Statement, Part, Phrase), Phrases),
    maplist(part_fact(World), Phrases, Facts),
    maplist(part_text(Facts), [init, goal], [Init, Goal]),
    format(string(Problem), "(:init ~w) (:goal (and ~w))", [Init, Goal]),
    plan(DomainFile, Problem, Plan).

% Objects become x, y, ... so that phrases of the same form are one question. The model chooses
% among all the facts about those letters, and the objects are then put back.
part_fact(world(_, Predicates, Objects), Part-Words, Part-Fact) :-
    intersection(Words, Objects, Mentions),
    list_to_set(Mentions, Named),
    foldl(letter, Named, Letters, 0, _),
    maplist(swapped(Named, Letters), Words, Form),
    atomic_list_concat(Form, ' ', Phrase),
    findall(Each, fact_about(Predicates, Letters, Each), Facts),
    translation(Phrase, Facts, General),
    General =.. [Name|Arguments0],
    maplist(swapped(Letters, Named), Arguments0, Arguments),
    Fact =.. [Name|Arguments].

letter(_Object, Letter, N0, N) :-
    N is N0 + 1,
    (   nth1(N, [x, y, z], Letter)
    ->  true
    ;   atom_concat(x, N, Letter)
    ).

swapped(Olds, News, Word0, Word) :-
    (   nth1(N, Olds, Word0)
    ->  nth1(N, News, Word)
    ;   Word = Word0
    ).

fact_about(Predicates, Named, Fact) :-
    member(Name/Arity, Predicates),
    length(Arguments, Arity),
    foldl(select, Arguments, Named, _),
    Fact =.. [Name|Arguments].

translation(Phrase, Facts, Fact) :-
    findall(Question-Reply, worked(Question, Reply), Examples),
    @("'Fact' says 'Phrase'", [Fact : oneof(Facts), examples(Examples)]).

worked("Fact says \"the x cup is in the y\"\n\c
        Fact is one of: wet(x), wet(y), in(y, x), in(x, y)", "in(x, y)").
worked("Fact says \"the x lamp is at the window\"\n\c
        Fact is one of: lit(x), at(x), atwindow(x), dark", "atwindow(x)").
worked("Fact says \"the sky is dark\"\nFact is one of: dark", "dark").
worked("Fact says \"item x is owned by item y\"\n\c
        Fact is one of: late(x), late(y), owns(x, y), owns(y, x)", "owns(y, x)").
worked("Fact says \"item x follows item y\"\n\c
        Fact is one of: late(x), late(y), follows(y, x), follows(x, y)", "follows(x, y)").

% A sentence is "... that PHRASE, PHRASE and PHRASE", and states the goal if it says "goal".
statement_phrase(Statement, Part, Phrase) :-
    string_lower(Statement, Lower),
    split_string(Lower, ".", " \n", Sentences),
    member(Sentence, Sentences),
    tokenize_atom(Sentence, Words),
    once(append(Opening, [that|Rest], Words)),
    (   memberchk(goal, Opening)
    ->  Part = goal
    ;   Part = init
    ),
    words_phrase(Rest, Phrase),
    Phrase \== [].

words_phrase(Words, Phrase) :-
    (   append(First, [Mark|Rest], Words),
        memberchk(Mark, [',', and])
    ->  ( Phrase = First ; words_phrase(Rest, Phrase) )
    ;   Phrase = Words
    ).

part_text(Facts, Part, Text) :-
    findall(Pddl, ( member(Part-Fact, Facts), fact_text(Fact, Pddl) ), Texts),
    atomic_list_concat(Texts, ' ', Text).

fact_text(Fact, Text) :-
    Fact =.. Words,
    atomic_list_concat(Words, ' ', Inside),
    format(atom(Text), "(~w)", [Inside]).
