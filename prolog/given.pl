:- module(orlog_given, [verify_given/4]).

/** <module> A `verify` oracle whose outputs the caller has given

Nothing is asked. The values face what a model's candidate would: their types, the
guards and the constraints.
*/

:- use_module(builtins).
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
    question_guard(M:Question, Guard, Where),
    forall(member(typed(_, _, Value, Type), Typed), fits(Where, Type, Value)),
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

fits(Where, Type, Value) :-
    (   ( var(Type) ; Type == any )
    ->  true
    ;   memberchk(Type, [integer, number, boolean, between(_, _), oneof(_)])
    ->  is_of_type(Type, Value)
    ;   memberchk(Type, [atom, string, text])
    ->  atomic(Value)       % Python's text is an atom, and a cell of digits a number
    ;   Type == date
    ->  Value = date(Year, Month, Day),
        maplist(integer, [Year, Month, Day]),
        date_time_stamp(date(Year, Month, Day, 0, 0, 0, 0, -, -), Stamp),
        stamp_date_time(Stamp, date(Year, Month, Day, _, _, _, _, _, _), 0)
    ;   Type = quote(Document)
    ->  Value = quote(Words, Start, End),
        maplist(is_of_type(nonneg), [Start, End]),
        atomic(Words),
        sub_string(Document, Start, Length, _, Words),
        End =:= Start + Length
    ;   Type = grammar(Grammar)
    ->  ( Where = Spec:_ -> true ; Spec = '' ),
        atomic(Value),
        python_goal('$in_grammar'(Spec, Grammar, Value))
    ;   Type = optional(Inner)
    ->  ( Value == none -> true ; fits(Where, Inner, Value) )
    ;   memberchk(Type, [list(Item), set(Item)])
    ->  ( Type = set(_) -> is_set(Value) ; is_list(Value) ),
        maplist(fits(Where, Item), Value)
    ;   Type =.. [Name|Types],
        Value =.. [Name|Values],
        maplist(fits(Where), Types, Values)
    ).
