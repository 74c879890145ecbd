:- module(orlog_gate, []).

/** <module> The requests of `orlog compare`

They are served only in processes that a comparison starts for itself.
*/

:- set_module(base(system)).
:- use_module(gate_forms).
:- use_module(gate_probes).
:- use_module(gate_trial).
:- use_module(wire).

:- multifile orlog_serve:serve/3.

orlog_serve:serve(forms, [Kept], [Setting, Whole, Forms]) :-
    setting_digest(Setting),
    whole_digest(Whole),
    findall(Form, predicate_form(Kept, Form), Forms).
orlog_serve:serve(clauses, [Key, Most], Wires) :-
    findall(Wire, limit(Most, clause_wire(Key, Wire)), Wires).
orlog_serve:serve(conditions, [Keys], Conditions) :-
    findall([Key, Condition], spec_condition(Keys, Key, Condition), Conditions).
orlog_serve:serve(probe, [Keys, Texts], []) :-
    probe(Keys, Texts).
orlog_serve:serve(probed, [Texts], Marks) :-
    maplist(probed, Texts, Marks).
orlog_serve:serve(confine, [], []) :-
    confine.
orlog_serve:serve(trial, [Inferences|Query], []) :-
    trial(Inferences, Query).

clause_wire(Key, Wire) :-
    keyed_clause(Key, Head, Body0),
    mapsubterms(as_question, Body0, Body),
    catch(term_wire((Head :- Body), Wire), error(orlog(_), _), fail).

as_question('$oracle'(_, Text, Options0, Seen-_), '$oracle'(Text, Options, Seen)) :-
    mapsubterms(as_question, Options0, Options).
