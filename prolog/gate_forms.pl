:- module(orlog_gate_forms,
          [ predicate_form/2, setting_digest/1, whole_digest/1, keyed_clause/3, keyed_predicate/2,
            predicate_key/2
          ]).

/** <module> Normal forms of predicates, which two specs can compare by digest

Every step keeps the answers, their order and the side effects. A helper is unfolded
unless it has a cut, a fallback or a declaration. A leading unification moves into
the head, and a leading disjunction becomes two clauses. Nothing is ever reordered.

A body is a list of goal(Goal), cut, or(A, B), if(C, T, E), soft(C, T, E) and not(A),
so that putting one body inside another cannot change how either is read.
*/

:- set_module(base(system)).
:- use_module(gate_calls).
:- use_module(reach).
:- use_module(store).

%!  predicate_key(+Qualified, -Key) is det.
%
%   Key is the atom Name/Arity, after its module unless that is the spec's own.

predicate_key(M:Head, Key) :-
    functor(Head, Name, Arity, _),
    (   spec_module(M)
    ->  format(atom(Key), '~w/~d', [Name, Arity])
    ;   format(atom(Key), '~w:~w/~d', [M, Name, Arity])
    ).

%!  keyed_predicate(+Keys, -Qualified) is nondet.
%
%   Qualified is the most general goal of a predicate of the spec's that has one of Keys.

keyed_predicate(Keys, M:Head) :-
    spec_predicate(M, Head),
    predicate_key(M:Head, Key),
    memberchk(Key, Keys).

%!  keyed_clause(+Key, -Head, -Body) is nondet.
%
%   A clause of the predicate Key. The constraints are the clauses of false/0.

keyed_clause('false/0', false, Body) :-
    constraint(_:Body, _).
keyed_clause(Key, Head, Body) :-
    once(( spec_predicate(M, Head), predicate_key(M:Head, Key) )),
    ( clause(M:Head, Body) ; tail_clause(_, Head, M:Body, _) ).

%!  predicate_form(+Kept, -Form) is nondet.
%
%   Form is [Key, Digest, Needs, Reflective] for a predicate, with every helper unfolded
%   whose key is not in Kept. Needs lists the keys of the predicates that it rests on.

predicate_form(Kept, [Key, Digest, Needs, Reflective]) :-
    (   spec_predicate(M, Head),
        predicate_key(M:Head, Key),
        normal_form(Kept, M:Head, Form)
    ;   Key = 'false/0',
        findall(M:clause(false, Body, rule), ( constraint(M:Goal, _), body(Goal, Body, []) ), All),
        Form = form([], All, [])
    ),
    findall(Call, form_call(Form, Call), Calls),
    findall(Need, ( member(Call, Calls), need(Call, Need) ), Needed),
    sort(Needed, Needs),
    (   \+ \+ ( member(Call, Calls), reflective(Call) ; arg(1, Form, Marks), memberchk(moded, Marks) )
    ->  Reflective = 1
    ;   Reflective = 0
    ),
    findall(Home-Name/Arity,
            ( member(call(Callee, _:Called), Calls), home(Callee, Home), functor(Called, Name, Arity, _) ),
            Homes),
    sort(Homes, Callees),
    placeless_digest(Form-Callees, Digest).

home(spec(Home), Home).
home(own(_), orlog).
home(library(Home, _, _), Home).

form_call(form(_, Clauses, Tail), Call) :-
    ( member(M:Clause, Clauses) ; member(M:Clause, Tail) ),
    arg(2, Clause, Body),
    body_part(Body, goal(Goal)),
    goal_call(Goal, M, Call).

need(call(spec(Home), _:Goal), Key) :-
    predicate_key(Home:Goal, Key).
need(call(own(_), _:'$oracle'(_, _, _, _)), 'false/0').
need(call(library(_, _, _), M:Goal), Key) :-
    orlog_gate_calls:changed_fact(Goal, Fact),
    callable(Fact),
    callee(Fact, M, spec(Home)),
    predicate_key(Home:Fact, Key).

