% The model writes a puzzle's clues as constraints, and the solver finds the option that follows.
%
%   orlog query examples/line_up.pl "puzzle(Name, Text), choice(Text, Choice)" --why

choice(Puzzle, Choice) :-
    @("'Puzzle'", [Choice : oneof([a, b, c]), solver(constraints)]).

puzzle(servers, "There are three servers: Atlas, Boreas, and Castor. \c
                 Castor is older than Atlas. Boreas is older than Castor.\n\c
                 (A) Atlas is the oldest\n(B) Boreas is the oldest\n(C) Castor is the oldest").

:- example((puzzle(servers, Text), choice(Text, b)), true).
