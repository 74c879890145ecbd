% Naive reverse.
work :- numlist(1, 30, L), forall(between(1, 40000, _), nrev(L, _)).

nrev([], []).
nrev([X|Xs], Ys) :- nrev(Xs, Zs), app(Zs, [X], Ys).

app([], Ys, Ys).
app([X|Xs], Ys, [X|Zs]) :- app(Xs, Ys, Zs).
