:- module(orlog_constraints,
          [ prepare_constraints/0, constrained/1, constrained_claim/2, known_answer/4,
            among_settled/1, use/2, stated_violation/2, refuted/3, disputed/2, settle/3
          ]).

/** <module> Constraints over stated and settled answers

A constraint runs in `known` mode, where an oracle gives what is settled and is
undecided about the rest. So a solution is a definite violation. Each constraint
is unfolded once into *seeds*, which bind its variables from the claim that has
just been settled, so that a check does not visit every other claim.
*/

:- use_module(context).
:- use_module(oracle).
:- use_module(options).
:- use_module(reach).
:- use_module(rulings).
:- use_module(scout).
:- use_module(solve).
:- use_module(store).
:- use_module(support).
:- use_module(traits).

:- dynamic
    seed/4,     % Claim, Text, Body, Where
    used/2.     % Event, Basis

%!  prepare_constraints is det.
%
%   Find the seeds of every constraint.

prepare_constraints :-
    retractall(seed(_, _, _, _)),
    forall(( constraint(M:Body, Where),
             positive_variables(Body, M, Key),
             findall(Key-Text-Claim, distinct(Key-Text-Claim, seed_claim(Body, M, Text, Claim)), Seeds),
             member(Key-Text-Claim, Seeds)
           ),
           assertz(seed(Claim, Text, M:Body, Where))).

% Binding these early cannot change what the body means.
positive_variables(Body, M, Variables) :-
    comma_list(Body, Goals),
    include(spec_goal(M), Goals, Positive),
    term_variables(Positive, Variables).

spec_goal(M, Goal) :-
    callable(Goal),
    callee(Goal, M, spec(_)).

% Where a conjunct calls an oracle directly, only the answer that it names can make it hold, so
% the outputs are bound too. Anywhere else, any answer may: the call could be under a negation.
seed_claim(Body, M, Text, Claim) :-
    comma_list(Body, Goals),
    member(Goal, Goals),
    (   sole_question(Goal, M, Question)
    ->  Question = question(_, Text, _, Typed, _, _, _),
        maplist(as_wanted, Typed),
        question_claim(Question, Claim)
    ;   leads_to(Goal, M, [], Text, Claim)
    ).

% Goal's predicate has facts, one fallback and nothing else.
sole_question(Goal, M, Question) :-
    callable(Goal),
    callee(Goal, M, spec(Home)),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    findall(Id, tail(Head, Home, Id, _), [Id]),
    \+ ( clause(Home:Head, Body), Body \== true ),
    tail_clause(Id, Goal, _:Oracle, _),
    catch(oracle_question(Oracle, Question), error(_, _), fail).

leads_to(Goal, M, Callers, Text, Claim) :-
    goal_traits(Goal, M, Traits),
    ( has_trait(Traits, oracle) -> true ; has_trait(Traits, open) ),
    (   nonvar(Goal),
        Goal = M1:Goal1,
        atom(M1)
    ->  leads_to(Goal1, M1, Callers, Text, Claim)
    ;   compound(Goal),
        compound_name_arguments(Goal, Name, Parts),
        memberchk(Name, [',', ;, ->, *->, \+, once])
    ->  member(Part, Parts),
        leads_to(Part, M, Callers, Text, Claim)
    ;   subsumes_term('$oracle'(_, _, _, _), Goal)
    ->  oracle_claim(Goal, Text, Claim)
    ;   callable(Goal),
        callee(Goal, M, spec(Home)),
        functor(Goal, Name, Arity),
        \+ memberchk(Name/Arity, Callers)
    ->  (   clause(Home:Goal, Body),
            Body \== true
        ;   tail_clause(_, Goal, Body, _)
        ),
        leads_to(Body, Home, [Name/Arity|Callers], Text, Claim)
    ;   findall(P, goal_item(Goal, M, calls(P)), Called),
        reaches(Called, Below),
        site(_, Home, Oracle),
        Oracle = '$oracle'(site(_, PI, _, _), _, _, _),
        once(( has_trait(Traits, open) ; memberchk(Home:PI, Called) ; memberchk(Home:PI, Below) )),
        oracle_claim(Oracle, Text, Claim)
    ).

%!  constrained(+Question) is semidet.
%!  constrained_claim(?Claim, ?Text) is semidet.
%
%   A constraint, or a denial of some value, bears on the answer.

constrained(Question) :-
    \+ \+ ( seed(_, _, _, _) ; ruling(_, false, _) ),
    question_claim(Question, Claim),
    arg(2, Question, Text),
    (   constrained_claim(Claim, Text)
    ->  true
    ;   \+ \+ ruling(Claim, false, _)
    ).

constrained_claim(Claim, Text) :-
    \+ \+ seed(Claim, Text, _, _).

%!  known_answer(+Question, +Context, +S0, -S) is nondet.
%
%   The settled answers to Question, whose inputs may be unbound. Unless that
%   very question is settled, there may be more, and the rest is undecided.

known_answer(Question, Context, S0, S) :-
    Question = question(_, Text, Inputs, Typed, Verifiers, _, Options),
    question_claim(Question, Claim),
    (   maplist(as_wanted, Typed),
        visible(Claim, Text, true, Id),
        \+ denial(Claim, _),
        use(Id, Event),
        add_event(Event, S0, S)
    ;   ground(Inputs),
        \+ memberchk(typed(_, _, _, any), Typed),
        Verifiers == [],
        \+ memberchk(many(_), Options),
        visible(Claim, Text, _, Id)
    ->  use(Id, _),
        fail
    ;   unknown(0, Context)
    ).

%!  among_settled(+Question) is semidet.
%
%   In a constraint, Question looks for settled answers, and is not one for its guard to judge.

