:- module(orlog_oracle, [oracle_answer/7, unify_outputs/2, nothing_else/2, event/3, unknown/2]).

/** <module> Asking an oracle

Python runs the vote. It hands each candidate back for the guards, which run here,
in place, with whatever constraints their variables carry.
*/

:- use_module(constraints).
:- use_module(context).
:- use_module(given).
:- use_module(guard).
:- use_module(link).
:- use_module(options).
:- use_module(rulings).
:- use_module(scout).
:- use_module(solve).
:- use_module(support).
:- use_module(wire).

%!  oracle_answer(+Oracle, +Stated, +Context, -Outputs, -Values, +S0, -S) is nondet.
%
%   The qualified Oracle gives Values for its Outputs, which the caller unifies.
%   Stated lists the heads that a `many` oracle need not find again.

oracle_answer(M:Oracle, Stated, Context, Outputs, Values, S0, S) :-
    oracle_question(Oracle, Question),
    Question = question(_, _, _, Typed, Verifiers, _, _),
    maplist(output_value, Typed, Outputs, Values),
    (   site_ruling(Question, Outputs-Values, Ruling)
    ->  ruled_answer(Ruling, Question, Context, S0, S)
    ;   Verifiers \== [],
        ground(Outputs),
        \+ ( run_mode(known), among_settled(Question) )
    ->  Values = Outputs,
        verify_given(M:Question, Context, S0, S)
    ;   run_mode(known)
    ->  known_answer(Question, Context, S0, S)
    ;   ask(M:Question, Outputs-Values, Stated, Context, S0, S)
    ).

output_value(typed(_, Output, Value, _), Output, Value).

%!  unify_outputs(?Outputs, +Values) is semidet.
%
%   Unify, except that a float stands for the decimal it spells: 12.5 is an exact 25r2.

unify_outputs([], []).
unify_outputs([Output|Outputs], [Value|Values]) :-
    (   float(Output),
        rational(Value)
    ->  Output =:= float(Value)
    ;   rational(Output),
        float(Value)
    ->  Value =:= float(Output)
    ;   Output = Value
    ),
    unify_outputs(Outputs, Values).

ask(M:Question, Outputs-Values, Stated, Context, S0, S) :-
    Question = question(Site, Text, Inputs, Typed, Verifiers, Checks, Options),
    maplist(input, Inputs, InputNames, InputValues),
    maplist(output_type, Typed, Types),
    guard_kind(Verifiers, Checks, Guard),
    check_question(Question, Site),
    Shape = shape(Site, Text, InputNames, Types, Options, Guard),
    variant_sha1(Shape, Key),
    term_wire(InputValues, InputsWire),
    extras(Question, Outputs-Values, Stated, S0, Extras),
    run_mode(Mode),
    request([ask, Mode, Key, InputsWire|Extras], Reply0),
    converse(Reply0, ask(Shape, M:Question, Outputs-Values, Context), Reply),
    answer(Reply, Values, Context, S0, S).

input(Name=Value, Name, Value).
output_type(typed(Name, _, _, Type), Name-Type).

guard_kind([], Checks, Kind) :-
    (   Checks == []
    ->  Kind = none
    ;   Kind = check
    ).
guard_kind([_|_], _, verify).

check_question(question(_, _, Inputs, Typed, Verifiers, _, _), site(Where, _, _, _)) :-
    (   ground(Inputs)
    ->  true
    ;   once(( member(Name=Value, Inputs), \+ ground(Value) )),
        throw(error(orlog(partial_input(Name, Value)), where(Where)))
    ),
    (   Verifiers \== [],
        term_variables(Verifiers, Guarded),
        member(typed(Name, Output, Fresh, _), Typed),
        \+ ( member(Variable, Guarded), ( Variable == Fresh ; Variable == Output ) )
    ->  throw(error(orlog(guard_ignores(verify, Name)), where(Where)))
    ;   true
    ).

