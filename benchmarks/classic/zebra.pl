% Who owns the zebra.
work :- forall(between(1, 150, _), findall(Hs, houses(Hs), [_])).

houses(Hs) :-
    Hs = [h(_, norway, _, _, _), _, h(_, _, _, milk, _), _, _],
    member(h(red, england, _, _, _), Hs), member(h(_, spain, dog, _, _), Hs),
    member(h(green, _, _, coffee, _), Hs), member(h(_, ukraine, _, tea, _), Hs),
    nextto(h(ivory, _, _, _, _), h(green, _, _, _, _), Hs),
    member(h(_, _, snails, _, chess), Hs), member(h(yellow, _, _, _, golf), Hs),
    beside(h(_, _, _, _, darts), h(_, _, fox, _, _), Hs),
    beside(h(_, _, _, _, golf), h(_, _, horse, _, _), Hs),
    member(h(_, _, _, juice, polo), Hs), member(h(_, japan, _, _, judo), Hs),
    beside(h(_, norway, _, _, _), h(blue, _, _, _, _), Hs), member(h(_, _, zebra, _, _), Hs).

beside(A, B, Hs) :- ( nextto(A, B, Hs) ; nextto(B, A, Hs) ).
