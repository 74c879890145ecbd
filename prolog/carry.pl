:- module(orlog_carry,
          [ watch_changes/2, globals_before/1, carry/2, carried_support/4, global/1,
            changed_global/2
          ]).

/** <module> What one query leaves to the next

Facts and global variables outlive the query that changed them, and its events do
not. So each keeps the weakest grade of the queries that changed it, or that other
answers could have led to change it. A query that can read it starts with an event
of that grade.

A *state* is Name/Arity for the facts of a predicate, global(Key), or `records`.
*/

:- use_module(link).
:- use_module(oracle).
:- use_module(reach).
:- use_module(solve).
:- use_module(store).
:- use_module(support).
:- use_module(traits).

:- dynamic carried/3.   % State, Grade, Basis

%!  watch_changes(+Goal, +Traits) is det.
%
%   Note how things stand before the query Goal, and tell Python if it may need carry/2.

watch_changes(Goal, Traits) :-
    (   changes_state(Traits),
        ( interpreted(Traits) ; carried(_, _, _) )
    ->  aggregate_all(max(Generation), module_generation(_, Generation), Latest),
        findall(Global, global(Global), Globals),
        findall(State, ( goal_uses(Goal, writes(State)), ground(State) ), Written),
        nb_setval(orlog_before, before(Latest, Globals, Written)),
        notify([watching])
    ;   true
    ).

%!  globals_before(-Globals) is semidet.
%
%   Globals are as watch_changes/2 last found them.

globals_before(Globals) :-
    nb_current(orlog_before, before(_, Globals, _)).

module_generation(M, Generation) :-
    module_property(M, class(user)),
    users_module(M),
    module_property(M, last_modified_generation(Generation)).

%!  global(-Goal) is nondet.
%
%   Goal would give a global variable or a flag of the spec its present value.

global(Goal) :-
    (   nb_current(Key, Value),
        \+ sub_atom(Key, 0, _, _, $),
        Goal = nb_setval(Key, Value)
    ;   current_flag(Key),
        get_flag(Key, Value),
        Goal = set_flag(Key, Value)
    ),
    \+ ( atom(Key), sub_atom(Key, 0, _, _, orlog_) ).

%!  changed_global(+Globals, -Goal) is nondet.
%
%   Goal, from global/1, is not in the earlier list Globals.

changed_global(Globals, Goal) :-
    global(Goal),
    \+ ( member(Earlier, Globals), Earlier =@= Goal ).

%!  carry(+Grade, +Basis) is det.
%
%   What has changed since watch_changes/2 is no stronger than Grade, because of Basis.

carry(Grade, Basis) :-
    nb_getval(orlog_before, Before),
    forall(( changed(Before, State), \+ ( carried(State, Earlier, _), Earlier =< Grade ) ),
           ( retractall(carried(State, _, _)), assertz(carried(State, Grade, Basis)) )).

changed(before(_, _, Written), State) :-
    member(State, Written).
changed(before(Before, _, _), Name/Arity) :-
    module_generation(M, Latest),
    Latest > Before,
    spec_predicate(M, Head),
    predicate_property(M:Head, last_modified_generation(Generation)),
    Generation > Before,
    functor(Head, Name, Arity).
changed(before(_, Globals, _), global(Key)) :-
    changed_global(Globals, Now),
    arg(1, Now, Key).

%!  carried_support(+Goal, +Traits, +Context, -Support) is semidet.
%
%   Support is what the qualified Goal rests on before it starts. Fails, as
%   undecided, if that is too weak for the query.

carried_support(Goal, Traits, Context, Support) :-
    no_support(S0),
    (   carried(_, _, _)
    ->  findall(State, reads(Goal, Traits, State), Read),
        findall(carried(State, Grade, Basis),
                ( carried(State, Grade, Basis), memberchk(State, Read) ),
                Carried),
        foldl(rest_on(Context), Carried, S0, Support)
    ;   Support = S0
    ).

% An unbound State stands for any. Constraints and the `rules` solver read on an oracle's behalf.
reads(Goal, Traits, State) :-
    (   has_trait(Traits, open)
    ;   goal_uses(Goal, reads(State))
    ;   has_trait(Traits, oracle),
        (   constraint(Body, _),
            goal_uses(Body, reads(State))
        ;   site(_, _, '$oracle'(_, _, Options, _)),
            sub_term(Option, Options),
            Option == solver(rules)
        )
    ).

rest_on(Context, Carried, S0, S) :-
    event(carried, Carried, Event),
    (   Event < 0
    ->  Open is -Event,
        unknown(Open, Context)
    ;   add_event(Event, S0, S1),
        proof_step(event(Event, []), Context, S1, S)
    ).