normal_form(Kept, M:Head, Form) :-
    written_form(M:Head, Written),
    Written = form(Marks, Clauses0, Tail0),
    (   \+ memberchk(ssu, Marks),
        \+ memberchk(dynamic, Marks),
        call_with_inference_limit(
            ( maplist(unfolded_clause(Kept, Head), Clauses0, Unfolded),
              maplist(unfolded_clause(Kept, Head), Tail0, Tail),
              (   Tail == []
              ->  findall(M:Clause, ( member(M:Each, Unfolded), flat_clause(Each, Clause) ), Clauses)
              ;   Clauses = Unfolded
              )
            ),
            5 000 000, Result),
        Result \== inference_limit_exceeded
    ->  Form = form(Marks, Clauses, Tail)
    ;   Form = Written
    ).

% A fact is marked, because constraints let one overrule what a fallback has settled.
written_form(M:Head, form(Marks, Clauses, Tail)) :-
    findall(Mark, mark(M:Head, Mark), Marks),
    findall(M:clause(Head, Body, Kind),
            ( clause(M:Head, Goal, Ref), body(Goal, Body, []), clause_kind(Marks, M, Ref, Goal, Kind) ),
            Clauses),
    % A clause that went missing here could make a false proof.
    (   aggregate_all(count, nth_clause(M:Head, _, _), Count),
        length(Clauses, Count)
    ->  true
    ;   domain_error(readable_predicate, M:Head)
    ),
    findall(M:clause(Head, Body, Kind),
            ( tail_clause(Id, Head, M:Goal, _), tail(_, _, Id, Kind), body(Goal, Body, []) ),
            Tail).

clause_kind(Marks, M, Ref, Goal, Kind) :-
    (   memberchk(ssu, Marks)
    ->  rule(M:_, Kind, Ref)
    ;   Goal == true
    ->  Kind = fact
    ;   Kind = rule
    ).

mark(Goal, Mark) :-
    member(Mark, [ssu, tabled, tabled(_), transparent, meta_predicate(_), thread_local, det]),
    predicate_property(Goal, Mark).
mark(M:Head, dynamic) :-
    predicate_property(M:Head, dynamic),
    \+ tail(Head, M, _, _).
mark(M:Head, moded) :-
    predicate_property(M:Head, tabled),
    M:'$table_mode'(Head, Variant, _),
    Variant \=@= Head.
mark(Goal, wrapped) :-
    current_predicate_wrapper(Goal, Name, _, _),
    \+ memberchk(Name, [orlog, table]).

body(Goal, Body, Rest) :-
    (   var(Goal)
    ->  Body = [goal(call(Goal))|Rest]
    ;   Goal == true
    ->  Body = Rest
    ;   Goal = (A, B)
    ->  body(A, Body, Middle),
        body(B, Middle, Rest)
    ;   control(Goal, Name, Goals)
    ->  maplist(whole_body, Goals, Bodies),
        Part =.. [Name|Bodies],
        Body = [Part|Rest]
    ;   Body = [goal(Goal)|Rest]
    ).

whole_body(Goal, Body) :-
    body(Goal, Body, []).

control(!, cut, []).
control(\+ A, not, [A]).
control((C -> T), if, [C, T, fail]).
control((C *-> T), soft, [C, T, fail]).
control((Left ; E), Name, Goals) :-
    (   nonvar(Left), Left = (C -> T)
    ->  Name-Goals = if-[C, T, E]
    ;   nonvar(Left), Left = (C *-> T)
    ->  Name-Goals = soft-[C, T, E]
    ;   Name-Goals = or-[Left, E]
    ).

body_part(Body, Part) :-
    member(Each, Body),
    (   Part = Each
    ;   compound(Each),
        Each \= goal(_),
        arg(_, Each, Inner),
        body_part(Inner, Part)
    ).

