:- module(orlog_given, [verify_given/4]).

/** <module> A `verify` oracle whose outputs the caller has given

Nothing is asked. The values face what a model's candidate would: their types, the
guards and the constraints.
*/

:- use_module(constraints).
:- use_module(guard).
:- use_module(messages).
:- use_module(options).
:- use_module(oracle).
:- use_module(solve).
:- use_module(support).

%!  verify_given(+Question, +Context, +S0, -S) is semidet.
%
%   The qualified Question holds of its ground outputs.

verify_given(M:Question, Context, S0, S) :-
    Question = question(_, Text, _, Typed, _, _, _),
    forall(member(typed(_, _, Value, Type), Typed), fits(Type, Value)),
    question_guard(M:Question, Guard, Where),
    solve_goal(once(Guard), Where, Context, S0, S1),
    question_claim(Question, Claim),
    (   \+ run_mode(known),
        constrained_claim(Claim, Text)
    ->  consistent(Claim, Text, Context)
    ;   true
    ),
    event(verified, Claim, Event),
    add_event(Event, S1, S2),
    proof_step(event(Event, []), Context, S2, S).

consistent(Claim, Text, Context) :-
    Answer = answer(Text, [Claim-true]),
    \+ refuted(Answer, _, _),
    (   disputed(Answer, Body)
    ->  goal_text(Body, Breach),
        event(disputed, Claim-Breach, Event),
        unknown(Event, Context)
    ;   true
    ).

% Types of text take any value, which the guard then judges.
fits(Type, Value) :-
    (   var(Type)
    ->  true
    ;   memberchk(Type, [integer, number, boolean, between(_, _), oneof(_)])
    ->  is_of_type(Type, Value)
    ;   Type = optional(Inner)
    ->  ( Value == none -> true ; fits(Inner, Value) )
    ;   memberchk(Type, [list(Item), set(Item)])
    ->  is_list(Value),
        maplist(fits(Item), Value)
    ;   compound(Type),
        \+ memberchk(Type, [grammar(_), quote(_)])
    ->  Type =.. [Name|Types],
        Value =.. [Name|Values],
        maplist(fits, Types, Values)
    ;   true
    ).
