:- module(orlog_prelude, []).

/** <module> The predicates that every spec can call

`user` inherits from this module, so a spec that defines one of these names gets
its own. All that is visible here is visible to specs: keep helpers elsewhere.
The clauses run only when native code calls them; solve.pl has its own tags.
*/

:- set_module(base(system)).
:- meta_predicate outcome(0, ?), action(+, 0, +).
:- module_transparent '$oracle'/4.

'$oracle'(Site, Text, Options, Names) :-
    context_module(M),
    orlog_solve:reenter(M:'$oracle'(Site, Text, Options, Names)).

%!  reject(+Reason) is failure.
%
%   In a guard: fail, and hand Reason to the next attempt.

reject(Reason) :-
    orlog_guard:reject_because(Reason).

%!  outcome(:Goal, -Status) is multi.
%
%   Status is `true` for each answer of Goal, `false`, or `unknown`.

outcome(Goal, Status) :-
    orlog_solve:reenter(orlog_prelude:outcome(Goal, Status)).

%!  action(+Key, :Goal, +Options) is semidet.
%
%   Run Goal, which changes the world, once for each Key.

action(Key, M:Goal, Options) :-
    orlog_solve:reenter(M:action(Key, Goal, Options)).

%!  passage(+Document, -Span, -Text) is nondet.
%
%   Text is a passage of Document, and Span is Start-End in characters.

passage(Document, Span, Text) :-
    orlog_builtins:python_goal(passage(Document, Span, Text)).

%!  valid_plan(+DomainFile, +Problem, +Plan) is semidet.
%
%   Plan solves the PDDL text Problem. A rejection names the step that fails.

valid_plan(DomainFile, Problem, Plan) :-
    orlog_solve:reenter(orlog_prelude:valid_plan(DomainFile, Problem, Plan)).

%!  plan(+DomainFile, +Problem, -Plan) is semidet.
%
%   Plan solves the PDDL text Problem. Fails if provably none does.

plan(DomainFile, Problem, Plan) :-
    orlog_solve:reenter(orlog_prelude:plan(DomainFile, Problem, Plan)).

%!  python_passes(+Code, +Tests) is semidet.
%
%   The pytest module Tests passes against Code, in a sandbox.

python_passes(Code, Tests) :-
    orlog_solve:reenter(orlog_prelude:python_passes(Code, Tests)).
