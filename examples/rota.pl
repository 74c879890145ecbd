% A shift rota from written rules. The model writes the rules as constraints, and the solver
% finds a rota. When there is none, --why names the rules that conflict.
%
%   orlog query examples/rota.pl "week_rota(usual, Rota)" --why
%   orlog query examples/rota.pl "week_rota(holidays, Rota)" --why

week_rota(Week, Rota) :-
    rules(Week, Rules),
    rota(Rules, Rota).

rota(Rules, Rota) :-
    @("'Rules'", [Rota : list(shift(atom, atom)), solver(constraints(any))]).

rules(usual, "One of Ann, Bob and Cy covers each of Mon, Tue, Wed and Thu. \c
              Ann is away on Mon. Cy must cover Tue. Ann covers at most 1 day.").
rules(holidays, "One of Ann and Bob covers each of Mon, Tue and Wed. \c
                 Ann must cover Mon. Ann is away on Wed. Bob is away on Wed.").

:- example((week_rota(usual, Rota), memberchk(shift(tue, cy), Rota)), true).
:- example(week_rota(holidays, _), false).
