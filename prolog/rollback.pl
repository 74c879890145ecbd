:- module(orlog_rollback, [restartable/1, rewind/0, restore_globals/1, lasting/2, redo_changes/1]).

/** <module> Undoing a query's changes, so that it can start again

An action does not run a second time, so what it changed is kept in the recorded
database, which no transaction touches, and is made again when its result is reused.
*/

:- use_module(carry).
:- use_module(reach).

:- meta_predicate restartable(0), lasting(+, 0).
:- dynamic in_effect/1.

%!  restartable(:Goal) is semidet.
%
%   Like once/1. An exception puts back the facts, and drops what was tabled from them.

restartable(Goal) :-
    catch(transaction(Goal), Ball, ( abolish_all_tables, throw(Ball) )).

%!  rewind is det.
%
%   Put back the global variables too, because the query is about to start again.

rewind :-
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
        transaction(( catch(Goal, Ball, true), findall(Change, change(Before, Change), Changes) )),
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

change(_, Change) :-
    transaction_updates(Updates),
    member(Update, Updates),
    arg(1, Update, Ref),
    '$clause'(M:Head, Body, Ref, _),    % unlike clause/3, it also reads an erased clause
    users_module(M),
    Clause = M:(Head :- Body),
    once(member(Update-Change, [ erased(_)-ignore(retract(Clause)), asserta(_)-asserta(Clause),
                                 _-assertz(Clause) ])).
change(Before, Global) :-
    changed_global(Before, Global).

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
