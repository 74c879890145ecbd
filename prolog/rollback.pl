:- module(orlog_rollback,
          [restartable/1, rewind/0, keep_changes/0, restore_globals/1, lasting/2, redo_changes/1]).

/** <module> Undoing a query's changes, so that it can start again

An action does not run a second time, so what it changed is kept in the recorded
database, which no transaction touches, and is made again when its result is reused.
*/

:- use_module(carry).
:- use_module(link).
:- use_module(reach).

:- meta_predicate restartable(0), lasting(+, 0).
:- dynamic in_effect/1.

%!  restartable(:Goal) is semidet.
%
%   Like once/1. An exception puts back the facts, and drops what was tabled from them.
%   Only Python knows whether that was a restart, so it goes on to rewind/0 or keep_changes/0.

restartable(Goal) :-
    catch(transaction(catch(Goal, Ball, set_aside(Ball))), Ball, ( abolish_all_tables, throw(Ball) )).

set_aside(Ball) :-
    notify([keeping]),
    findall(Change, clause_change(Change), Changes),
    recordz(orlog_undone, Changes),
    throw(Ball).

%!  keep_changes is det.
%
%   Make again the changes that restartable/1 put back, because the query has ended.

keep_changes :-
    forall(( recorded(orlog_undone, Changes, Ref), erase(Ref) ), maplist(call, Changes)).

%!  rewind is det.
%
%   Put back the global variables too, because the query is about to start again.

rewind :-
    forall(recorded(orlog_undone, _, Ref), erase(Ref)),
    forall(globals_before(Globals), restore_globals(Globals)).

%!  restore_globals(+Globals) is det.
%
%   Go back to the list of Globals from global/1, and drop what was tabled since.

restore_globals(Globals) :-
    forall(global(Now), unset(Now)),
    maplist(call, Globals),
    abolish_all_tables.

unset(nb_setval(Key, _)) :- nb_delete(Key).
unset(set_flag(Key, _)) :- set_flag(Key, 0).

%!  lasting(+Key, :Goal) is det.
%
%   Run Goal, the body of the action Key, and keep its changes for redo_changes/1.

lasting(Key, Goal) :-
    (   current_transaction(_)
    ->  findall(Global, global(Global), Before),
        transaction(( catch(Goal, Ball, true),
                      findall(Change, ( clause_change(Change) ; changed_global(Before, Change) ), Changes)
                    )),
        variant_sha1(Key, Hash),
        forall(recorded(Hash, _, Ref), erase(Ref)),
        (   Changes == []
        ->  true
        ;   recordz(Hash, Changes),
            assertz(in_effect(Hash))
        ),
        ( var(Ball) -> true ; throw(Ball) )
    ;   call(Goal)
    ).

clause_change(Change) :-
    transaction_updates(Updates),
    member(Update, Updates),
    arg(1, Update, Ref),
    '$clause'(M:Head, Body, Ref, _),    % unlike clause/3, it also reads an erased clause
    once(( users_module(M) ; M == orlog_rollback )),
    Clause = M:(Head :- Body),
    once(member(Update-Change, [ erased(_)-erase_variant(Clause), asserta(_)-asserta(Clause),
                                 _-assertz(Clause) ])).

% retract/1 could take another clause, which merely unifies.
erase_variant(M:(Head :- Body)) :-
    ignore(( copy_term(Head, Pattern),
             clause(M:Pattern, _, Ref),
             clause(M:Found, FoundBody, Ref),
             Found-FoundBody =@= Head-Body,
             erase(Ref) )).

%!  redo_changes(+Key) is det.
%
%   Make the changes of the action Key again, if a restart has undone them.

redo_changes(Key) :-
    variant_sha1(Key, Hash),
    (   recorded(Hash, Changes),
        \+ in_effect(Hash)
    ->  maplist(call, Changes),
        assertz(in_effect(Hash))
    ;   true
    ).
