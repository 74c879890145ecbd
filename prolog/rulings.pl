:- module(orlog_rulings, [has_rulings/1, solve_ruled/5, site_ruling/3, ruled_answer/5, denial/2]).

/** <module> What a person has confirmed or denied

A ruling on a goal comes before the predicate's clauses. A ruling on an oracle's
claim stands in for its vote. A denial ends the confirmations that it covers, so one
that still stands came later, and is an exception to it.
*/

:- use_module(oracle).
:- use_module(options).
:- use_module(solve).
:- use_module(store).
:- use_module(support).

:- meta_predicate solve_ruled(+, 4, +, +, -).

%!  has_rulings(+Goal) is semidet.
%
%   Some ruling unifies with the qualified Goal.

has_rulings(_:Goal) :-
    \+ \+ ruling(Goal, _, _).

%!  solve_ruled(+Goal, :Resolve, +Context, +S0, -S) is nondet.
%
%   The confirmed instances of Goal, then those by Resolve that have no ruling.

solve_ruled(M:Goal, Resolve, Context, S0, S) :-
    (   ground(Goal),
        ruling(Goal, true, Id)
    ->  confirmed(Id, Context, S0, S)
    ;   ruling(Goal, true, Id),
        confirmed(Id, Context, S0, S)
    ;   denial(Goal, Id)
    ->  event(ruling, Id, _),
        fail
    ;   call(Resolve, M:Goal, Context, S0, S),
        \+ ( ground(Goal), ruling(Goal, true, _) ),
        \+ ( denial(Goal, Id), event(ruling, Id, _) )
    ).

confirmed(Id, Context, S0, S) :-
    event(ruling, Id, Event),
    add_event(Event, S0, S1),
    proof_step(event(Event, []), Context, S1, S).

%!  denial(@Claim, -Id) is semidet.
%
%   The ruling Id denies every instance of Claim that is not confirmed.

denial(Claim, Id) :-
    copy_term_nat(Claim, Copy),
    ruling(Copy, false, Id),
    ruling(Denied, false, Id),
    subsumes_term(Denied, Claim),
    !,
    \+ ( ground(Claim), ruling(Claim, true, _) ).

%!  site_ruling(+Question, +Outputs-Values, -Ruling) is semidet.
%
%   Ruling is denied(Id, Claim) or confirmed(Claim), if a person has settled Question.

site_ruling(Question, Outputs-Values, Ruling) :-
    \+ \+ ruling(_, _, _),
    question_claim(Question, Claim),
    (   findall(Id, ( Values = Outputs, denial(Claim, Id) ), [Id])
    ->  Ruling = denied(Id, Claim)
    ;   \+ \+ ruling(Claim, true, _),
        % One confirmed value does not rule out others where several may be right.
        (   arg(7, Question, Options),
            (   memberchk(many(_), Options)
            ;   arg(5, Question, [_|_]),
                ground(Outputs)
            )
        ->  \+ \+ ( Values = Outputs, ground(Outputs), ruling(Claim, true, _) )
        ;   true
        )
    ->  Ruling = confirmed(Claim)
    ).

%!  ruled_answer(+Ruling, +Question, +Context, +S0, -S) is nondet.
%
%   The answers that Ruling gives to Question.

ruled_answer(denied(Denial, Claim), _, Context, S0, S) :-
    event(ruling, Denial, _),
    ruling(Claim, true, Id),
    confirmed(Id, Context, S0, S).
ruled_answer(confirmed(Claim), Question, Context, S0, S) :-
    (   arg(4, Question, Typed),
        ( memberchk(typed(_, _, _, any), Typed) ; arg(5, Question, [_|_]) )
    ->  ( true ; nothing_else(Claim, Context) )
    ;   true
    ),
    ruling(Claim, true, Id),
    confirmed(Id, Context, S0, S).
