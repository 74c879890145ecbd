:- module(orlog_audit, []).

/** <module> The requests of `orlog audit`

They find the `check` goals that a solved fact must still pass, and the predicates with no clauses.
*/

:- set_module(base(system)).
:- use_module(gate_forms).
:- use_module(reach).
:- use_module(wire).

:- multifile orlog_serve:serve/3.

orlog_serve:serve(checks, [Wires], Guards) :-
    maplist(fact_guard, Wires, Guards).
orlog_serve:serve(empty, [], Keys) :-
    findall(Key, ( spec_predicate(M, Head), predicate_key(M:Head, Key), \+ keyed_clause(Key, _, _) ), Keys).

% A predicate may put one question in several places. The fact is of use if any accepts it.
fact_guard(Wire, GuardWire) :-
    wire_term(Wire, fact(Name/Arity, Text, Bindings)),
    functor(Head, Name, Arity),
    findall(M:Guard, ( spec_predicate(M, Head), place_guard(M:Head, Text, Bindings, Guard) ), Guards),
    (   semicolon_list(Any, Guards)
    ->  term_wire(user:Any, GuardWire)
    ;   term_wire(user:true, GuardWire)
    ).

place_guard(Qualified, Text, Bindings, Guard) :-
    predicate_key(Qualified, Key),
    keyed_clause(Key, Head, Body),
    sub_term(Oracle, Body),
    subsumes_term('$oracle'(_, _, _, _), Oracle),
    Oracle = '$oracle'(_, Text, Options, Seen-_),
    (   is_list(Options)
    ->  mapsubterms(hidden(Oracle), Head-Body, Around),
        maplist(bind(Seen, Options), Bindings),
        term_variables(Around, Unknown),
        convlist(known_check(Unknown), Options, Checks)
    ;   Checks = []
    ),
    comma_list(Guard, [true|Checks]).

hidden(Oracle, Term, oracle) :-
    Term == Oracle.

bind(Seen, Options, Name=Value) :-
    (   member(Option, Options),
        subsumes_term(typed(Name, _, _, _), Option)
    ->  arg(3, Option, Value)
    ;   memberchk(Name=Value, Seen)
    ).

% The ledger does not keep what the rest of the clause had bound.
known_check(Unknown, Option, Check) :-
    subsumes_term(check(_), Option),
    Option = check(Check),
    \+ ( member(Variable, Unknown), contains_var(Variable, Check) ).
