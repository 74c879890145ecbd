:- module(orlog_support,
          [ begin_run/1, run_mode/1, reports/0, last_event/1, note_event/1, note_unknown/1,
            last_unknown/1, unknowns/1, unknown_since/1, absorb_unknowns/1, note_ambient/1,
            no_support/1, add_event/3, add_since/3, add_events/3, support_events/2, path_events/2,
            add_step/3, support_steps/3, add_support/4, seal_steps/3
          ]).

/** <module> What a branch rests on

Each use of an oracle, a ruling or an action is an *event*, numbered from 1 by
Python, which knows its grade. A branch carries s(Events, Count, Steps): the
events that it rests on as a list of Low-High intervals, and the first of the
Count steps of its proof, newest first. A long chain is one interval.

A negation, a condition or a collection rests on every event that happened
while it ran, on any branch. So all that must survive backtracking is the
number of the last event, and how many undecided questions still matter.
*/

:- use_module(link).

%!  begin_run(+Mode) is det.
%
%   Count afresh until backtracking. Mode is `real`, `scout` (looking for
%   questions), `replay` (from the ledger) or `known` (inside a constraint).
%   Only a real run has side effects.

begin_run(Mode) :-
    duplicate_term(run(Mode, 0, 0, none, 0), Run),
    b_setval(orlog_run, Run).

%!  run_mode(?Mode) is semidet.
%!  last_event(-Event) is det.
%!  unknowns(-Count) is det.
%!  last_unknown(-Event) is det.
%
%   The state of the innermost run.

run_mode(Mode) :- nb_current(orlog_run, run(Mode, _, _, _, _)).
last_event(Event) :- b_getval(orlog_run, Run), arg(2, Run, Event).
unknowns(Count) :- b_getval(orlog_run, Run), arg(3, Run, Count).
last_unknown(Event) :- b_getval(orlog_run, Run), arg(5, Run, Event).

%!  reports is semidet.
%
%   True in a run whose events and open questions Python keeps.

reports :-
    run_mode(Mode),
    ( Mode == real -> true ; Mode == replay ).

%!  note_event(+Event) is det.
%
%   Event has just happened.

note_event(Event) :-
    b_getval(orlog_run, Run),
    nb_setarg(2, Run, Event).

%!  note_unknown(+Event) is det.
%
%   A branch is being abandoned, because Event left something undecided.

note_unknown(Event) :-
    b_getval(orlog_run, Run),
    arg(3, Run, Count0),
    Count is Count0 + 1,
    nb_setarg(3, Run, Count),
    nb_setarg(5, Run, Event),
    (   reports
    ->  notify([unknown, Event])
    ;   true
    ).

%!  unknown_since(+Count0) is semidet.
%
%   True if a branch was abandoned since unknowns/1 gave Count0.

unknown_since(Count0) :-
    unknowns(Count),
    Count > Count0.

%!  absorb_unknowns(+Count0) is det.
%
%   The questions left open since unknowns/1 gave Count0 no longer matter.

absorb_unknowns(Count0) :-
    b_getval(orlog_run, Run),
    (   arg(3, Run, Count0)
    ->  true
    ;   nb_setarg(3, Run, Count0),
        (   reports
        ->  notify([absorb, Count0])
        ;   true
        )
    ).

%!  note_ambient(+Event0) is det.
%
%   There is no telling which branches rest on the events after Event0, because they
%   decide a side effect or native code has seen them. From now on, all do.

note_ambient(Event0) :-
    b_getval(orlog_run, Run),
    arg(4, Run, Earlier),
    (   ( Earlier == none ; Event0 < Earlier )
    ->  nb_setarg(4, Run, Event0)
    ;   true
    ).

%!  no_support(-Support) is det.
%
%   Support rests on nothing.

no_support(s([], 0, [])).

%!  add_event(+Event, +S0, -S) is det.
%!  add_since(+Event0, +S0, -S) is det.
%!  add_events(+Intervals, +S0, -S) is det.
%
%   S also rests on Event, on every event after Event0, or on Intervals.

add_event(Event, s(Events0, Count, Steps), s(Events, Count, Steps)) :-
    add_interval(Event-Event, Events0, Events).

add_since(Event0, S0, S) :-
    last_event(Last),
    (   Last > Event0
    ->  First is Event0 + 1,
        add_events([First-Last], S0, S)
    ;   S = S0
    ).

add_events(Intervals, s(Events0, Count, Steps), s(Events, Count, Steps)) :-
    foldl(add_interval, Intervals, Events0, Events).

add_interval(Low-High, Events0, Events) :-
    (   Events0 = [Low0-High0|Older],
        Low =< High0 + 1,
        Low0 =< High + 1
    ->  Low1 is min(Low, Low0),
        High1 is max(High, High0),
        add_interval(Low1-High1, Older, Events)
    ;   Events = [Low-High|Events0]
    ).

%!  support_events(+Support, -Intervals) is det.
%!  path_events(+Support, -Intervals) is det.
%
%   Intervals is a sorted list of Low-High, which may overlap: all that the branch rests
%   on, or only what lies on its own path.

support_events(S0, Intervals) :-
    b_getval(orlog_run, Run),
    arg(4, Run, Ambient),
    (   Ambient == none
    ->  S = S0
    ;   add_since(Ambient, S0, S)
    ),
    path_events(S, Intervals).

path_events(s(Events, _, _), Intervals) :-
    sort(Events, Intervals).

%!  add_step(+Step, +S0, -S) is det.
%
%   Step is next in the proof. See why.pl for its forms.

add_step(Step, S0, s(Events, Count, Steps)) :-
    S0 = s(Events, Count0, Steps0),
    Count is Count0 + 1,
    (   Count =< 1000
    ->  Steps = [Step|Steps0]
    ;   Steps = Steps0
    ).

%!  support_steps(+Support, -Count, -Steps) is det.
%
%   Steps are the first of the proof's Count steps, newest first.

support_steps(s(_, Count, Steps), Count, Steps).

%!  add_support(+Depth, +Part, +S0, -S) is det.
%
%   S also rests on Part, which was proved apart and belongs at Depth.

add_support(Depth, s(Intervals, Added, Steps), S0, s(Events, Count, Steps1)) :-
    add_events(Intervals, S0, S1),
    add_step(part(Depth, Steps), S1, s(Events, Count1, Steps1)),
    Count is Count1 + Added - 1.

%!  seal_steps(+Before, +S0, -S) is det.
%
%   S is S0, but why.pl will not run the goals of the steps since Before to expand them.

seal_steps(s(_, _, Older), s(Events, Count, Steps0), s(Events, Count, Steps)) :-
    sealed(Steps0, Older, Steps).

sealed(Steps0, Older, Steps) :-
    (   \+ same_term(Steps0, Older),
        Steps0 = [Step0|Rest0]
    ->  sealed_step(Step0, Step),
        Steps = [Step|Rest],
        sealed(Rest0, Older, Rest)
    ;   Steps = Steps0
    ).

sealed_step(part(Depth, Steps0), part(Depth, Steps)) :-
    maplist(sealed_step, Steps0, Steps).
sealed_step(Depth-Step0, Depth-Step) :-
    (   Step0 = native(Goal)
    ->  Step = sealed(Goal)
    ;   Step = Step0
    ).