unfolded_clause(Kept, Head, M:clause(Own, Body0, Kind), M:clause(Own, Body, Kind)) :-
    predicate_key(M:Head, Key),
    unfolded(M, [Key|Kept], Body0, Body).

unfolded(M, Kept, Body0, Body) :-
    maplist(unfolded_part(M, Kept), Body0, Bodies),
    append(Bodies, Body).

unfolded_part(M, Kept, Part0, Body) :-
    (   Part0 = goal(Goal)
    ->  (   helper(M:Goal, Kept, Key, Clauses)
        ->  maplist(entered(Goal), Clauses, Branches),
            alternatives(Branches, Inlined),
            unfolded(M, [Key|Kept], Inlined, Body)
        ;   Body = [Part0]
        )
    ;   Part0 =.. [Name|Bodies0],
        maplist(unfolded(M, Kept), Bodies0, Bodies),
        Part =.. [Name|Bodies],
        Body = [Part]
    ).

% A person's ruling on a helper comes before its clauses.
helper(M:Goal, Kept, Key, Clauses) :-
    callable(Goal),
    Goal \= _:_,
    callee(Goal, M, spec(M)),
    predicate_key(M:Goal, Key),
    \+ memberchk(Key, Kept),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    \+ ruling(Head, _, _),
    \+ orlog_reach:hook(M, Name/Arity),
    written_form(M:Head, form([], Clauses, [])),
    Clauses = [_|_],
    \+ ( member(_:clause(_, Body, _), Clauses), ( body_part(Body, cut) ; qualified_cut(Body) ) ).

qualified_cut(Body) :-
    body_part(Body, goal(Goal)),
    orlog_tag:cuts(Goal).

% A parameter that is a new variable takes its argument. Any other is unified with it.
entered(Goal, _:clause(Head, Body0, _), Body) :-
    Goal =.. [_|Arguments],
    Head =.. [_|Parameters],
    matches(Arguments, Parameters, Goal, Body, Body0).

matches([], [], _, Body, Body).
matches([Argument|Arguments], [Parameter|Parameters], Earlier, Body, Rest) :-
    (   var(Parameter),
        \+ contains_var(Parameter, Earlier)
    ->  Parameter = Argument,
        Body = Body1
    ;   Body = [goal(Argument = Parameter)|Body1]
    ),
    matches(Arguments, Parameters, Parameter-Earlier, Body1, Rest).

alternatives([Body|Bodies], Alternatives) :-
    (   Bodies == []
    ->  Alternatives = Body
    ;   alternatives(Bodies, Others),
        Alternatives = [or(Body, Others)]
    ).

flat_clause(clause(Head, Body, _), Clause) :-
    (   Body = [goal(A = B)|Rest],
        ( A \= B ; unify_with_occurs_check(A, B) )
    ->  A == B,
        flat_clause(clause(Head, Rest, _), Clause)
    ;   Body = [or(Left, Right)|Rest]
    ->  ( append(Left, Rest, Branch) ; append(Right, Rest, Branch) ),
        flat_clause(clause(Head, Branch, _), Clause)
    ;   Clause = clause(Head, Body)
    ).

% Where an oracle stands is no part of its meaning. Its predicate is, for a fallback, a
% constraint or backtrack_to. A file is found from the spec's folder.
placeless_digest(Form0, Digest) :-
    mapsubterms(placeless, Form0, Form),
    findall(Folder, ( once(( sub_term(Term, Form), names_file(Term) )), spec_folder(Folder) ), Folders),
    sort(Folders, Sorted),
    variant_sha1(Form-Sorted, Digest).

