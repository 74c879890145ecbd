% ledger.sql is a dump of this spec's ledger in format 1. Never regenerate or edit either: every
% release must read them as contents.json says.

:- dynamic token/1.

animal(X) :- @("'X' is an animal").
plant(X) :- @("'X' is a plant").
false :- animal(X), plant(X).

kind(R, K) :- @("'K' is the type of 'R'", [K : oneof([meal, travel])]).
total(R, A) :- @("'A' is the total of 'R'", [A : number, solver(arithmetic)]).
factor(N, F) :- @("'F' divides 'N'", [F : integer, verify((F > 1, N mod F =:= 0))]).
square(N, S) :- @("'S' squares a factor of 'N'", [S : integer, verify((factor(N, F), S =:= F * F))]).
root(N, R) :- integer(N), @("'R' is the root of 'N'", [R : integer, verify(R * R =:= N)]).

issue(Token) :- action(issue, random_between(1, 1000000000, Token), [undo(true)]).
