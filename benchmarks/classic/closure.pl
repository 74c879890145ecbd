% A tabled, left-recursive transitive closure.
:- table path/2.

work :- abolish_all_tables, aggregate_all(count, path(_, _), 250000).

path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).

edge(X, Y) :- between(1, 500, X), Y is X mod 500 + 1.