placeless('$oracle'(Site0, Text, Options0, Names), '$oracle'(Site, Text, Options, Names)) :-
    subsumes_term(site(_, _, _, _), Site0),
    Site0 = site(_, PI, Kind, Template),
    (   Kind \== inline
    ->  Site = fallback(PI, Kind, Template)
    ;   ( constraint(_, _) ; backtracks )
    ->  Site = inline(PI)
    ;   Site = inline
    ),
    mapsubterms(placeless, Options0, Options).

backtracks :-
    site(_, _, '$oracle'(_, _, Options, _)),
    \+ \+ memberchk(backtrack_to(_), Options).

names_file(Term) :-
    callable(Term),
    functor(Term, Name, _, _),
    memberchk(Name, [planner, grammar, plan, valid_plan, python_passes]).

spec_folder(Folder) :-
    spec_file(File),
    file_directory_name(File, Folder).

spec_file(File) :-
    ( site(_, _, '$oracle'(site(File:_, _, _, _), _, _, _)) ; spec_predicate(M, Head), source_file(M:Head, File) ).

%!  whole_digest(-Digest) is det.
%
%   Digest is the same for specs with the same clauses, with no helper unfolded.

whole_digest(Digest) :-
    findall(Key-Own,
            ( spec_predicate(M, Head),
              predicate_key(M:Head, Key),
              written_form(M:Head, Form),
              placeless_digest(Form, Own)
            ),
            Pairs),
    msort(Pairs, Sorted),
    findall(Body, constraint(Body, _), Constraints),
    findall(Home-PI, import(Home, PI), Imports0),
    sort(Imports0, Imports),
    placeless_digest(Sorted-Constraints-Imports, Digest).

% What autoloading would import is left out, because that depends on what has run.
import(Home, Name/Arity) :-
    current_module(M),
    users_module(M),
    current_predicate(M:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(M:Head, imported_from(Home)),
    \+ '$find_library'(M, Name, Arity, Home, _).

%!  setting_digest(-Digest) is det.
%
%   Digest covers what directives can change beside the spec's predicates: flags,
%   operators, global variables, hooks and the clauses of other modules.

setting_digest(Digest) :-
    findall(Own, ( setting(Setting), variant_sha1(Setting, Own) ), All),
    sort(All, Sorted),
    variant_sha1(Sorted, Digest).

setting(module(M)) :-
    spec_module(M).
setting(flag(Name, Value)) :-
    spec_module(M),
    current_prolog_flag(Name, _),
    \+ memberchk(Name, [pid, system_thread_id]),
    current_prolog_flag(M:Name, Value).
setting(op(M, Priority, Type, Name)) :-
    current_module(M),
    users_module(M),
    current_op(Priority, Type, M:Name).
setting(global(Key, Value)) :-
    ( nb_current(Key, Held) ; current_flag(Key), get_flag(Key, Held) ; recorded(Key, Held) ),
    \+ ( atom(Key), ( sub_atom(Key, 0, _, _, orlog_) ; sub_atom(Key, 0, _, _, $) ) ),
    copy_term(Held, Plain, Goals),
    Value = Plain-Goals.
setting(clauses(M:Head, Clauses)) :-
    findall(File, spec_file(File), Found),
    sort(Found, Files),
    (   current_module(M),
        module_property(M, class(user)),
        M \== janus,
        \+ sub_atom(M, 0, _, _, orlog_),
        current_predicate(_, M:Head),
        \+ predicate_property(M:Head, imported_from(_))
    ;   member(File, Files),
        source_file(M:Head, File)
    ),
    \+ predicate_property(M:Head, foreign),
    functor(Head, Name, _),
    \+ ( sub_atom(Name, 0, _, _, '$wrap$') ; M == system, sub_atom(Name, 0, _, _, $) ),
    \+ spec_predicate(M, Head),
    findall(Head-Body, ( clause(M:Head, Body, Ref), \+ from_library(Ref) ), Clauses),
    Clauses \== [].

from_library(Ref) :-
    clause_property(Ref, file(File)),
    current_prolog_flag(home, Home),
    sub_atom(File, 0, _, _, Home).
