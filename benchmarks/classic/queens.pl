% Every way to place ten queens.
work :- numlist(1, 10, Rows), aggregate_all(count, place(Rows, []), 724).

place([], _).
place(Rows, Placed) :- select(Q, Rows, Rest), safe(Q, 1, Placed), place(Rest, [Q|Placed]).

safe(_, _, []).
safe(Q, D, [P|Ps]) :- Q =\= P + D, Q =\= P - D, D1 is D + 1, safe(Q, D1, Ps).
