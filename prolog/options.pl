:- module(orlog_options,
          [ expand_oracles/5, oracle_question/2, question_claim/2, oracle_claim/3, is_oracle/1,
            replaced/4
          ]).

/** <module> From `@` as written to a question

At load time each `@` becomes '$oracle'(Site, Text, Options, Seen-Others), so it can
never reach SWI-Prolog's own @/2. Seen lists Name=Variable for what the model sees,
and Others the rest, in case a computed option gives one a type.

Site is site(Where, Name/Arity, Kind, Template). Kind is `inline`, or the kind of
fallback (see tail/4). Template is the clause's head with '$name'(Name) for each variable.

An option `V : Type` becomes typed(Name, V, Fresh, Type), and the guards speak of
Fresh: an output is asked for as if unbound. Python checks the options' values.
*/

%!  is_oracle(@Term) is semidet.
%
%   Term is an `@` of ours: not janus's @(true), nor SWI-Prolog's @(Goal, Module).

is_oracle(Term) :-
    compound(Term),
    (   Term = @(Text)
    ->  \+ ( atom(Text), memberchk(Text, [true, false, none]) )
    ;   Term = @(Text, Module),
        \+ ( callable(Text), atom(Module) )
    ).

%!  expand_oracles(+Head, +Body0, +Names, +Where, -Body) is det.
%
%   Body is Body0 with every `@` expanded. Names lists Name=Variable for the clause.
%
%   @error orlog(guard_ignores(Kind, Name)) if a guard cannot reject a wrong output.

expand_oracles(Head, Body0, Names, Where, Body) :-
    (   is_oracle(Body0),
        Head \== query
    ->  expanded(fallback, Head, Names, Where, Body0, Body)
    ;   mapsubterms_var(expanded(inline, Head, Names, Where), Body0, Body)
    ).

expanded(Place, Head, Names, Where, Term, '$oracle'(Site, Text, Options, Seen-Others)) :-
    is_oracle(Term),
    (   Term = @(Text, Written)
    ->  true
    ;   Term = @(Text),
        Written = []
    ),
    (   is_list(Written)
    ->  foldl(typed_option(Names), Written, Options0, [], Reversed),
        reverse(Reversed, Typed),
        maplist(renamed_option(Typed, Head, Names, Where), Options0, Options)
    ;   Options = Written,
        Typed = []
    ),
    findall(Name, quoted_name(Text, Names, Name), Quoted),
    head_names(Place, Head, Names, InHead, Constants),
    findall(Name, member(typed(Name, _, _, _), Typed), Outputs),
    append([Quoted, InHead, Outputs], Mentioned),
    list_to_set(Mentioned, SeenNames),
    check_braces(Text, Names, SeenNames),
    maplist(named(Names), SeenNames, SeenVariables),
    append(SeenVariables, Constants, Seen),
    (   is_list(Written),
        maplist(nonvar, Written)
    ->  Others = [],
        check_guards(Options, Typed, Seen)
    ;   exclude(has_name(SeenNames), Names, Others)
    ),
    site(Place, Head, Names, Options, Typed, Where, Site).

typed_option(Names, Option0, Option, Typed0, Typed) :-
    (   nonvar(Option0),
        Option0 = Variable:Type
    ->  (   var(Variable),
            name_of(Names, Variable, Name)
        ->  Option = typed(Name, Variable, _, Type),
            Typed = [Option|Typed0]
        ;   throw(error(orlog(not_a_variable(Option0)), _))
        )
    ;   Option = Option0,
        Typed = Typed0
    ).

renamed_option(Typed, Head, Names, Where, Option0, Option) :-
    (   guard_option(Option0, Kind, Guard0)
    ->  mapsubterms_var(expanded(inline, Head, Names, Where), Guard0, Guard1),
        mapsubterms_var(fresh(Typed), Guard1, Guard),
        Option =.. [Kind, Guard]
    ;   Option = Option0
    ).

fresh(Typed, Variable, Fresh) :-
    member(typed(_, Original, Fresh, _), Typed),
    Original == Variable,
    !.

guard_option(Option, Kind, Guard) :-
    compound(Option),
    compound_name_arguments(Option, Kind, [Guard]),
    memberchk(Kind, [verify, check]).

