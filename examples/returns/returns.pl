% The draft of policy.md, joined to the shop's catalogue. README.md takes it from here to rules.

:- facts(product, "catalogue.csv", [columns([item, aisle, price])]).

refund(Item, Note, Bill, Amount) :-
    returnable(Item, Note),
    paid(Bill, Amount).

% "The item must be unused and undamaged."
% "Food cannot be returned."
returnable(Item, Note) :-
    \+ food(Item),
    as_new(Note).

food(Item) :-
    @("'Item' is a kind of food").

as_new(Note) :-
    @("'Note' is about a thing that is unused and undamaged").

% "We refund the total of the bill."
paid(Bill, Amount) :-
    @("'Amount' is the total cost of 'Bill'").

:- example(food(banana), true).
:- example(food(hammer), false).
:- example(as_new("The lamp is unused and in perfect condition."), true).
:- example(as_new("I have used the lamp for a year, and it is broken."), false).
:- example(paid("14 chairs at 237 dollars each", 3318), true).
:- example(paid("A desk for 418 dollars and a lamp for 67 dollars", 485), true).
