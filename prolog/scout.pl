:- module(orlog_scout, [set_scouting/1, scout_scope/3, list_scope/4, speculate/0, scout/1,
                        scout_goal/1, dry_run/2]).

/** <module> Looking ahead for questions that can be asked together

When the real run meets a new question, the goals around it whose every branch
will be tried are run again from their start, with no side effects. There a new
question counts as undecided, and Python notes it. The scout changes timing,
never meaning: its answers are thrown away.
*/

:- use_module(context).
:- use_module(link).
:- use_module(reach).
:- use_module(solve).
:- use_module(support).

:- meta_predicate dry_run(+, 0).

%!  set_scouting(+Boolean) is det.
%
%   Whether to keep what the scout needs. It is of no use with one call at a time.

set_scouting(Boolean) :-
    nb_setval(orlog_scouting, Boolean).

%!  scout_scope(+Goal, +Context0, -Context) is det.
%
%   Context is for the inside of Goal, whose every answer will be sought.

scout_scope(Goal, Context0, Context) :-
    (   nb_getval(orlog_scouting, true),
        run_mode(real)
    ->  copy_term(Goal, Copy),
        add_scope(scope(Copy, 0, 0), Context0, Context)
    ;   Context = Context0
    ).

%!  list_scope(+Goal, +Where, +Context0, -Context) is semidet.
%
%   The same for maplist/N and partition/4, whose elements can be scouted one by
%   one if they share no variable. The call for the rest of a list is not a new scope.

list_scope(M:Goal, Where, Context0, Context) :-
    (   compound_name_arguments(Goal, Name, [Closure|Arguments]),
        lists(Name, Arguments, Lists),
        Lists = [List|_],
        nonvar(List),
        List = [_|Rest]
    ->  (   context_scopes(Context0, [Marker|_]),
            Marker = list(Expected),
            same_term(List, Expected)
        ->  setarg(1, Marker, Rest),
            Context = Context0
        ;   each_scope(orlog_scout:each(Name, M:Closure, Lists, Where), Context0, Context1),
            add_scope(list(Rest), Context1, Context)
        )
    ;   Context = Context0
    ).

each_scope(Each, Context0, Context) :-
    (   run_mode(scout)
    ->  unknowns(Unknowns),
        \+ call(Each),
        ( unknown_since(Unknowns) -> undecided(Context0) ; Context = Context0 )
    ;   scout_scope(Each, Context0, Context)
    ).

lists(maplist, Lists, Lists).
lists(partition, [List, _, _], [List]).

:- public each/4.

each(Name, Closure, Lists, Where) :-
    Lists = [First|_],
    is_list(First),
    maplist(same_length(First), Lists),
    rows(Lists, Rows),
    independent(Closure, Rows),
    ( Name == maplist -> speculate ; true ),
    top_context(Top),
    no_support(S0),
    member(Row, Rows),
    extended(Closure, Row, Goal),
    solve_goal(once(Goal), Where, Top, S0, _),
    fail.

rows(Lists, Rows) :-
    (   maplist(list_head_tail, Lists, Row, Tails)
    ->  Rows = [Row|Rows1],
        rows(Tails, Rows1)
    ;   Rows = []
    ).

list_head_tail([Head|Tail], Head, Tail).

independent(Qualified, Rows) :-
    strip_module(Qualified, _, Closure),
    (   Closure = (Left>>_)
    ->  ( Left = Free/_ -> ground(Free) ; true )
    ;   ground(Closure)
    ),
    maplist(term_variables, Rows, Sets),
    append(Sets, Variables),
    term_variables(Variables, Distinct),
    same_length(Variables, Distinct).

%!  speculate is det.
%
%   The questions that the scout meets from here on may never be needed.

speculate :-
    (   run_mode(scout)
    ->  notify([speculate])
    ;   true
    ).

%!  scout(+Context) is det.
%
%   Scout the scopes around Context, outermost first, until one finds something.
%   One that finds nothing waits twice as long each time, so a chain stays linear.

scout(Context) :-
    context_scopes(Context, Scopes),
    reverse(Scopes, Outermost),
    ignore(( member(Scope, Outermost), fruitful(Scope) )).

fruitful(Scope) :-
    Scope = scope(Goal, Wait, Waited0),
    (   Waited0 < Wait
    ->  Waited is Waited0 + 1,
        nb_setarg(3, Scope, Waited),
        fail
    ;   scout_goal(Goal),
        request([scouted], [Found]),
        nb_setarg(3, Scope, 0),
        (   Found > 0
        ->  nb_setarg(2, Scope, 0)
        ;   Longer is 2 * Wait + 1,
            nb_setarg(2, Scope, Longer),
            fail
        )
    ).

%!  scout_goal(+Goal) is det.
%
%   Show Python the questions that the qualified Goal leads to. Errors are left
%   for the real run to raise.

scout_goal(Goal) :-
    ignore(catch(dry_run(scout, scout_all(Goal)), error(_, _), true)).

scout_all(Goal) :-
    (   Goal = orlog_scout:_
    ->  call(Goal)
    ;   top_context(Top),
        no_support(S0),
        solve_goal(Goal, none, Top, S0, _),
        fail
    ).

%!  dry_run(+Mode, :Goal) is semidet.
%
%   Like \+ \+ Goal, in a run of its own that discards output. Fails at any other side effect.

dry_run(Mode, Goal) :-
    current_output(Output),
    setup_call_cleanup(
        ( open_null_stream(Null), set_output(Null) ),
        catch(\+ \+ ( begin_run(Mode), Goal ), '$orlog'(stop), fail),
        ( set_output(Output), close(Null) )).
