% Symbolic differentiation.
work :- forall(between(1, 150000, _), d((x + 1) * (x * x + 2) * log(x * x + 3), x, _)).

d(U + V, X, DU + DV) :- !, d(U, X, DU), d(V, X, DV).
d(U * V, X, DU * V + U * DV) :- !, d(U, X, DU), d(V, X, DV).
d(log(U), X, DU / U) :- !, d(U, X, DU).
d(X, X, 1) :- !.
d(_, _, 0).
