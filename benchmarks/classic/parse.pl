% A grammar that evaluates sums of products.
work :- findall(`2*(3+4)+`, between(1, 500, _), Parts), append(Parts, Start), append(Start, `1`, Text),
    forall(between(1, 150, _), phrase(sum(7001), Text)).

sum(V) --> product(A), ( "+" -> sum(B), { V is A + B } ; { V = A } ).
product(V) --> factor(A), ( "*" -> product(B), { V is A * B } ; { V = A } ).
factor(V) --> "(", !, sum(V), ")".
factor(V) --> [C], { V is C - 0'0 }.