% What only some questions need: whether constraints or denials bear on it, and then the
% values that the caller wants; the answers not to repeat; and the path for backtrack_to.
extras(Question, Outputs-_, Stated, S0, [Constrained, Wanted, StatedWire, Path]) :-
    (   constrained(Question)
    ->  Constrained = 1,
        term_wire(Outputs, Wanted)
    ;   Constrained = 0,
        Wanted = [0]
    ),
    (   Stated == []
    ->  StatedWire = [0]
    ;   question_claim(Question, Claim),
        arg(4, Question, Typed),
        maplist(output_value, Typed, _, Values),
        findall(Values, member(Claim, Stated), Rows),
        term_wire(Rows, StatedWire)
    ),
    (   arg(7, Question, Options),
        memberchk(backtrack_to(_), Options)
    ->  path_events(S0, Intervals),
        findall([Low, High], member(Low-High, Intervals), Path)
    ;   Path = []
    ).

converse([Name|Arguments], Ask, Reply) :-
    (   step(Name, Arguments, Ask, Next)
    ->  converse(Next, Ask, Reply)
    ;   Reply = [Name|Arguments]
    ).

step(describe, [], ask(Shape, _, _, _), Next) :-
    term_wire(Shape, Wire),
    request([shape, Wire], Next).
step(scout, [], ask(_, _, _, Context), Next) :-
    scout(Context),
    request([resume], Next).
step(halt, [], _, _) :-
    stop_run.
step(try, [Wire], ask(_, Question, Outputs-Values, Context), Next) :-
    Later = later(_),
    (   wire_term(Wire, Candidate),
        catch(try_candidate(Question, Outputs-Values, Candidate, Context, Verdict), Ball,
              ( notify([unwound]), throw(Ball) )),
        request(Verdict, Reply),
        % A verified answer keeps what its guard bound. Any other candidate is undone.
        (   Reply = [keep|_]
        ->  Next = Reply
        ;   nb_setarg(1, Later, Reply),
            fail
        )
    ->  true
    ;   arg(1, Later, Next)
    ).

% The answer rests on the events from First to Event: those of its guards, and its own.
answer([Name, First, Event|Rest], Values, Context, S0, S) :-
    note_event(Event),
    (   Name == keep
    ->  or_nothing_else(Event, Context)
    ;   Rest = [Wire, Then],
        wire_term(Wire, Rows),
        (   Then == closed
        ->  true
        ;   Then == open
        ->  or_nothing_else(Event, Context)
        ;   ( true ; unknown(Event, Context) )
        ),
        member(Values, Rows)
    ),
    add_events([First-Event], S0, S1),
    proof_step(event(Event, Values), Context, S1, S).

% Failing back into this answer assumes that there is no other. One choice point says so for a
% whole chain of answers, since failing into any of them goes on to fail into the first.
or_nothing_else(Event, Context) :-
    prolog_current_choice(Choice),
    context_bail(Context, Bail),
    (   prolog_choice_attribute(Choice, frame, Frame),
        prolog_frame_attribute(Frame, predicate_indicator, Predicate),
        memberchk(Predicate, [exhausted/3, orlog_oracle:exhausted/3]),
        prolog_frame_attribute(Frame, argument(1), Same),
        Same == Bail
    ->  true
    ;   exhausted(Bail, Event, Context)
    ).

exhausted(_, _, _).
exhausted(Bail, Event, Context) :-
    nonvar(Bail),
    assume_complete(others, Event, Context).

%!  nothing_else(+Goal, +Context) is failure.
%
%   Fail, on the assumption that Goal has no answers but those already found.

nothing_else(Goal, Context) :-
    assume_complete(complete, Goal, Context).

assume_complete(Kind, Subject, Context) :-
    event(Kind, Subject, Event),
    (   run_mode(known)
    ;   Event < 0
    ),
    !,
    Unknown is abs(Event),
    unknown(Unknown, Context).

%!  event(+Kind, +Subject, -Event) is det.
%
%   Record an event that needs no model. Event is negated if its grade is too weak
%   for the query. Runs that show nothing record nothing.

event(Kind, Subject, Event) :-
    (   Kind == ruling,
        run_mode(known)
    ->  use(ruling(Subject), Event)
    ;   \+ reports
    ->  Event = 0
    ;   term_wire(Subject, Wire),
        request([note, Kind, Wire], [Event]),
        Last is abs(Event),
        note_event(Last)
    ).

%!  unknown(+Event, +Context) is failure.
%
%   Abandon the branch, because Event left something undecided.

unknown(Event, Context) :-
    note_unknown(Event),
    undecided(Context).
