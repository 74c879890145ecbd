% The model translates an argument into first-order logic, and a prover judges it.
%
%   orlog query examples/entailment.pl "argument(Name, Text), verdict(Text, Verdict)" --why

verdict(Argument, Verdict) :-
    @("'Argument'", [Verdict : oneof([entailed, refuted, open]), solver(logic)]).

argument(badge, "Every contractor is a visitor. Every visitor is escorted. \c
                 Kim is a contractor. Does it follow that Kim is escorted?").
argument(intern, "Every intern is supervised. Lee is an intern. \c
                  Conclusion: Lee is not supervised.").
argument(pilot, "Every pilot is insured. Max is insured. Does it follow that Max is a pilot?").

:- example((argument(badge, Text), verdict(Text, entailed)), true).
:- example((argument(intern, Text), verdict(Text, refuted)), true).
:- example((argument(pilot, Text), verdict(Text, open)), true).