among_settled(Question) :-
    Question = question(_, Text, Inputs, Typed, _, _, _),
    (   ground(Inputs)
    ->  question_claim(Question, Claim),
        \+ \+ ( maplist(as_wanted, Typed), visible(Claim, Text, true, _) )
    ;   true
    ).

% A join on an output then finds its claims by index. 2.5 and 5r2 are matched later.
as_wanted(typed(_, Output, Value, _)) :-
    (   number(Output),
        \+ integer(Output)
    ->  true
    ;   Value = Output
    ).

visible(Claim, Text, Truth, Id) :-
    b_getval(orlog_visible, Visible),
    (   Visible = only(Ids)
    ->  member(Id, Ids)
    ;   true
    ),
    settled(Claim, Text, Truth, Id).

%!  use(+Basis, -Event) is det.
%
%   A constraint has just used Basis: the number of a question, or ruling(Id).

use(Basis, Event) :-
    last_event(Last),
    Event is Last + 1,
    note_event(Event),
    assertz(used(Event, Basis)).

% violation(?Goal, +Visible, +Id): Goal holds, resting on some questions, among them Id.
violation(Goal, Visible, Id) :-
    violations(1, Goal, Visible, Id, [_-Goal-_]).

% Found lists up to Most instances of Goal, each between the rulings and the questions
% that it rests on.
violations(Most, Goal, Visible, Id, Found) :-
    Result = found([]),
    call_cleanup(
        ignore(dry_run(known,
                       ( b_setval(orlog_visible, Visible),
                         findall(Rulings-Goal-Ids, limit(Most, holds(Goal, Id, Ids, Rulings)), All),
                         nb_setarg(1, Result, All)
                       ))),
        retractall(used(_, _))),
    arg(1, Result, Found).

holds(Goal, Id, Ids, Rulings) :-
    top_context(Top),
    no_support(S0),
    solve_goal(Goal, none, Top, S0, S),
    support_events(S, Intervals),
    findall(Used, ( member(Low-High, Intervals), between(Low, High, Event), used(Event, Used) ), All),
    sort(All, Bases),
    partition(integer, Bases, Ids, Rulings),
    (   Id == none
    ->  true
    ;   ord_memberchk(Id, Ids)
    ).

%!  stated_violation(-Body, -Where) is semidet.
%
%   The stated and confirmed facts alone make the constraint Body hold.

stated_violation(Body, Where) :-
    constraint(M:Body, Where),
    violation(M:Body, only([]), none),
    !.

%!  refuted(+Answer, -Body, -Where) is semidet.
%
%   Answer is answer(Text, Claims): an oracle's text, and Claim-Truth pairs.
%   With only stated and confirmed facts, it makes the constraint Body hold.
%   Each ruling that this takes is an event.

refuted(answer(Text, Claims), Body, Where) :-
    supposing(Text, Claims, alone(0, Body, Where, Rulings)),
    forall(member(ruling(Id), Rulings), event(ruling, Id, _)).

%!  disputed(+Answer, -Body) is semidet.
%
%   Together with settled answers, Answer would make the constraint Body hold.

disputed(answer(Text, Claims), Body) :-
    supposing(Text, Claims, breach(0, _, Body, _)).

supposing(Text, Claims, Goal) :-
    setup_call_cleanup(store(0, Text, Claims), once(Goal), retractall(settled(_, _, _, 0))).

% The answer to the question Id breaks a constraint with no other answer's help.
alone(Id, Body, Where, Rulings) :-
    triggered(Id, M:Body, Where),
    violations(1, M:Body, only([Id]), Id, [Rulings-(M:Body)-_]),
    !.

triggered(Id, Goal, Where) :-
    settled(Claim, Text, _, Id),
    seed(Claim, Text, Goal, Where).

%!  settle(+Id, +Answer, -Conflict) is det.
%
%   Record Answer to the question Id. Conflict is `none`, or conflict(Ids, Body, Where). Ids
%   joins the minimal sets of questions, each with Id, whose answers break a constraint,
%   and Body is one such breach.

settle(Id, answer(Text, Claims), Conflict) :-
    retractall(settled(_, _, _, Id)),
    store(Id, Text, Claims),
    findall(conflict(Ids, Body, Where), breach(Id, Ids, Body, Where), Breaches),
    (   Breaches == []
    ->  Conflict = none
    ;   alone(Id, Body, Where, _)
    ->  Conflict = conflict([Id], Body, Where)
    ;   Breaches = [conflict(_, Body, Where)|_],
        maplist(arg(1), Breaches, Sets),
        ord_union(Sets, Union),
        Conflict = conflict(Union, Body, Where)
    ).

store(Id, Text, Claims) :-
    forall(member(Claim-Truth, Claims), assertz(settled(Claim, Text, Truth, Id))).

breach(Id, Ids, Body, Where) :-
    triggered(Id, Goal, Where),
    violations(inf, Goal, all, Id, Found),
    sort(2, @<, Found, Distinct),
    member(_-(M:Body)-Ids0, Distinct),
    foldl(needed(M:Body, Id), Ids0, Ids0, Ids),
    ord_del_element(Ids, Id, Others),
    % An answer that the stated facts have come to rule out counts against no other.
    \+ ( member(Other, Others), alone(Other, _, _, _) ),
    \+ ( Others = [_, _|_], violation(M:Body, only(Others), none) ).

needed(Goal, Id, Other, Ids0, Ids) :-
    (   Other \== Id,
        ord_del_element(Ids0, Other, Fewer),
        Fewer \== [Id],
        \+ \+ violation(Goal, only(Fewer), Id)
    ->  Ids = Fewer
    ;   Ids = Ids0
    ).
