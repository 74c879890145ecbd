:- module(orlog_messages, [error_text/2, error_report/2, goal_text/2]).

/** <module> Errors, worded for the spec's author and placed in the spec */

:- use_module(reach).
:- use_module(store).

:- multifile prolog:error_message//1, prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.

%!  goal_text(@Goal, -Text) is det.
%
%   Text shows Goal, shortened if it is large.

goal_text(Goal, Text) :-
    (   spec_module(M)
    ->  true
    ;   M = user
    ),
    copy_term_nat(Goal, Copy0),
    (   acyclic_term(Copy0)
    ->  mapsubterms(as_written, Copy0, Copy),
        numbervars(Copy, 0, _, [singletons(true)])
    ;   Copy = Copy0
    ),
    format(string(Text), '~W',
           [Copy, [quoted(true), numbervars(true), spacing(next_argument), max_depth(14), module(M)]]).

as_written('$oracle'(_, Text, _, _), @(Text)).
as_written(Module:Goal, Written) :-
    Module == user,
    mapsubterms(as_written, Goal, Written).
as_written(Text, Short) :-
    ( atom(Text) ; string(Text) ),
    string_length(Text, Length),
    Length > 100,
    sub_string(Text, 0, 90, _, Start),
    (   atom(Text)
    ->  atom_concat(Start, '...', Short)
    ;   string_concat(Start, "...", Short)
    ).
as_written(Rational, Decimal) :-
    rational(Rational, _, Denominator),
    Denominator > 1,
    1000000 mod Denominator =:= 0,
    abs(Rational) < 1000000000,
    Decimal is float(Rational).

%!  error_text(+Error, -Text) is det.
%
%   Text words Error, with no mention of the interpreter.

error_text(error(Formal, Context), Text) :-
    !,
    (   Formal = resource_error(_)
    ->  Text = "Out of memory for the stack or the tables. This is usually a recursion that never \c
                ends: check its base case, or table the predicate."
    ;   subsumes_term(context(_:_, _), Context),
        Context = context(M:_, _),
        \+ sub_atom(M, 0, _, _, orlog_)
    ->  message_to_string(error(Formal, Context), Text)
    ;   message_to_string(error(Formal, _), Text)
    ).
error_text(Ball, Text) :-
    goal_text(Ball, Shown),
    string_concat("Uncaught exception: ", Shown, Text).

%!  error_report(+Error, -Report) is det.
%
%   Report is [Kind, Text, File, Line, Column, Culprit]. Line is 0 if the place is
%   not known, and Column is -1 if only the name Culprit is.

error_report(Error, [Kind, Text, File, Line, Column, Culprit]) :-
    (   subsumes_term(error(existence_error(procedure, _), _), Error)
    ->  Error = error(existence_error(_, Qualified), _),
        strip_module(Qualified, _, Name/Arity),
        Kind = undefined,
        format(string(Text), '~q/~d', [Name, Arity]),
        Culprit = Name
    ;   Kind = error,
        error_text(Error, Text),
        ( culprit(Error, Found) -> Culprit = Found ; Culprit = '' )
    ),
    (   place(Error, File, Line, Column)
    ->  true
    ;   File-Line-Column = ''-0-(-1)
    ).

culprit(error(orlog(guard_ignores(Kind, _)), _), Kind).
culprit(error(existence_error(source_sink, File), _), Name) :-
    format(string(Name), '~w', [File]).

place(error(Formal, Context), File, Line, Column) :-
    (   nonvar(Context),
        Context = file(File, Line, Column, _)
    ->  true
    ;   nonvar(Context),
        Context = stream(Stream, Line, Column, _)
    ->  ( catch(stream_property(Stream, file_name(File)), _, fail) -> true ; File = '' )
    ;   Column = -1,
        (   subsumes_term(where(_:_), Context)
        ->  Context = where(File:Line)
        ;   nb_current(orlog_raised, Raised-(File:Line)),
            Raised =@= Formal
        )
    ).

