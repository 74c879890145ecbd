% Towers of Hanoi, one move at a time. vote.pl and verify.pl each supply next_move/3.
%
% Disk 1 is the smallest, and the tower goes from peg a to peg c. A position is an atom with the
% peg of each disk, smallest first: in caa, disk 1 is on c, and disks 2 and 3 are on a.

hanoi(Disks) :-
    Moves is 2**Disks - 1,
    first_moves(Disks, Moves).

first_moves(Disks, Moves) :-
    format(atom(Position), "~*c", [Disks, 0'a]),
    play(1, Moves, Position).

% The last call is the recursive one, so a million steps take no more memory than ten.
play(Step, Last, Position0) :-
    (   Step > Last
    ->  true
    ;   next_move(Step, Position0, Move),
        make_move(Move, Position0, Position),
        Next is Step + 1,
        play(Next, Last, Position)
    ).

make_move(Move, Position0, Position) :-
    writeln(Move),
    Move = move(Disk, _, To),
    Smaller is Disk - 1,
    sub_atom(Position0, 0, Smaller, _, Before),
    sub_atom(Position0, Disk, _, 0, After),
    atomic_list_concat([Before, To, After], Position).

legal(Position, move(Disk, From, To)) :-
    (   \+ top(Position, From, Disk)
    ->  reject("That disk is not on top of that peg.")
    ;   top(Position, To, Below),
        Below =< Disk
    ->  reject("A disk must go to an empty peg, or onto a larger disk.")
    ;   true
    ).

top(Position, Peg, Disk) :-
    once(sub_atom(Position, Smaller, 1, _, Peg)),
    Disk is Smaller + 1.
