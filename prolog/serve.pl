:- module(orlog_serve, [start/0, response/2]).

/** <module> Requests from Python

Each is a list that starts with its name, and is answered by one clause of serve/3.
*/

:- use_module(carry).
:- use_module(constraints).
:- use_module(fallback).
:- use_module(goal).
:- use_module(guard).
:- use_module(load).
:- use_module(messages).
:- use_module(prelude, []).
:- use_module(query).
:- use_module(reach).
:- use_module(rollback).
:- use_module(scout).
:- use_module(store).
:- use_module(traits).
:- use_module(why).
:- use_module(wire).

:- multifile serve/3.

%!  start is det.
%
%   Make this process behave like a plain `swipl` that has the prelude.

start :-
    % A spec lives in `user`, and may redefine any library predicate there.
    forall(( current_module(M), sub_atom(M, 0, _, _, orlog_) ), set_module(M:base(system))),
    add_import_module(user, orlog_prelude, start),
    % janus loads these, and their expansions change what a lambda shares.
    forall(( clause(system:goal_expansion(_, _), _, Ref) ; clause(system:goal_expansion(_, _, _, _), _, Ref) ),
           (   clause_property(Ref, file(File)),
               file_base_name(File, Base),
               memberchk(Base, ['yall.pl', 'apply_macros.pl'])
           ->  erase(Ref)
           ;   true
           )),
    set_prolog_flag(encoding, utf8),
    set_stream(user_output, encoding(utf8)),
    set_scouting(false),
    on_signal(usr1, _, interrupted).

:- public interrupted/1.

interrupted(_) :-
    abort.

%!  response(+Request, -Response) is det.
%
%   Response is [served, Result] or [failed|Report]. See error_report/2.

response([Name|Arguments], Response) :-
    catch(( findall(Result, once(serve(Name, Arguments, Result)), [Result])
          ->  Response = [served, Result]
          ;   Response = [served, []]
          ),
          Error,
          ( error_report(Error, Report), Response = [failed|Report] )),
    flush_output(user_output).

serve(load, [File, Text], [Problems, Sites, Files]) :-
    load_spec(File, Text, Problems),
    spec_sites(Sites),
    findall(Other, loaded_by(File, [File], Other), Found),
    list_to_set(Found, Files).
serve(extend, [Name], []) :-
    module_property(orlog_serve, file(Own)),
    absolute_file_name(Name, File, [relative_to(Own), extensions([pl])]),
    use_module(File, []),
    module_property(Module, file(File)),
    set_module(Module:base(system)).
serve(query, [Text, Bindings, Limit, Manner, Scouting], Ending) :-
    set_scouting(Scouting),
    run_query(Text, Bindings, Limit, Manner, Ending).
serve(carry, [Grade, Basis], []) :-
    carry(Grade, Basis).
serve(keep, [], []) :-
    keep_changes.
serve(rewind, [], []) :-
    rewind.
serve(scout, [Text, Rows], []) :-
    scout_rows(Text, Rows).
serve(read, [Text, Bindings], [Wire, Keys, Kind]) :-
    read_goal(Text, Bindings, M:Goal, Names),
    (   Goal = '$oracle'(_, _, _, _)
    ->  term_string(Claim, Text),
        Kind = oracle
    ;   Claim = Goal,
        goal_kind(M:Goal, Kind)
    ),
    maplist(arg(1), Names, Keys),
    term_wire(Claim, Wire).
serve(acts, [Text], yes) :-
    read_goal(Text, [0], M:Goal, _),
    goal_traits(Goal, M, Traits),
    has_trait(Traits, effect).
serve(why, [Proof], Lines) :-
    proof_lines(Proof, Lines).
serve(why_plain, [Text, Bindings], Lines) :-
    read_goal(Text, Bindings, Goal, _),
    native_lines(Goal, Lines).
serve(why_not, [Text, Bindings], Lines) :-
    read_goal(Text, Bindings, Goal, _),
    failure_lines(Goal, Lines).
serve(predicates, [], Predicates) :-
    spec_module(M),
    findall([Name, Arity, Kind],
            ( spec_predicate(_, Head),
              functor(Head, Name, Arity),
              current_predicate(M:Name/Arity),
              goal_kind(M:Head, Kind)
            ),
            Found),
    sort(Found, Predicates).