% By the time an error is caught, the frames that show where it arose are gone.
prolog:prolog_exception_hook(error(Formal, _), _, Frame, _, _) :-
    nonvar(Formal),
    \+ ( prolog_frame_attribute(Frame, predicate_indicator, Rethrower),
         memberchk(Rethrower, [throw/1, system:throw/1]),
         nb_current(orlog_raised, Raised-_),
         Raised =@= Formal ),
    (   frame_where(Frame, 40, Where)
    ->  nb_setval(orlog_raised, Formal-Where)
    ;   loading,
        source_location(File, Line)
    ->  nb_setval(orlog_raised, Formal-(File:Line))
    ;   nb_setval(orlog_raised, none)
    ),
    fail.

frame_where(Frame, Limit, Where) :-
    Limit > 0,
    (   prolog_frame_attribute(Frame, clause, Ref),
        clause_property(Ref, predicate(M:PI)),
        (   M:PI == orlog_solve:native/2
        ->  prolog_frame_attribute(Frame, argument(2), Found)
        ;   users_module(M),
            clause_where(Ref, Found)
        ),
        Found = _:_
    ->  Where = Found
    ;   prolog_frame_attribute(Frame, parent, Parent),
        Next is Limit - 1,
        frame_where(Parent, Next, Where)
    ).

prolog:error_message(orlog(Error)) -->
    message(Error).

message(cyclic_term) -->
    [ 'A cyclic term cannot leave Prolog.' ].
message(deep_term(Limit)) -->
    [ 'A term nested more than ~d deep cannot leave Prolog. Use a list, which may be any length.'-[Limit] ].
message(other_thread) -->
    [ 'An oracle was reached from another Prolog thread. Use findall/3 or maplist/2, \c
       whose questions go out together by themselves.' ].
message(oracle_outside_query) -->
    [ 'An oracle cannot be asked while the spec loads. Run the goal as a query.' ].
message(guard_ignores(Kind, none)) -->
    !,
    [ 'This ~w goal ignores the outputs, so it could not reject a wrong answer.'-[Kind] ].
message(guard_ignores(Kind, Name)) -->
    [ 'This ~w goal ignores the output ~w, so it could not reject a wrong answer.'-[Kind, Name] ].
message(unquoted(Written, Name)) -->
    [ 'The model would not see ~w. Name a variable in single quotes: ''~w''.'-[Written, Name] ].
message(not_a_variable(Option)) -->
    [ 'Only a named variable can have a type, as in Kind : atom. Found ~p.'-[Option] ].
message(partial_input(Name, Value)) -->
    { goal_text(Value, Text) },
    [ 'The oracle''s input ~w is only partly bound: ~w. Bind it, or give it a type to make it an output.'-
      [Name, Text] ].
message(action_key(Key)) -->
    { goal_text(Key, Text) },
    [ 'The key of an action must name one action, but ~w has an unbound variable.'-[Text] ].
message(action_option(Option)) -->
    [ 'Unknown option of action/3: ~p. It takes done(Check) and undo(Goal).'-[Option] ].
message(unstratified(Goal)) -->
    { goal_text(Goal, Text) },
    [ 'The tabled goal ~w reaches an oracle, and calls itself through a negation, a condition \c
       or a collection.'-[Text] ].
message(moded_table(PI)) -->
    [ '~q reaches an oracle, so it cannot be tabled with modes. Table it plainly, and aggregate \c
       its answers.'-[PI] ].
message(violated(Body)) -->
    { goal_text(Body, Text) },
    [ 'The stated facts break this constraint: ~w.'-[Text] ].
message(bad_example) -->
    [ 'An example is example(Goal, true), example(Goal, false) or example(Goal, unknown).' ].
message(directive_failed(Goal)) -->
    { goal_text(Goal, Text) },
    [ 'This directive failed: ~w.'-[Text] ].
message(no_goal) -->
    [ 'The goal is empty.' ].
message(several_goals) -->
    [ 'There is text after the goal''s full stop. Join goals with commas.' ].
message(no_variable(Name, Names)) -->
    [ 'The goal has no variable ~w. Its variables are ~w.'-[Name, Names] ].
