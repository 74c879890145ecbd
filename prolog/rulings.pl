:- module(orlog_rulings,
          [ has_rulings/1, solve_ruled/5, site_ruling/3, ruled_answer/5, denial/2,
            heeding_denials/3
          ]).

/** <module> What a person has confirmed or denied

A ruling on a goal comes before the predicate's clauses. A ruling on an oracle's
claim stands in for its vote. A denial ends the confirmations that it covers, so one
that still stands came later, and is an exception to it.

A claim leaves unbound the arguments that the model does not see. A ruling that binds
them is about that goal alone, and not about every call that asks the same question.
*/

:- use_module(constraints).
:- use_module(fallback).
:- use_module(oracle).
:- use_module(options).
:- use_module(solve).
:- use_module(store).
:- use_module(support).

:- meta_predicate solve_ruled(+, 4, +, +, -).

%!  has_rulings(+Goal) is semidet.
%
%   Some ruling unifies with the qualified Goal, or confirms another value for it.

has_rulings(M:Goal) :-
    \+ \+ ruling(_, _, _),
    \+ \+ ( general_goal(M, Goal, General), ruling(General, _, _) ).

%!  solve_ruled(+Goal, :Resolve, +Context, +S0, -S) is nondet.
%
%   The confirmed instances of Goal, then those by Resolve that have no ruling.

solve_ruled(M:Goal, Resolve, Context, S0, S) :-
    (   ground(Goal),
        ruling(Goal, true, Id)
    ->  confirmed(Id, Context, S0, S)
    ;   confirmed_value(M:Goal, Outputs-Values, Id)
    ->  confirmed(Id, Context, S0, S),
        unify_outputs(Outputs, Values)
    ;   ruling(Goal, true, Id),
        confirmed(Id, Context, S0, S)
    ;   denial(Goal, Id)
    ->  event(ruling, Id, _),
        fail
    ;   call(Resolve, M:Goal, Context, S0, S),
        \+ covering(Goal, true, _),
        \+ ( ( confirmed_value(M:Goal, _, Id) ; denial(Goal, Id) ), event(ruling, Id, _) )
    ).

% The ruling Id gives Values for Goal's typed Outputs, in place of whatever its clauses would.
confirmed_value(Goal, Outputs-Values, Id) :-
    sole_value(Goal, General),
    term_variables(General, Values),
    forall(member(Value, Values), free_of_var(Value, Goal)),     % so its inputs are ground
    copy_term_nat(Values-General, Outputs-Copy),
    Goal = _:Copy,
    ruling(General, true, Id).

confirmed(Id, Context, S0, S) :-
    event(ruling, Id, Event),
    add_event(Event, S0, S1),
    proof_step(event(Event, []), Context, S1, S).

%!  denial(@Claim, -Id) is semidet.
%
%   The ruling Id denies every instance of Claim that is not confirmed.

denial(Claim, Id) :-
    once(covering(Claim, false, Id)),
    \+ covering(Claim, true, _).

covering(Claim, Truth, Id) :-
    copy_term_nat(Claim, Copy),
    ruling(Copy, Truth, Id),
    ruling(Ruled, Truth, Id),
    subsumes_term(Ruled, Claim).

%!  site_ruling(+Question, +Outputs-Values, -Ruling) is semidet.
%
%   Ruling is for ruled_answer/5, if a person has settled Question.

site_ruling(Question, Outputs-Values, Ruling) :-
    \+ \+ ruling(_, _, _),
    question_claim(Question, Claim),
    unseen(Claim, Values, Unseen),
    (   findall(Id, ( Values = Outputs, denial(Claim, Id) ), [Id])
    ->  Ruling = denied(Id, Claim-Unseen)
    ;   \+ \+ confirmation(Claim-Unseen, _),
        % One confirmed value does not rule out others where several may be right.
        (   arg(7, Question, Options),
            (   memberchk(many(_), Options)
            ;   arg(5, Question, [_|_]),
                ground(Outputs)
            )
        ->  \+ \+ ( Values = Outputs, ground(Outputs), confirmation(Claim-Unseen, _) )
        ;   true
        )
    ->  Ruling = confirmed(Claim-Unseen)
    ).

unseen(Claim, Values, Unseen) :-
    term_variables(Values, Seen),
    term_variables(Seen-Claim, All),
    append(Seen, Unseen, All).

confirmation(Claim-Unseen, Id) :-
    ruling(Claim, true, Id),
    maplist(var, Unseen).

%!  ruled_answer(+Ruling, +Question, +Context, +S0, -S) is nondet.
%
%   The answers that Ruling gives to Question.

ruled_answer(denied(Denial, Claim), _, Context, S0, S) :-
    event(ruling, Denial, _),
    confirmation(Claim, Id),
    confirmed(Id, Context, S0, S).
ruled_answer(confirmed(Claim-Unseen), Question, Context, S0, S) :-
    (   arg(4, Question, Typed),
        ( memberchk(typed(_, _, _, any), Typed) ; arg(5, Question, [_|_]) )
    ->  ( true ; nothing_else(Claim, Context) )
    ;   true
    ),
    confirmation(Claim-Unseen, Id),
    confirmed(Id, Context, S0, S).

%!  heeding_denials(+Goal, +Oracle0, -Oracle) is det.
%
%   Oracle is Goal's qualified fallback Oracle0. Where the model does not see all of Goal,
%   it has a check that rejects the values denied for Goal, so that another is asked for.
%   A constraint sees one answer to a question, so there a denial counts for every goal.

heeding_denials(Goal, M:Oracle0, M:Oracle) :-
    (   \+ \+ ruling(_, false, _),
        oracle_question(Oracle0, Question),
        question_claim(Question, Claim),
        arg(4, Question, Typed),
        maplist(arg(3), Typed, [Value|Values]),
        unseen(Claim, [Value|Values], [Unseen|More]),
        arg(2, Question, Text),
        (   constrained_claim(Claim, Text)
        ->  true
        ;   general_goal(M, Goal, Claim),
            ground([Unseen|More])
        ),
        findall(Claim, ruling(Claim, false, _), Denied),
        include(ground, Denied, [First|Others])
    ->  Oracle0 = '$oracle'(Site, Text, Options, Names),
        Check = ( \+ memberchk(Claim, [First|Others]) -> true ; reject('A person has denied that answer.') ),
        Oracle = '$oracle'(Site, Text, [check(Check)|Options], Names)
    ;   Oracle = Oracle0
    ).
