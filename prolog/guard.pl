:- module(orlog_guard, [question_guard/3, try_candidate/5, reject_because/1, recheck/2]).

/** <module> Running `verify` and `check` goals on a candidate */

:- use_module(context).
:- use_module(messages).
:- use_module(options).
:- use_module(solve).
:- use_module(store).
:- use_module(support).
:- use_module(wire).

%!  question_guard(+Question, -Guard, -Where) is det.
%
%   Guard is the qualified conjunction of the checks and then the verifiers of Question.

question_guard(M:question(site(Where, _, _, _), _, _, _, Verifiers, Checks, _), M:Guard, Where) :-
    append(Checks, Verifiers, Guards),
    comma_list(Guard, Guards).

%!  try_candidate(+Question, +Outputs-Values, +Candidate, +Context, -Verdict) is det.
%
%   Verdict is [accept, Certificate], [reject, Reason], or [open] if a guard is
%   undecided. A fallback needs no certificate: its claim leads back to its guard.

try_candidate(M:Question, Outputs-Values, Candidate, Context, Verdict) :-
    question_guard(M:Question, M:Guard, Where),
    Question = question(site(_, _, Kind, _), _, _, _, Verifiers, Checks, _),
    (   Verifiers == [],
        ground(Checks)
    ->  true
    ;   term_variables(Guard, Guarded),
        maplist(share(Guarded), Outputs, Values)
    ),
    unknowns(Unknowns),
    nb_setval(orlog_reason, []),
    (   Values = Candidate,
        enter_scope(none, Context, Inner),
        no_support(S0),
        catch(solve_goal(M:once(Guard), Where, Inner, S0, _), error(Error, Culprit), refused(Error, Culprit))
    ->  (   Kind == inline,
            Verifiers \== []
        ->  term_wire(M:Guard, Certificate)
        ;   Certificate = [0]
        ),
        Verdict = [accept, Certificate]
    ;   unknown_since(Unknowns)
    ->  Verdict = [open]
    ;   nb_getval(orlog_reason, Reason),
        reason_text(Reason, Text),
        Verdict = [reject, Text]
    ).

% A guard that an earlier goal computed speaks of the clause's own variable.
share(Guarded, Output, Value) :-
    (   member(Variable, Guarded),
        Variable == Output
    ->  ignore(Output = Value)
    ;   true
    ).

% A candidate of the wrong kind, such as a zero divisor, is the model's fault and not the spec's.
refused(Error, Culprit) :-
    (   functor(Error, Name, _),
        memberchk(Name, [type_error, domain_error, evaluation_error, syntax_error])
    ->  error_text(error(Error, _), Text),
        reject_because(Text)
    ;   throw(error(Error, Culprit))
    ).

reason_text([], '').
reason_text([Reason], Text) :-
    (   atomic(Reason)
    ->  Text = Reason
    ;   format(string(Text), '~W', [Reason, [max_depth(30), spacing(next_argument), numbervars(true)]])
    ).

%!  reject_because(+Reason) is failure.
%
%   reject/1: fail, and hand Reason to the next attempt.

reject_because(Reason) :-
    nb_setval(orlog_reason, [Reason]),
    fail.

%!  recheck(+Fact, -Status) is det.
%
%   Run the guard behind a verified fact again. Fact is guard(Goal), or claim(Head,
%   Text) for a fallback. Status is `true`, `false`, `unknown`, or `gone` if the spec
%   no longer has that oracle.

recheck(Fact, Status) :-
    (   fact_guard(Fact, Guard)
    ->  top_context(Top),
        no_support(S0),
        unknowns(Unknowns),
        (   catch(solve_goal(Guard, none, Top, S0, _), error(_, _), fail)
        ->  Status = true
        ;   unknown_since(Unknowns)
        ->  Status = unknown
        ;   Status = false
        )
    ;   Status = gone
    ).

fact_guard(guard(Guard), Guard).
fact_guard(claim(Head, Text), Guard) :-
    tail_clause(_, Head, M:Oracle, _),
    Oracle = '$oracle'(_, Text, _, _),
    oracle_question(Oracle, Question),
    Question = question(_, _, _, Typed, [_|_], _, _),
    maplist(as_given, Typed),
    question_guard(M:Question, Guard, _).

as_given(typed(_, Value, Value, _)).
