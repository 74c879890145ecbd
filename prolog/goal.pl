:- module(orlog_goal, [read_goal/4]).

/** <module> Reading the goal of a query */

:- use_module(expand).
:- use_module(options).
:- use_module(store).
:- use_module(wire).

%!  read_goal(+Text, +BindingsWire, -Goal, -Names) is det.
%
%   Goal is the qualified goal that Text spells, with variables bound as data from a
%   list of Name-Value. Names lists Name=Variable for each that an answer shows.

read_goal(Text, BindingsWire, M:Goal, Names) :-
    spec_module(M),
    split_string(Text, "", " \t\r\n", [Trimmed]),
    (   ( Trimmed == "" ; Trimmed == "." )
    ->  throw(error(orlog(no_goal), _))
    ;   string_concat(Text, "\n.", Source)
    ),
    setup_call_cleanup(open_string(Source, Stream), read_only_term(Stream, M, Read, All), close(Stream)),
    (   subsumes_term((?- _), Read)
    ->  Read = (?- Written)
    ;   Written = Read
    ),
    (   has_oracle(Written)
    ->  expand_oracles(query, Written, All, none, Goal)
    ;   Goal = Written
    ),
    wire_term(BindingsWire, Bindings),
    maplist(bind(All), Bindings),
    exclude(hidden, All, Names).

read_only_term(Stream, M, Term, Names) :-
    read_term(Stream, Term, [module(M), variable_names(Names)]),
    read_string(Stream, _, Rest),
    (   (   Rest == ""
        ;   string_concat(Comment, ".", Rest),     % the goal had a full stop of its own
            catch(term_string(Next, Comment), _, fail),
            ( Next == end_of_file ; split_string(Comment, "", " \t\r\n", [""]) )
        )
    ->  true
    ;   throw(error(orlog(several_goals), _))
    ).

bind(Names, Name-Value) :-
    (   memberchk(Name=Variable, Names)
    ->  Variable = Value
    ;   findall(Other, member(Other=_, Names), Known),
        throw(error(orlog(no_variable(Name, Known)), _))
    ).

hidden(Name=_) :-
    sub_atom(Name, 0, 1, _, '_').
