% Quicksort, with cuts.
work :- findall(X, ( between(1, 5000, N), X is N * 7919 mod 10007 ), L),
    forall(between(1, 30, _), qsort(L, _, [])).

qsort([], R, R).
qsort([X|Xs], R, R0) :- split(Xs, X, Low, High), qsort(Low, R, [X|R1]), qsort(High, R1, R0).

split([], _, [], []).
split([X|Xs], P, [X|Low], High) :- X =< P, !, split(Xs, P, Low, High).
split([X|Xs], P, Low, [X|High]) :- split(Xs, P, Low, High).
