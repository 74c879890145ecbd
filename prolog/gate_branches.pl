:- module(orlog_gate_branches, [spec_branch/2, probe_branches/2]).

/** <module> Which of the branches that an edit touched have run to their end

A branch is the body of a rule, an arm of a disjunction or of an if-then-else, or a goal that
another goal takes. It is known by its goals, with each variable named after the place where it
first stands in the clause. So an edit elsewhere in the clause leaves an inner branch as it was,
and swapping two arguments does not.
*/

:- set_module(base(system)).
:- use_module(gate_calls).
:- use_module(gate_forms).
:- use_module(gate_probes).
:- use_module(gate_trial).
:- use_module(store).

%!  spec_branch(+Keys, -Branch) is nondet.
%
%   Branch is [Key, Text, Shown, Group], for the predicates Keys. The branches of a Group come
%   in the order in which they get their turn to commit. Group is '' for the others. A fact or
%   a fallback is listed only for its place in a group, with '' for Shown.

spec_branch(Keys, [Key, Text, Shown, Group]) :-
    keyed_predicate(Keys, M:Head),
    predicate_key(M:Head, Key),
    (   \+ \+ commits(M:Head)
    ->  Clauses = Key
    ;   Clauses = ''
    ),
    (   rule(M:Head, Rule)
    ;   tail_clause(_, Head, M:Body, _),
        Rule = (Head :- Body)
    ),
    Found = found([]),
    map_bodies(map_rule(collect(Found), Clauses), M, Rule, _),
    (   Found = found([_|_])
    ->  arg(1, Found, Latest),
        reverse(Latest, Branches),
        member(branch(Text, Goal, Group), Branches),
        shown_goal(Goal, Shown)
    ;   Clauses \== '',
        branch_text([], Rule, Text),
        Shown-Group = ''-Clauses
    ).

commits(M:Head) :-
    (   predicate_property(M:Head, ssu)
    ;   predicate_key(M:Head, Key),
        keyed_clause(Key, _, Body),
        orlog_tag:cuts(Body)
    ).

collect(Found, Branch, Goal, Goal) :-
    arg(1, Found, Branches),
    copy_term(Branch, Copy),
    setarg(1, Found, [Copy|Branches]).

%!  probe_branches(+Keys, +Texts) is det.
%
%   Watch the branches with Texts in the predicates Keys. One has `held` once it has run to its
%   end: see probed/2. This cannot be undone.

probe_branches(Keys, Texts) :-
    watch_bodies(Keys, map_rule(watched(Texts), '')).

watched(Texts, branch(Text, _, _), Goal, Watched) :-
    (   memberchk(Text, Texts)
    ->  held_mark(Text, Mark),
        ended(Goal, Mark, Watched)
    ;   Watched = Goal
    ).

ended(Goal, Mark, Ended) :-
    phrase(goals(Goal), Goals),
    (   append(Before, [Last|Dead], Goals),
        never_succeeds(Last)
    ->  append(Before, [Mark, Last|Dead], Marked)
    ;   append(Goals, [Mark], Marked)
    ),
    comma_list(Ended, Marked).

never_succeeds(Goal) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    memberchk(Name/Arity,
              [fail/0, false/0, throw/1, reject/1, type_error/2, domain_error/2, existence_error/2]).

% call(Change, branch(Text, Shown, Group), Goal0, Goal) is made for each branch, inner ones first.
% A fallback is left as it is: with any goal beside it, it would be one no longer.
map_rule(Change, Group, M:Rule, Body0, Body) :-
    (   subsumes_term('$oracle'(site(_, _, _, _), _, _, _), Body0),
        Body0 = '$oracle'(site(_, _, Kind, _), _, _, _),
        Kind \== inline
    ->  Body = Body0
    ;   variable_roles(Rule, Roles),
        Walk = walk(Change, M, Roles),
        map_inside(Walk, Body0, Body1),
        branch_text(Roles, Rule-Body0, Text),
        call(Change, branch(Text, Rule, Group), Body1, Body)
    ).

