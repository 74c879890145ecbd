% An expense policy over free-text receipts. Rules hold the limits, a model says what kind
% of expense each receipt is, and the arithmetic solver works out its total.

:- facts(receipt, "receipts.csv", [columns([id, employee, text])]).

limit(meal, 60).
limit(lodging, 400).
limit(travel, 250).

kind(Receipt, Kind) :-
    @("'Kind' is the type of expense in 'Receipt'",
      [ Kind : oneof([meal, lodging, travel, shopping]),
        examples([ kind('Flight to Lisbon 164', travel),
                   kind('Sunglasses 40 and a novel 12', shopping),
                   kind('Guest house, 1 night 75', lodging),
                   kind('Sandwich 6.50 and juice 3', meal),
                   kind('Bluetooth speaker 85', shopping) ])
      ]).

total(Receipt, Amount) :-
    @("'Amount' is the total cost in 'Receipt'", [Amount : number, solver(arithmetic)]).

decision(Id, Kind, Amount, Decision) :-
    receipt(Id, _, Text),
    kind(Text, Kind),
    total(Text, Amount),
    verdict(Kind, Amount, Decision).

verdict(Kind, Amount, approve) :- limit(Kind, Limit), Amount =< Limit.
verdict(Kind, Amount, over_limit) :- limit(Kind, Limit), Amount > Limit.
verdict(Kind, _, not_covered) :- \+ limit(Kind, _).

:- example(decision(r1, meal, _, approve), true).
:- example(decision(r2, lodging, 191, approve), true).
:- example(decision(r3, travel, _, approve), true).
:- example(decision(r4, meal, _, over_limit), true).
:- example(decision(r5, lodging, 630, over_limit), true).
:- example(decision(r6, travel, _, approve), true).
:- example(decision(r7, shopping, _, not_covered), true).
:- example(decision(r8, meal, 9, approve), true).
