% Folding with a closure, through a predicate of the program's own.
work :- numlist(1, 1000, L), forall(between(1, 2000, _), fold(add, L, 0, _)).

fold(_, [], S, S) :- !.
fold(G, [X|Xs], S0, S) :- call(G, X, S0, S1), fold(G, Xs, S1, S).

add(X, S0, S) :- S is S0 + X.
