% A vote on each move. An illegal move is discarded, but a legal one can still be wrong, so each
% move is `assumed`.
%
%   orlog query examples/hanoi/vote.pl "hanoi(3)"

:- include(puzzle).

next_move(Step, Position, Move) :-
    @("Towers of Hanoi. The letters of 'Position' give the peg of disk 1 (the smallest), disk 2, \c
       and so on. All must end on peg c. 'Move' is move(Disk, From, To), move number 'Step' of \c
       the shortest solution",
      [ Move : move(integer, oneof([a, b, c]), oneof([a, b, c])),
        check(legal(Position, Move))
      ]).

:- example(next_move(1, aaa, move(1, a, c)), true).
:- example(next_move(2, caa, move(2, a, c)), false).
