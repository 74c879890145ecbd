% One solver input for the whole puzzle. The model writes the rule that splits a tower into two
% smaller ones and a move. The vote is over what that rule gives for every tower, and Prolog
% unfolds the result, so the number of calls does not grow with the number of disks.
%
%   orlog query examples/hanoi/solver.pl "hanoi(3)"

hanoi(Disks) :-
    findall(Tower-Steps, split(Disks, Tower, Steps), Splits),
    list_to_assoc(Splits, Method),
    perform(Method, tower(Disks, a, c)).

split(Disks, Tower, Steps) :-
    @("Towers of Hanoi, with pegs a, b and c. 'Tower' is tower(N, From, To), for each N from 1 to \c
       'Disks' and each two different pegs. 'Steps' is the list that moves it: a smaller tower, \c
       then move(N, From, To), then a smaller tower again",
      [solver(rules([]))]).

perform(_, move(Disk, From, To)) =>
    writeln(move(Disk, From, To)).
perform(_, tower(0, _, _)) =>
    true.
perform(Method, Tower) =>
    get_assoc(Tower, Method, Steps),
    maplist(perform(Method), Steps).

:- example((split(2, Tower, Steps), Tower = tower(2, a, c), Steps = [_, move(2, a, c), _]), true).