map_inside(Walk, Goal0, Goal) :-
    Walk = walk(_, M, Roles),
    (   var(Goal0)
    ->  Goal = Goal0
    ;   ( Goal0 = (_, _) ; Goal0 = call(_) )
    ->  map_inner_goals(map_inside(Walk), M, Goal0, Goal)
    ;   ( Goal0 = (_ ; _) ; conditional(Goal0, _, _, _) )
    ->  branch_text(Roles, Goal0, Chain),
        map_arms(Walk, Chain, Goal0, Goal)
    ;   Goal0 =.. [Not, Inner0],
        memberchk(Not, [\+, not])
    ->  map_branch(Walk, '', (Inner0, fail), Goal0, Inner0, Inner),
        Goal =.. [Not, Inner]
    ;   map_inner_goals(map_argument(Walk), M, Goal0, Mapped)
    ->  Goal = Mapped
    ;   Goal = Goal0
    ).

map_arms(Walk, Chain, Goal0, Goal) :-
    (   subsumes_term((_ ; _), Goal0)
    ->  Goal0 = (Left0 ; Right0),
        map_arms(Walk, Chain, Left0, Left),
        map_arms(Walk, Chain, Right0, Right),
        Goal = (Left ; Right)
    ;   conditional(Goal0, Arrow, If0, Then0)
    ->  map_inside(Walk, If0, If),
        map_branch(Walk, Chain, (If0, Then0), Goal0, Then0, Then),
        Goal =.. [Arrow, If, Then]
    ;   ( Goal0 == fail ; Goal0 == false )
    ->  Goal = Goal0
    ;   map_branch(Walk, '', Goal0, Goal0, Goal0, Goal)
    ).

conditional(Goal, Arrow, If, Then) :-
    compound(Goal),
    Goal =.. [Arrow, If, Then],
    memberchk(Arrow, [->, *->]).

map_argument(Walk, Goal0, Goal) :-
    (   subsumes_term(_^_, Goal0)
    ->  Goal0 = Bound^Inner0,
        map_argument(Walk, Inner0, Inner),
        Goal = Bound^Inner
    ;   map_branch(Walk, '', Goal0, Goal0, Goal0, Goal)
    ).

% The branch is known by the goals Known, which end with Goal0.
map_branch(Walk, Group, Known, Shown, Goal0, Goal) :-
    Walk = walk(Change, _, Roles),
    map_inside(Walk, Goal0, Goal1),
    phrase(goals(Known), Goals),
    branch_text(Roles, Goals, Text),
    call(Change, branch(Text, Shown, Group), Goal1, Goal).

goals(Goal) -->
    (   { subsumes_term((_, _), Goal), Goal = (First, Rest) }
    ->  goals(First),
        goals(Rest)
    ;   [Goal]
    ).

branch_text(Roles, Goals0, Text) :-
    spelling_aside(Goals0, Goals),
    copy_term(Roles-Goals, Pairs-Named),
    maplist(take_role, Pairs),
    variant_sha1(Named, Text).

take_role(Role-Role).

spelling_aside(Term0, Term) :-
    (   compound(Term0)
    ->  compound_name_arguments(Term0, Name, Arguments0),
        maplist(spelling_aside, Arguments0, Arguments),
        compound_name_arguments(Term1, Name, Arguments),
        ( spelling(Term1, Usual) -> Term = Usual ; Term = Term1 )
    ;   Term = Term0
    ).

spelling(A > B, B < A).
spelling(A >= B, B =< A).
spelling(not(Goal), \+ Goal).
spelling(call(Goal), Goal).
spelling('$oracle'(_, Text, Options, Seen-_), @(Text, Options, Seen)).

% Roles pairs each variable with role(Name/N, Count): it first stands as argument N of Name,
% as Count others did before it.
variable_roles(Rule, Roles) :-
    spelling_aside(Rule, Plain),
    Plain =.. [_, Head, Body],
    (   compound(Head)
    ->  compound_name_arguments(Head, _, Arguments)
    ;   Arguments = []
    ),
    compound_name_arguments(Nameless, head, Arguments),
    roles(rule/0, [Nameless, Body], [], Roles).

roles(Place, Term, Roles0, Roles) :-
    (   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        foldl(argument_roles(Name), Arguments, 1-Roles0, _-Roles)
    ;   var(Term),
        \+ ( member(Variable-_, Roles0), Variable == Term )
    ->  aggregate_all(count, member(_-role(Place, _), Roles0), Count),
        Roles = [Term-role(Place, Count)|Roles0]
    ;   Roles = Roles0
    ).

argument_roles(Name, Argument, N-Roles0, Next-Roles) :-
    roles(Name/N, Argument, Roles0, Roles),
    Next is N + 1.
