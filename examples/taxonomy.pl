% What is a kind of what. Stated facts answer first, and a model judges the rest.

is_a(dog, animal).
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").

false :- is_a(X, animal), is_a(X, plant).

:- example(is_a(cat, animal), true).
:- example(is_a(oak, animal), false).
