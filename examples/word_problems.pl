% The model writes the calculation, and the arithmetic solver does it exactly.
%
%   orlog query examples/word_problems.pl "problem(Name, Text), answer(Text, N)" --why

answer(Problem, N) :-
    @("'Problem'", [N : number, solver(arithmetic)]).

problem(mill, "A mill weaves 738291 metres a week. How many metres does it weave in 417 weeks?").
problem(lake, "A lake held 9182736 fish. 472615 were caught. How many are left?").

:- example((problem(mill, Text), answer(Text, 307867347)), true).
:- example((problem(lake, Text), answer(Text, 8710121)), true).
