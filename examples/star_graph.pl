% A star has several arms of equal length. Only the far end of an arm shows whether it was the
% right one, so a model that writes the route node by node must guess its first step. Here the
% model never sees the edges: it writes general rules, and Prolog searches.
%
%   orlog query examples/star_graph.pl "route(n12, n40, Nodes)" --why

route(X, Y, Nodes) :-
    @("'Nodes' is the list of nodes from 'X' to 'Y', following edge",
      [Nodes : list(atom), solver(rules([edge/2]))]).

edge(n12, n55).  edge(n55, n31).  edge(n31, n87).
edge(n12, n23).  edge(n23, n69).  edge(n69, n40).
edge(n12, n74).  edge(n74, n18).  edge(n18, n96).

:- example(route(n12, n40, [n12, n23, n69, n40]), true).
:- example(route(n55, n40, _), false).