quoted_name(Text, Names, Name) :-
    atomic(Text),
    split_string(Text, "'", "", Parts),
    append([_|_], [Part, _|_], Parts),
    atom_string(Name, Part),
    memberchk(Name=_, Names).

% Otherwise every call would put the same question, with no data in it.
check_braces(Text, Names, Seen) :-
    (   atomic(Text),
        member(Name=_, Names),
        \+ memberchk(Name, Seen),
        member(Form, ['{~w}', '$~w', '"~w"', '`~w`', '<~w>']),
        format(string(Written), Form, [Name]),
        sub_string(Text, _, _, _, Written)
    ->  throw(error(orlog(unquoted(Written, Name)), _))
    ;   true
    ).

head_names(inline, _, _, [], []).
head_names(fallback, Head, Names, InHead, Constants) :-
    term_variables(Head, Variables),
    convlist(name_of(Names), Variables, All),
    exclude(starts_with_underscore, All, InHead),
    findall(Name=Argument,
            ( compound(Head), arg(N, Head, Argument), ground(Argument), atom_concat('Argument', N, Name) ),
            Constants).

starts_with_underscore(Name) :- sub_atom(Name, 0, 1, _, '_').
named(Names, Name, Name=Variable) :- memberchk(Name=Variable, Names).
has_name(Names, Name=_) :- memberchk(Name, Names).

name_of(Names, Variable, Name) :-
    member(Name=Other, Names),
    Other == Variable,
    !.

check_guards(Options, Typed, Seen) :-
    forall(( member(Option, Options), guard_option(Option, Kind, Guard), nonvar(Guard) ),
           (   Typed = [typed(First, _, _, _)|_]
           ->  (   member(typed(_, _, Fresh, _), Typed),
                   contains_var(Fresh, Guard)
               ->  true
               ;   throw(error(orlog(guard_ignores(Kind, First)), _))
               )
           ;   member(_=Variable, Seen),
               contains_var(Variable, Guard)
           ->  true
           ;   throw(error(orlog(guard_ignores(Kind, none)), _))
           )),
    convlist(guard_of(verify), Options, Verifiers),
    forall(( Verifiers = [_|_], maplist(nonvar, Verifiers), member(typed(Name, _, Fresh, _), Typed) ),
           (   contains_var(Fresh, Verifiers)
           ->  true
           ;   throw(error(orlog(guard_ignores(verify, Name)), _))
           )).

guard_of(Kind, Option, Guard) :-
    guard_option(Option, Kind, Guard).

site(Place, Head, Names, Options, Typed, Where, site(Where, Name/Arity, Kind, Template)) :-
    functor(Head, Name, Arity),
    copy_term(Head-Names, Template-Names1),
    maplist(mark_name, Names1),
    term_variables(Template, Anonymous),
    maplist(=('$name'('_')), Anonymous),
    findall(Position, ( member(typed(_, Variable, _, _), Typed), position(Variable, Head, Position) ), Found),
    sort(Found, Positions),
    (   Place == inline
    ->  Kind = inline
    ;   is_list(Options),
        member(Option, Options),
        subsumes_term(many(_), Option)
    ->  Kind = many(Positions)
    ;   Kind = one(Positions)
    ).

% A position is the number of an argument, or N/Position for one inside argument N.
position(Variable, Term, Position) :-
    compound(Term),
    arg(N, Term, Argument),
    (   Argument == Variable
    ->  Position = N
    ;   position(Variable, Argument, Inner),
        Position = N/Inner
    ).

%!  replaced(+Positions, +Filler, +Goal, -Changed) is det.
%
%   Changed is Goal with a copy of Filler at each of Positions that it has.

replaced([], _, Goal, Goal).
replaced([Position|Positions], Filler, Goal, Changed) :-
    (   Position = N/Inner
    ->  true
    ;   Position = N
    ),
    (   compound(Goal),
        compound_name_arguments(Goal, Name, Arguments0),
        nth1(N, Arguments0, Old, Others)
    ->  (   var(Inner)
        ->  copy_term(Filler, New)
        ;   replaced([Inner], Filler, Old, New)
        ),
        nth1(N, Arguments, New, Others),
        compound_name_arguments(Next, Name, Arguments)
    ;   Next = Goal
    ),
    replaced(Positions, Filler, Next, Changed).

