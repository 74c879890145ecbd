:- module(orlog_gate, []).

/** <module> The requests of `orlog compare`

They are served only in processes that a comparison starts for itself.
*/

:- set_module(base(system)).
:- use_module(gate_branches).
:- use_module(gate_forms).
:- use_module(gate_probes).
:- use_module(gate_trial).
:- use_module(store).
:- use_module(wire).

:- multifile orlog_serve:serve/3.

orlog_serve:serve(forms, [Kept], [Setting, Whole, Forms]) :-
    setting_digest(Setting),
    whole_digest(Whole),
    findall(Form, predicate_form(Kept, Form), Forms).
orlog_serve:serve(clauses, [Key, Most], Wires) :-
    findall(Wire, limit(Most, clause_wire(Key, Wire)), Wires).
orlog_serve:serve(with_helpers, [Keys, Helpers], All) :-
    with_helpers(Keys, Helpers, All).
orlog_serve:serve(conditions, [Keys], Conditions) :-
    findall([Key, Condition], spec_condition(Keys, Key, Condition), Conditions).
orlog_serve:serve(branches, [Keys], Branches) :-
    findall(Branch, spec_branch(Keys, Branch), Branches).
orlog_serve:serve(probe, [Keys, Branches, Conditions], []) :-
    % The marks of a condition are branches themselves, so they go in last.
    probe_branches(Keys, Branches),
    probe_conditions(Keys, Conditions).
orlog_serve:serve(probed, [Texts], Marks) :-
    maplist(probed, Texts, Marks).
orlog_serve:serve(changeable, [Keys], Changeable) :-
    findall(Key,
            ( keyed_predicate(Keys, M:Head),
              predicate_property(M:Head, dynamic),
              \+ tail(Head, M, _, _),
              predicate_key(M:Head, Key)
            ),
            Changeable).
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
