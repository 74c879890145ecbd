% The sieve of Eratosthenes, with assert and retract.
:- dynamic candidate/1.

work :- forall(between(2, 100000, N), assertz(candidate(N))),
    forall(( between(2, 316, P), candidate(P), Last is 100000 // P, between(P, Last, K) ),
           ( M is P * K, retractall(candidate(M)) )),
    aggregate_all(count, retract(candidate(_)), 9592).
