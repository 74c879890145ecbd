:- module(orlog_load, [load_spec/3, reanalyse/0, spec_sites/1]).

/** <module> Loading a spec

A spec is consulted like any Prolog file, into `user`. See also expand.pl.
*/

:- use_module(constraints).
:- use_module(expand, []).
:- use_module(messages).
:- use_module(options).
:- use_module(reach).
:- use_module(store).
:- use_module(traits).
:- use_module(wire).

:- multifile user:message_hook/3.
:- dynamic user:message_hook/3, problem/1.

%!  load_spec(+File, +Text, -Problems) is det.
%
%   Load Text under the name File. Problems lists an error_report/2 for each fault.

load_spec(File, Text, Problems) :-
    setup_call_cleanup(
        ( assertz(loading), open_string(Text, Stream), set_stream(Stream, file_name(File)) ),
        catch(load_files(user:File, [stream(Stream), silent(true)]), Error, note_problem(Error)),
        ( retractall(loading), close(Stream) )),
    (   module_property(M, file(File))
    ->  assertz(spec_module(M))
    ;   assertz(spec_module(user))
    ),
    (   problem(_)
    ->  true
    ;   catch(prepare, error(Formal, Context), note_problem(error(Formal, Context)))
    ),
    findall(Problem, retract(problem(Problem)), Problems).

prepare :-
    forall(distinct(M:PI, ( site(_, M, '$oracle'(site(_, PI, Kind, _), _, _, _)), Kind \== inline )),
           move_tail(M:PI)),
    reanalyse,
    (   stated_violation(Body, Where)
    ->  throw(error(orlog(violated(Body)), where(Where)))
    ;   true
    ).

%!  reanalyse is det.
%
%   Work out again what reaches an oracle, after the spec has gained predicates.

reanalyse :-
    analyse,
    forall(( spec_predicate(M, Head),
             functor(Head, Name, Arity),
             predicate_traits(M:Name/Arity, Traits),
             has_trait(Traits, oracle),
             \+ predicate_property(M:Head, ssu)
           ),
           intercept(M:Head)),
    prepare_constraints.

% Native code must not run these clauses: it would miss the tail, or table an assumption.
intercept(M:Head) :-
    (   predicate_property(M:Head, tabled),
        catch(M:'$table_mode'(Head, Variant, _), _, fail),
        Variant \=@= Head
    ->  functor(Head, Name, Arity),
        once(( clause(M:Head, _, Ref), clause_where(Ref, Where) ; Where = none )),
        throw(error(orlog(moded_table(Name/Arity)), where(Where)))
    ;   wrap_predicate(M:Head, orlog, _, orlog_solve:reenter(M:Head))
    ).

move_tail(M:Name/Arity) :-
    functor(Head, Name, Arity),
    Seen = seen(false),
    findall(Ref,
            ( nth_clause(M:Head, _, Ref),
              (   arg(1, Seen, true)
              ->  true
              ;   \+ clause_property(Ref, fact),
                  clause(M:_, Body, Ref),
                  fallback_kind(Body, _),
                  nb_setarg(1, Seen, true)
              )
            ),
            Refs),
    dynamic(M:Name/Arity),
    maplist(move_clause(M), Refs).

move_clause(M, Ref) :-
    clause(M:Head, Body, Ref),
    clause_where(Ref, Where),
    flag(orlog_tail, Id, Id + 1),
    (   fallback_kind(Body, Kind)
    ->  arg(1, Kind, Positions)
    ;   Kind-Positions = rule-[]
    ),
    replaced(Positions, _, Head, Pattern),
    assertz(tail(Pattern, M, Id, Kind)),
    assertz(tail_clause(Id, Head, M:Body, Where)),
    erase(Ref).

fallback_kind('$oracle'(site(_, _, Kind, _), _, _, _), Kind) :-
    Kind \== inline.

%!  spec_sites(-Sites) is det.
%
%   Sites lists [Site, Text, Seen, Options, Constrained] for each oracle, encoded.

spec_sites(Sites) :-
    findall([Wire, Constrained],
            ( site(_, _, Oracle),
              Oracle = '$oracle'(Site, _, Options, Seen-_),
              (   \+ \+ ( oracle_claim(Oracle, Text, Claim), constrained_claim(Claim, Text) )
              ->  Constrained = 1
              ;   Constrained = 0
              ),
              arg(2, Oracle, Written),
              findall(Name, member(Name=_, Seen), Names),
              term_wire([Site, Written, Names, Options], Wire)
            ),
            Sites).

% consult/1 prints an error and carries on, so errors are caught as they are printed.
user:message_hook(Message, Kind, _) :-
    loading,
    (   Kind == error
    ->  note_problem(Message)
    ;   Kind == warning,
        (   ( Message = goal_failed(Goal, _) ; Message = init_goal(failed, Goal, _) )
        ->  note_problem(error(orlog(directive_failed(Goal)), _))
        ;   Message = error(_, _)
        ->  note_problem(Message)
        ;   true
        )
    ).

note_problem(Message) :-
    (   ( Message = initialization_error(_, Error, _) ; Message = init_goal(goal_raised(Error), _, _) )
    ->  true
    ;   Error = Message
    ),
    error_report(Error, [Kind, Text, File0, Line0, Column, Culprit]),
    (   Line0 == 0,
        source_location(File, Line)
    ->  true
    ;   File-Line = File0-Line0
    ),
    assertz(problem([Kind, Text, File, Line, Column, Culprit])).
