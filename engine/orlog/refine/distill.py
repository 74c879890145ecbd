"""distill: rules in front of an oracle, for what the ledger shows it to do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from orlog.clauses import Clause, arguments, indicator, parse_clauses, variables
from orlog.errors import Rejected
from orlog.gate.tally import counted
from orlog.prompt import Prompt
from orlog.questions.question import substituted, unifiable
from orlog.refine.bench import Bench, Passed
from orlog.refine.candidates import check_candidate
from orlog.refine.constraints import Exceptions
from orlog.refine.features import MISSING, MOST_SOLUTIONS, Feature, find_features
from orlog.refine.holdout import LEAST_HELD_OUT, LUCK, Score, luck, splits
from orlog.refine.printing import clause_text, conjunction, conjuncts, model_clause_text
from orlog.refine.source import argument_names
from orlog.refine.target import Case, Target
from orlog.terms import Term, Value, Var, prolog_text

LEAST_CASES = 24
MOST_CASES = 5_000

_SHOWN = 16
_INSTRUCTIONS = """\
Write Prolog rules that give the same answers as the oracle, for cases like those shown.
A rule for "no" ends with `!, fail`. Use the predicates shown and comparisons. Do not name single \
cases. Leave out what you are unsure of: the oracle will answer it. Reply with only the rules."""
_EXAMPLE = (
    "heavy(Box) :-\n    @(\"'Box' needs two people\").\n\n"
    "heavy(b1): yes  % weight(b1, 41), colour(b1, red)\n"
    "heavy(b2): no  % weight(b2, 12), colour(b2, red)\n"
    "heavy(b3): yes  % weight(b3, 30), colour(b3, blue)\n"
    "heavy(b4): no  % weight(b4, 22), colour(b4, blue)",
    "heavy(Box) :- weight(Box, Weight), Weight >= 30.\n"
    "heavy(Box) :- weight(Box, Weight), Weight =< 22, !, fail.",
)


@dataclass(frozen=True, slots=True)
class _Rule:
    """Where `goals` hold, they bind the outputs; or if `refuses`, the answer is "no"."""

    goals: Sequence[Value]
    refuses: bool


def distill(bench: Bench, target: Target) -> Passed:
    """Return the spec with rules from the search or, failing that, from the model."""
    if target.written.best_grade == "verified":
        raise Rejected("Its answers are verified, and rules learnt from them would not be.")
    still = _Still(bench, target)
    reasons = []
    for attempt in [still.searched] * bench.search + [still.proposed] * (not bench.offline):
        try:
            return attempt()
        except Rejected as reason:
            reasons.append(str(reason))
    raise Rejected(" ".join(reasons) or "With no search and no model, nothing can propose rules.")


class _Still:
    def __init__(self, bench: Bench, target: Target) -> None:
        self._bench, self._target = bench, target
        self._guards, self._exceptions = target.guards(), Exceptions(target)
        self._cases = cases = target.cases[-MOST_CASES:]
        if len(cases) < LEAST_CASES:
            held = counted(len(cases), "settled answer")
            raise Rejected(f"The ledger has {held} that no rule gives; it takes {LEAST_CASES}.")
        self._answers = dict(
            sorted(
                {repr(case.outputs): case.outputs for case in cases}.items(),
                key=lambda each: (each[1] is None, each[0]),
            )
        )
        if len(self._answers) == 1:
            raise Rejected("Every settled answer is the same, so nothing shows where a rule stops.")
        self._numbers = {key: number for number, key in enumerate(self._answers)}
        self._labels = [self._numbers[repr(case.outputs)] for case in cases]
        self._keys = [repr(case.inputs) for case in cases]
        self._seen, self._held = splits(self._keys, self._labels)[0]

    @cached_property
    def _features(self) -> list[Feature]:
        version = self._target.version
        return find_features(
            {name: [case.inputs[name] for case in self._cases] for name in self._target.inputs},
            version.plain,
            lambda goals: version.solutions(goals, MOST_SOLUTIONS),
            argument_names(version.statements),
        )

    def searched(self) -> Passed:
        from orlog.refine.search import search

        found = search(self._features, self._keys, self._labels, self._bench.tolerance)
        if not found:
            hint = " If a few answers may be wrong, set a tolerance." * (not self._bench.tolerance)
            raise Rejected(f"The search found no rule that the held-out answers bear out.{hint}")
        rules = []
        for each in found:
            outputs = list(self._answers.values())[each.label]
            results = [Term("=", (Var(name), value)) for name, value in (outputs or {}).items()]
            rules.append((_Rule([*_inlined(each.goals), *results], outputs is None), each.held_out))
        return self._gated(rules, [], frozenset().union(*(each.cases for each in found)), "search")

    def proposed(self) -> Passed:
        shown = [self._seen[n] for n in range(0, len(self._seen), -(-len(self._seen) // _SHOWN))]
        lines = [self._described(number) for number in sorted(shown, key=self._keys.__getitem__)]
        question = "\n".join([self._target.clause, "", *lines])
        prompt = Prompt(_INSTRUCTIONS, [_EXAMPLE], question, 300, self._pattern())
        return self._bench.propose("distill", self._target.clause, prompt, self._judge)

    def _described(self, number: int) -> str:
        case = self._cases[number]
        facts: dict[str, None] = {}
        for feature in self._features:
            if feature.length == 1 and (rank := feature.ranks[number]) != MISSING:
                goals = [*feature.path, *[feature.subject] * (feature.kind == "test" and rank)]
                query = substituted(conjunction(goals), case.inputs)
                for solution in (self._target.version.solutions([query], 0) or [[]])[0]:
                    facts |= dict.fromkeys(map(prolog_text, conjuncts(solution)))
        about = f"  % {', '.join(list(facts)[:8])}" if facts else ""
        return f"{self._answered(case)}{about}"[:400]

    def _answered(self, case: Case) -> str:
        goal = substituted(self._target.goal(case), case.outputs or {})
        return f"{prolog_text(goal)}: {'no' if case.outputs is None else 'yes'}"

    def _pattern(self) -> str | None:
        """Return a pattern for one or two rules, each with one test of one feature."""
        bodies = []
        for feature in self._features[:20]:
            if feature.kind == "test":
                tests = [r"(\\\+ )?" + re.escape(_plain(feature.subject))]
            elif feature.kind == "number":
                tests = [f"{_plain(feature.subject)} (=<|>=) -?[0-9]{{1,9}}"]
            else:
                labels = "|".join(re.escape(prolog_text(each)) for each in feature.domain)
                tests = [f"{_plain(feature.subject)} == ({labels})"]
            bodies.append(", ".join([*(re.escape(_plain(goal)) for goal in feature.path), *tests]))
        if not bodies or self._target.outputs:
            return None
        rule = f"{re.escape(prolog_text(self._target.head))} :- ({'|'.join(bodies)})"
        return f"{rule}\\.(\n{rule}, !, fail\\.)?"

    def _judge(self, reply: str) -> Passed:
        rules, helpers = self._read(reply)
        said = list(self._run(rules, helpers))
        tolerance, labels = self._bench.tolerance, self._labels
        scores = [Score.of(each, labels, self._held) for each in said]
        for number, (each, score) in enumerate(zip(said, scores, strict=True), 1):
            if (shown := Score.of(each, labels, self._seen)).refuted(tolerance):
                answer = self._answered(self._cases[shown.wrong[0]])
                raise Rejected(f"Rule {number} is wrong here. The oracle's answer is {answer}.")
            # Naming a held-out case would let the next attempt write it in.
            if score.refuted(tolerance) or len(score.right) < LEAST_HELD_OUT:
                raise Rejected(
                    f"Rule {number} gets {len(score.right)} right and {len(score.wrong)} wrong "
                    "of the cases that were not shown. A rule must hold beyond the cases shown."
                )
        if luck(said, labels, self._held) > LUCK:
            raise Rejected("The rules settle too few cases to do better than luck.")
        covered = frozenset().union(*said)
        return self._gated(list(zip(rules, scores, strict=True)), helpers, covered, "model")

    def _read(self, reply: str) -> tuple[list[_Rule], list[Clause]]:
        target = self._target
        own = indicator(target.head)
        rules, helpers, checked = [], [], []
        for clause in parse_clauses(reply):
            goals = conjuncts(clause.body)
            if indicator(clause.head) != own:
                helpers.append(clause)
            elif not (
                goals and indicator(goals[0])[0] == "@" and arguments(goals[0])[0] == target.text
            ):
                refuses = goals[-1:] in (["fail"], ["false"])
                goals = goals[: len(goals) - refuses]
                goals = goals[: len(goals) - (goals[-1:] == ["!"])]
                checked.append(Clause(Term("orlog_rule", [clause.head]), conjunction(goals)))
                rules.append(self._rule(clause.head, goals, refuses))
        if not rules:
            raise Rejected(f"There is no rule for {prolog_text(target.head)}.")
        check_candidate(target.version, [*checked, *helpers], None, oracles=False)
        return rules, helpers

    def _rule(self, head: Value, goals: Sequence[Value], refuses: bool) -> _Rule:
        """Return a model's clause in the variables of the oracle's own head."""
        target = self._target
        theirs: dict[str, Value] = {}
        if not unifiable(target.head, head, theirs) or {*target.inputs, *target.outputs} - {
            *theirs
        }:
            raise Rejected(f"The head of a rule must have the form {prolog_text(target.head)}.")
        names = {each.name for each in variables([head, *goals])} - {"_"}
        renaming: dict[str, Value] = {name: Var(f"{name}#model") for name in names}
        tied = []
        for name in [*target.inputs, *([] if refuses else target.outputs)]:
            if isinstance(value := theirs[name], Var) and value.name in names:
                renaming[value.name] = Var(name)
                names.remove(value.name)
            elif value != Var("_"):
                tied.append(name)

        def ties(among: Sequence[str]) -> list[Value]:
            return [
                Term("=", (Var(n), substituted(theirs[n], renaming))) for n in tied if n in among
            ]

        body = [substituted(goal, renaming) for goal in goals]
        return _Rule([*ties(target.inputs), *body, *ties(target.outputs)], refuses)

    def _run(
        self, rules: Sequence[_Rule], helpers: Sequence[Clause]
    ) -> Iterator[Mapping[int, int]]:
        """Yield what each rule says of the cases that no rule before it took."""
        version, outputs = self._target.version, self._target.outputs
        taken: set[int] = set()
        with version.trial("\n".join([version.text, *map(str, helpers)])) as trial:
            for rule in rules:
                goal = Term(
                    ",", (Term("=", (Var("_"), list(map(Var, outputs)))), conjunction(rule.goals))
                )
                found = trial.solutions([substituted(goal, case.inputs) for case in self._cases], 0)
                if found is None:
                    raise Rejected("A rule raises an error, or does not end.")
                said = {}
                for number, solutions in enumerate(found):
                    if solutions and number not in taken:
                        values = arguments(arguments(solutions[0])[0])[0]
                        answer = None if rule.refuses else dict(zip(outputs, values, strict=True))  # type: ignore[arg-type]
                        said[number] = self._numbers.get(repr(answer), -1)
                taken.update(said)
                yield said

    def _gated(
        self,
        rules: Sequence[tuple[_Rule, Score]],
        helpers: Sequence[Clause],
        covered: frozenset[int],
        proposer: str,
    ) -> Passed:
        target = self._target
        clauses = "\n".join(
            f"% Distilled by {proposer}: agrees with {len(score.right)} of "
            f"{counted(score.count, 'held-out answer')}.\n{self._clause(rule)}"
            for rule, score in rules
        )
        rest = "\n\n".join(
            f"% Distilled with the rules for {target.name}.\n{model_clause_text(each)}"
            for each in helpers
        )
        passed = self._bench.gate(
            target, lambda _: target.with_rules(clauses, rest), ask=False, settled_only=True
        )
        note = (
            f"{counted(len(rules), 'rule')} from the {proposer}, "
            f"for {len(covered):,} of {counted(len(self._cases), 'settled answer')}"
        )
        return Passed(
            passed.text, passed.verdict, f"{passed.evidence}; {note}", repr(sorted(covered))
        )

    def _clause(self, rule: _Rule) -> str:
        target = self._target
        # With an input unbound, a rule would pick a value for it, and its cut would hide the rest.
        bound = [
            Term("ground", [Var(name)])
            for name in target.inputs
            if not _needs_bound(rule.goals, Var(name))
        ]
        checks = [
            each.args[0]
            for each in target.options
            if isinstance(each, Term) and each.name == "check" and not rule.refuses
        ]
        ending = ["!", "fail"] if rule.refuses else ["!"]
        checks += self._exceptions.guards(refuses=rule.refuses)
        return clause_text(target.head, [*bound, *self._guards, *rule.goals, *checks, *ending])


def _needs_bound(goals: Sequence[Value], variable: Var) -> bool:
    """Tell whether the first goal to mention `variable` fails if it is unbound."""
    goal = next((each for each in goals if variable in variables(each)), "true")
    return indicator(goal) in (("number", 1), ("==", 2)) and arguments(goal)[0] == variable


def _inlined(goals: Sequence[Value]) -> list[Value]:
    """Write `kind(R, Kind), Kind == meal` as `kind(R, meal)`."""
    for goal in goals:
        match goal:
            case Term("==", (Var(name), str() as label)) if "#" in name:
                return _inlined(
                    [substituted(each, {name: label}) for each in goals if each != goal]
                )
    return list(goals)


def _plain(goal: Value) -> str:
    """Return a goal with variable names that can be read back."""
    return prolog_text(
        substituted(goal, {v.name: Var(v.name.replace("#", "")) for v in variables(goal)})
    )
