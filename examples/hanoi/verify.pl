% A verifier on each move: the first sample that it accepts is `verified`, with no vote.
% This verifier knows enough to solve the puzzle, so the example shows the mechanism only.
%
%   orlog query examples/hanoi/verify.pl "hanoi(3)"

:- include(puzzle).

next_move(Step, Position, Move) :-
    @("Towers of Hanoi. The letters of 'Position' give the peg of disk 1 (the smallest), disk 2, \c
       and so on. All must end on peg c. 'Move' is move(Disk, From, To), move number 'Step' of \c
       the shortest solution",
      [ Move : move(integer, oneof([a, b, c]), oneof([a, b, c])),
        verify(best(Step, Position, Move)),
        max_samples(100)
      ]).

% Disk 1 makes the odd moves, always the same way round. Just one other move is ever legal.
best(Step, Position, Move) :-
    legal(Position, Move),
    Move = move(Disk, From, To),
    (   Step mod 2 =:= 0
    ->  ( Disk > 1 -> true ; reject("Disk 1 has just moved. Move another.") )
    ;   Disk > 1
    ->  reject("It is the turn of disk 1.")
    ;   atom_length(Position, Disks),
        ( Disks mod 2 =:= 0 -> onward(From, To) ; onward(To, From) )
    ->  true
    ;   reject("Disk 1 belongs on the other peg.")
    ).

onward(a, b).
onward(b, c).
onward(c, a).

:- example(next_move(1, aaa, move(1, a, c)), true).
:- example(next_move(1, aaa, move(1, a, b)), false).