mark_name(Name=Variable) :-
    ignore(Variable = '$name'(Name)).

%!  oracle_question(+Oracle, -Question) is det.
%
%   Question is question(Site, Text, Inputs, Outputs, Verifiers, Checks, Others) for
%   Oracle as it is now bound. Inputs lists Name=Value, and Outputs typed/4 terms,
%   whose type is `any` if none was given.

oracle_question('$oracle'(Site, Text, Options, Seen-Others),
                question(Site, Text, Inputs, Outputs, Verifiers, Checks, Plain)) :-
    must_be(list, Options),
    sorted_options(Options, Seen-Others, Typed, Verifiers, Checks, Plain),
    sorted_variables(Seen, Typed, Inputs, Outputs).

sorted_options([], _, [], [], [], []).
sorted_options([Option|Options], Names, Typed0, Verifiers0, Checks0, Plain0) :-
    (   var(Option)
    ->  instantiation_error(Option)
    ;   Option = typed(_, _, _, _)
    ->  Typed0 = [Option|Typed], Verifiers0-Checks0-Plain0 = Verifiers-Checks-Plain
    ;   Option = verify(Guard)
    ->  Verifiers0 = [Guard|Verifiers], Typed0-Checks0-Plain0 = Typed-Checks-Plain
    ;   Option = check(Guard)
    ->  Checks0 = [Guard|Checks], Typed0-Verifiers0-Plain0 = Typed-Verifiers-Plain
    ;   Option = _:_
    ->  computed_type(Option, Names, Output),
        Typed0 = [Output|Typed], Verifiers0-Checks0-Plain0 = Verifiers-Checks-Plain
    ;   Plain0 = [Option|Plain], Typed0-Verifiers0-Checks0 = Typed-Verifiers-Checks
    ),
    sorted_options(Options, Names, Typed, Verifiers, Checks, Plain).

computed_type(Value:Type, Seen-Others, typed(Name, Value, Fresh, Type)) :-
    reverse(Seen, LastFirst),
    (   ( name_of(LastFirst, Value, Known) ; name_of(Others, Value, Known) )
    ->  Name = Known
    ;   Name = 'Value'
    ),
    (   var(Value)
    ->  Fresh = Value
    ;   true
    ).

sorted_variables([], Typed, [], Typed).
sorted_variables([Name=Value|Seen], Typed0, Inputs0, Outputs0) :-
    (   Output = typed(Name, _, _, _),
        selectchk(Output, Typed0, Typed)
    ->  Outputs0 = [Output|Outputs], Inputs0 = Inputs
    ;   var(Value)
    ->  Outputs0 = [typed(Name, Value, Value, any)|Outputs], Inputs0 = Inputs, Typed = Typed0
    ;   Inputs0 = [Name=Value|Inputs], Outputs0 = Outputs, Typed = Typed0
    ),
    sorted_variables(Seen, Typed, Inputs, Outputs).

%!  question_claim(+Question, -Claim) is det.
%
%   Claim is what an answer asserts, over the fresh outputs: the head of a fallback,
%   or @(Text, Bindings) with the bindings in the order of their names.

question_claim(question(site(_, _, Kind, Template), Text, Inputs, Outputs, _, _, _), Claim) :-
    maplist(output_binding, Outputs, OutputBindings),
    append(Inputs, OutputBindings, Bindings),
    (   Kind == inline
    ->  sort(1, @=<, Bindings, Sorted),
        Claim = @(Text, Sorted)
    ;   mapsubterms(filled(Bindings), Template, Claim)
    ).

output_binding(typed(Name, _, Fresh, _), Name=Fresh).

filled(Bindings, '$name'(Name), Value) :-
    ignore(memberchk(Name=Value, Bindings)).

%!  oracle_claim(+Oracle, -Text, -Claim) is det.
%
%   Claim is for an Oracle that has not been reached, so its options may be unknown.

oracle_claim(Oracle, Text, Claim) :-
    arg(2, Oracle, Text),
    catch(( oracle_question(Oracle, Question), question_claim(Question, Claim) ), error(_, _), true).
