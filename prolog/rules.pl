:- module(orlog_rules, [rules_result/6]).
:- set_module(base(system)).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(backcomp), [sumlist/2]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists)).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module(library(janus), [py_call/2]).
:- use_module(wire, [term_wire/2, wire_term/2]).

/** <module> Run clauses that a model wrote

The clauses arrive checked and tagged by orlog/solvers/rules. Each goal in a
body is on the allowlist, or is one of:

  | defined(Goal)       | a predicate of the model's                          |
  | tabled(Goal)        | the same, tabled                                    |
  | recursive(Goal)     | the same, tabled unless repeats count               |
  | repeats(How, Goal)  | if repeats count: true, false, or only the `first`  |
  | given(Goal)         | a predicate of the spec's, which the caller answers |
  | arithmetic(E)       | E is about to be evaluated                          |

A model's heads exist only inside defined/1, so they can replace nothing.
*/

:- dynamic defined/1, function/2, known/2.
:- table tabled/1.

%!  rules_result(+Clauses, +Functions, +Query, +Ask, +Limit, -Result) is det.
%
%   Query is Row-Goal. Result is [rows, Rows] with the distinct rows in standard
%   order, [error, Message], or [limit, Message]. Terms are wires. Ask is a
%   Python function from a goal to its solutions. Limit caps the number of rows.

rules_result(Clauses, Functions, Query, Ask, Limit, Result) :-
    b_setval(orlog_ask, Ask),
    b_setval(orlog_repeats, false),
    catch(call_cleanup(once(rows(Clauses, Functions, Query, Limit, Result)), forget),
          error(Formal, _),
          error_result(Formal, Result)).

rows(Clauses, Functions, Query, Limit, [rows, Wire]) :-
    forall(member(Each, Clauses), ( wire_term(Each, Clause), assertz(Clause) )),
    forall(member([Name, Arity], Functions), assertz(function(Name, Arity))),
    wire_term(Query, Row-Goal),
    findall(Row, Goal, Found),
    sort(Found, Rows),
    length(Rows, Count),
    (   Count =< Limit
    ->  term_wire(Rows, Wire)
    ;   throw(error(resource_error(answers), _))
    ).

forget :-
    abolish_all_tables,
    retractall(defined(_)),
    retractall(function(_, _)),
    retractall(known(_, _)).

error_result(Formal, [Kind, Message]) :-
    (   Formal = resource_error(_)
    ->  Kind = limit
    ;   Kind = error
    ),
    format(atom(Message), '~W', [Formal, [quoted(true), max_depth(8), cycles(true)]]).

tabled(Goal) :-
    defined(Goal).

% A table drops repeated answers, which would change a sum or a count over them. A goal that
% calls itself has endless repeats, so there the table's answers are the only ones. A table also
% loses the order, which matters where only the first answer counts and it binds something.
recursive(Goal) :-
    b_getval(orlog_repeats, Repeats),
    (   Repeats == false
    ->  tabled(Goal)
    ;   Repeats == first,
        ground(Goal)
    ->  repeats(false, tabled(Goal))
    ;   Repeats = within(How, Callers)
    ->  bag(How, Goal, Callers, Answers),
        member(Goal, Answers)
    ;   empty_assoc(None),
        catch(bag(Repeats, Goal, None, Answers), cycle, fail)
    ->  member(Goal, Answers)
    ;   repeats(false, tabled(Goal))
    ).

bag(How, Goal, Callers, Answers) :-
    copy_term_nat(Goal, Plain),
    variant_sha1(defined(How, Plain), Key),
    (   known(Key, Answers)
    ->  true
    ;   get_assoc(Key, Callers, _)
    ->  throw(cycle)
    ;   put_assoc(Key, Callers, true, Inner),
        Solve = repeats(within(How, Inner), defined(Plain)),
        (   How == first
        ->  findall(Plain, distinct(Plain, Solve), Answers)
        ;   findall(Plain, Solve, Answers)
        ),
        assertz(known(Key, Answers))
    ).

repeats(Count, Goal) :-
    b_getval(orlog_repeats, Outer),
    b_setval(orlog_repeats, Count),
    call(Goal),
    b_setval(orlog_repeats, Outer).

% Not tabled: a table would drop repeated facts, and so change a sum over them.
given(Goal) :-
    copy_term_nat(Goal, Plain),
    variant_sha1(Plain, Key),
    (   known(Key, Solutions)
    ->  true
    ;   term_wire(Plain, Wire),
        b_getval(orlog_ask, Ask),
        py_call(Ask:'__call__'(Wire), Wires),
        maplist(wire_term, Wires, Solutions),
        assertz(known(Key, Solutions))
    ),
    member(Goal, Solutions).

% An expression can be built while the clauses run, where no check of their text sees it.
arithmetic(Expression) :-
    (   \+ callable(Expression)
    ->  true
    ;   is_list(Expression)
    ->  maplist(arithmetic, Expression)
    ;   Expression =.. [Name|Arguments],
        length(Arguments, Arity),
        (   function(Name, Arity)
        ->  maplist(arithmetic, Arguments)
        ;   throw(error(type_error(evaluable, Name/Arity), _))
        )
    ).