serve(undefined, [], Undefined) :-
    findall([Name, Arity, Caller, CallerArity],
            ( orlog_reach:calls(_:Caller/CallerArity, M:Name/Arity), \+ current_predicate(M:Name/Arity) ),
            Undefined).
serve(examples, [], Examples) :-
    spec_module(M),
    findall([Text, Expected, File, Line],
            ( example(Goal, Expected, Names, File:Line),
              format(string(Text), '~W',
                     [Goal, [quoted(true), variable_names(Names), spacing(next_argument), module(M)]])
            ),
            Examples).
serve(solutions, [Wire, Limit], [SolutionsWire]) :-
    wire_term(Wire, Goal),
    spec_module(M),
    plain_solutions(M:Goal, Limit, Solutions),
    term_wire(Solutions, SolutionsWire).
serve(add_facts, [Name, Arity, Wire], []) :-
    spec_module(M),
    dynamic(M:Name/Arity),
    wire_term(Wire, Facts),
    consistently(forall(member(Fact, Facts), assertz(M:Fact))).
serve(register, [Name, Arity], []) :-
    spec_module(M),
    functor(Head, Name, Arity),
    dynamic(M:Name/Arity),
    retractall(M:Head),
    assertz(M:(Head :- orlog_builtins:python_goal(Head))),
    abolish_all_tables,
    reanalyse.
serve(know, [RulingsWire, Settled], []) :-
    retractall(ruling(_, _, _)),
    retractall(settled(_, _, _, _)),
    forall(member(Wire, RulingsWire), ( wire_term(Wire, Ruling), assertz(Ruling) )),
    forall(member(Wire, Settled), ( wire_term(Wire, Fact), assertz(Fact) )).
serve(general, [Wire], GeneralWire) :-
    wire_term(Wire, Goal),
    spec_module(M),
    once(( sole_value(M:Goal, General) ; General = Goal )),
    term_wire(General, GeneralWire).
serve(try_ruling, [Wire], []) :-
    wire_term(Wire, ruling(Claim, Truth, Id)),
    snapshot(consistently(( retractall(ruling(Claim, _, _)), assertz(ruling(Claim, Truth, Id)) ))).
serve(refuted, [Wire], [Text, Where]) :-
    wire_term(Wire, Answer),
    refuted(Answer, Body, Place),
    goal_text(Body, Text),
    term_wire(Place, Where).
serve(settle, [Id, Wire], [Ids, Text, Where]) :-
    wire_term(Wire, Answer),
    settle(Id, Answer, conflict(Ids, Body, Place)),
    goal_text(Body, Text),
    term_wire(Place, Where).
serve(recheck, [Wires], Statuses) :-
    maplist(rechecked, Wires, Statuses).
serve(undo, [Wire], done) :-
    wire_kept(Wire, Goal),
    orlog_support:begin_run(real),
    call(Goal).

% loaded_by(+File, +Seen, -Other): Other is a file of the spec's that File leads to.
loaded_by(File, Seen, Other) :-
    (   source_file_property(File, includes(Next, _))
    ;   source_file_property(Next, load_context(_, File:_, _)),
        \+ ( module_property(M, file(Next)), \+ users_module(M) )
    ),
    \+ memberchk(Next, Seen),
    ( Other = Next ; loaded_by(Next, [Next|Seen], Other) ).

goal_kind(M:Goal, Kind) :-
    goal_traits(Goal, M, Traits),
    (   has_trait(Traits, oracle)
    ->  Kind = oracle
    ;   plain(Traits)
    ->  Kind = plain
    ;   Kind = effect
    ).

:- meta_predicate consistently(0).

consistently(Change) :-
    transaction(( Change,
                  abolish_all_tables,
                  (   stated_violation(Body, Where)
                  ->  abolish_all_tables,
                      throw(error(orlog(violated(Body)), where(Where)))
                  ;   true
                  ) )).

rechecked(Wire, Status) :-
    wire_term(Wire, Fact),
    Found = found(unknown),
    ignore(dry_run(replay, ( recheck(Fact, Result), nb_setarg(1, Found, Result) ))),
    arg(1, Found, Status).
