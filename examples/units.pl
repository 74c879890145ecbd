% A solver that does not exist yet. The model writes its input and then plays it, so each
% answer is an assumption. `orlog report` shows whether it is worth writing. The small
% local model plays this solver badly, and often fails the example below.

converted(Quantity, Unit, Value) :-
    @("'Value' is 'Quantity' in 'Unit'",
      [Value : number, solver(emulated("a unit converter, whose input is like: 3 km to m"))]).

:- example(converted('two hours', minutes, 120), true).
