:- module(orlog_context,
          [ top_context/1, context_depth/2, context_bail/2, context_table/2, context_scopes/2,
            enter_clause/3, leave_clause/2, enter_call/2, enter_scope/3, enter_table/3, add_scope/3,
            own_bail/3, guarded/3, cut/1, after_cuts/3, undecided/1, effect/1, stop_run/0
          ]).

/** <module> Where a goal stands, and what "unknown" does there

An undecided goal fails, and is counted. That alone is sound only where the
branches left to try are tried however the question falls. Elsewhere it must
take them with it, and the context's *bail* says how far:

  | none        | nothing more                                     |
  | cut(Choice) | every branch since Choice                        |
  | throw(Ball) | the same, through a library predicate            |
  | stop        | the rest of the query: a side effect hangs on it |

A context is c(Bail, Frame, Depth, Table, Scopes). Frame is frame(Choice,
Since): where a cut goes, and the event after which oracles stood before one.
Table is the component being tabled. Scopes are the goals that may be scouted.
*/

:- use_module(support).
:- use_module(traits).

%!  top_context(-Context) is det.
%
%   Context is for a goal whose every answer is wanted.

top_context(c(none, none, 0, none, [])).

%!  context_bail(+Context, -Bail) is det.
%!  context_depth(+Context, -Depth) is det.
%!  context_table(+Context, -Table) is det.
%!  context_scopes(+Context, -Scopes) is det.
%
%   The parts of a context.

context_bail(c(Bail, _, _, _, _), Bail).
context_depth(c(_, _, Depth, _, _), Depth).
context_table(c(_, _, _, Table, _), Table).
context_scopes(c(_, _, _, _, Scopes), Scopes).

%!  enter_clause(+Choice, +Context0, -Context) is det.
%!  enter_call(+Context0, -Context) is det.
%
%   Context is for the clauses of a predicate, whose cuts go to Choice, or for a
%   goal that is opaque to cut.

enter_clause(Choice, c(Bail, _, Depth0, Table, Scopes),
             c(Bail, frame(Choice, _), Depth, Table, Scopes)) :-
    Depth is Depth0 + 1.

enter_call(c(Bail, _, Depth, Table, Scopes), c(Bail, frame(Choice, _), Depth, Table, Scopes)) :-
    prolog_current_choice(Choice).

%!  leave_clause(+Context0, -Context) is det.
%
%   Context is for a step that stands in the proof in place of its clause.

leave_clause(c(Bail, Frame, Depth0, Table, Scopes), c(Bail, Frame, Depth, Table, Scopes)) :-
    Depth is Depth0 - 1.

%!  enter_scope(+Bail, +Context0, -Context) is det.
%
%   Context is for a goal whose failure is observed. Such a goal must not see a
%   table that is still growing.

enter_scope(Bail, c(_, _, Depth, _, Scopes), c(Bail, frame(Choice, _), Depth, none, Scopes)) :-
    prolog_current_choice(Choice).

%!  enter_table(+Table, +Context0, -Context) is det.
%
%   Context is for a clause of the component that Table is completing.

enter_table(Table, c(_, Frame, _, _, Scopes), c(none, Frame, 0, Table, Scopes)).

%!  add_scope(+Scope, +Context0, -Context) is det.
%
%   Context stands inside Scope.

add_scope(Scope, c(Bail, Frame, Depth, Table, Scopes),
          c(Bail, Frame, Depth, Table, [Scope|Scopes])).

%!  own_bail(+Choice, +Context0, -Context) is det.
%
%   In Context, an undecided goal takes at least the branches since Choice.

own_bail(Choice, c(Bail0, Frame, Depth, Table, Scopes), c(Bail, Frame, Depth, Table, Scopes)) :-
    (   Bail0 == none
    ->  Bail = cut(Choice)
    ;   Bail = Bail0
    ).

%!  guarded(+After, +Context0, -Context) is det.
%
%   Context is for a goal that stands before After: after(Traits, Cut), where
%   Traits are those of all that hangs on the goal, and Cut says if a cut does.

guarded(after(Traits, Cut), Context0, Context) :-
    (   Cut == true
    ->  arg(2, Context0, Frame),
        Frame = frame(Choice, Since),
        (   var(Since)
        ->  last_event(Event),
            nb_setarg(2, Frame, Event)
        ;   true
        ),
        own_bail(Choice, Context0, Context1)
    ;   Context1 = Context0
    ),
    (   has_trait(Traits, effect)
    ->  last_event(Now),
        note_ambient(Now)
    ;   true
    ),
    (   matters(Traits)
    ->  Context1 = c(_, Frame1, Depth, Table, Scopes),
        Context = c(stop, Frame1, Depth, Table, Scopes)
    ;   Context = Context1
    ).

% Output is discarded outside a real run, so there it hangs on nothing.
matters(Traits) :-
    (   changes_state(Traits)
    ->  true
    ;   has_trait(Traits, output),
        run_mode(real)
    ).

%!  cut(+Context) is det.
%
%   Prolog's cut.

cut(c(_, frame(Choice, _), _, _, _)) :-
    prolog_cut_to(Choice).

%!  after_cuts(+Context, +S0, -S) is det.
%
%   A branch that a cut could have pruned rests on the oracles before that cut.

after_cuts(c(_, frame(_, Since), _, _, _), S0, S) :-
    (   var(Since)
    ->  S = S0
    ;   add_since(Since, S0, S)
    ).

%!  undecided(+Context) is failure.
%
%   Abandon a branch whose undecided question has been counted.

undecided(c(Bail, _, _, _, _)) :-
    bail(Bail).

bail(cut(Choice)) :-
    prolog_cut_to(Choice),
    fail.
bail(throw(Ball)) :-
    throw(Ball).
bail(stop) :-
    stop_run.

%!  effect(+Traits) is det.
%
%   Let a goal with Traits run, or else stop the run.

effect(Traits) :-
    (   \+ matters(Traits)
    ->  true
    ;   run_mode(real),
        unknowns(0)
    ->  ( has_trait(Traits, effect) -> note_ambient(0) ; true )
    ;   stop_run
    ).

%!  stop_run is det.
%
%   Throw the ball that ends a run. Earlier answers stand.

stop_run :-
    throw('$orlog'(stop)).
