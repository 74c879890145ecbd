"""An oracle that a step works on: its place in the text, and what the ledger knows of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from orlog.clauses import Clause, arguments, check_clauses, variables
from orlog.errors import Rejected
from orlog.questions.claim import Claim
from orlog.questions.question import Oracle, substituted, unifiable
from orlog.refine.printing import conjuncts, name_for, option_text
from orlog.refine.source import Edit, Placed, Statement, edited
from orlog.refine.version import Version
from orlog.running.spec import Written
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import encode


@dataclass(frozen=True, slots=True)
class Case:
    """A settled question."""

    inputs: Mapping[str, Value]
    outputs: Mapping[str, Value] | None
    """Empty for "yes", and None for "no" or "no value fits"."""


class Target:
    """One `@` of one version of the spec."""

    def __init__(
        self, version: Version, written: Written, statement: Statement, placed: Placed
    ) -> None:
        self.version, self.written = version, written
        self._statement, self._placed = statement, placed
        self.name = written.site.predicate
        self.oracle = placed.term
        self.text = str.__str__(str(written.text))
        options = placed.term.args[-1]
        self.options: list[Value] = options if isinstance(options, list) else []

    @cached_property
    def head(self) -> Value:
        """The head of the fallback. An `@` inside a body gets a predicate of its own."""
        if self.written.site.fallback:
            return self._statement.head
        names = self.written.names
        if any(each.name not in names for each in variables(self._placed.term)):
            raise Rejected("Its options are computed by the clause around it.")
        name = self.version.free_name(name_for(self.text), len(names))
        return Term(name, map(Var, names)) if names else name

    @property
    def oracle_text(self) -> str:
        """The `@` as it is written."""
        return self.version.text[slice(*self._placed.span)]

    @property
    def clause(self) -> str:
        """The oracle as a fallback clause."""
        return f"{prolog_text(self.head)} :-\n    {self.oracle_text}."

    def asks(self, oracle: Oracle) -> bool:
        """Tell whether a question to `oracle` is one that this `@` could put."""
        declared = {name: kind for name, kind in oracle.types.items() if kind != "any"}
        mine = self.written.types
        return (
            oracle.text == self.text
            and oracle.settings.solver == self.written.settings.solver
            and sorted([*oracle.input_names, *oracle.types]) == sorted(self.written.names)
            and declared.keys() == mine.keys()
            and all(unifiable(mine[name], declared[name]) for name in mine)
        )

    @cached_property
    def claims(self) -> list[Claim]:
        """What the ledger holds of this oracle, settled or not."""
        for question in self.version.uncounted(self.written):
            if self.asks(question.oracle) and self.written.site.fallback:
                self.version.replay(prolog_text(substituted(self.head, question.inputs)))
            elif self.asks(question.oracle):
                self.version.replay(self.oracle_text, question.inputs)
        constants = {
            f"Argument{n}": arg for n, arg in enumerate(arguments(self._statement.head), 1)
        }
        return [
            claim
            for claim in self.version.claims(self.written)
            if claim.question
            and self.asks(claim.question.oracle)
            and all(constants.get(name, v) == v for name, v in claim.question.inputs.items())
        ]

    @property
    def calls(self) -> int:
        """How many calls its answers took."""
        return sum(
            {claim.id: claim.certificate.get("samples", 0) for claim in self.claims}.values()
        )

    @property
    def dissent(self) -> float:
        """The share of its votes that lost. All the votes on an undecided question did."""
        lost = total = 0
        for claim in self.claims:
            votes = [count for _, count in claim.candidates] or [1]
            total += sum(votes)
            lost += sum(votes) - max(votes) * (claim.truth is not None)
        return lost / total if total else 0.0

    @cached_property
    def outputs(self) -> list[str]:
        """The variables that it is typed to give, or has most often been asked for."""
        modes = Counter(tuple(c.question.oracle.types) for c in self.claims if c.question)
        return list(max(modes, key=modes.__getitem__, default=self.written.types))

    @property
    def inputs(self) -> list[str]:
        """The other variables that the model sees."""
        own = {each.name for each in variables(self._statement.term)}
        return [name for name in self.written.names if name in own and name not in self.outputs]

    @cached_property
    def cases(self) -> list[Case]:
        """The questions that a model or a person has settled, and that no rule above answers."""
        found: dict[str, Case] = {}
        for claim in self.claims:
            question = claim.question
            if question and claim.truth is not None and list(question.oracle.types) == self.outputs:
                case = self._case(question.claim(), claim)
                if case and self._reached(case):
                    found[repr(case.inputs)] = case
        for ruling in self.version.engine.ledger.rulings():
            pattern = self.head if self.written.site.fallback else self._inline_claim()
            if (ruling.truth or not self.outputs) and (case := self._case(pattern, ruling)):
                found[repr(case.inputs)] = case
        return list(found.values())

    @cached_property
    def example_values(self) -> list[tuple[dict[str, Value], Value]]:
        """The values that each ground example of the head gives its variables, and its status."""
        found = []
        for statement in self.version.statements:
            values: dict[str, Value] = {}
            match statement.term:
                case Term(":-", (Term("example", (goal, status)),)) if not any(variables(goal)):
                    if unifiable(self.head, goal, values):
                        found.append((values, status))
        return found

    def goal(self, case: Case) -> Value:
        """Return the head with the inputs of `case`."""
        return substituted(self.head, case.inputs)

    def guards(self) -> list[Value]:
        """Return goals that hold only where a fallback would be tried: no clause above answers."""
        if self.written.settings.many:
            raise Rejected("It gives many answers, and rules cannot tell when there are no more.")
        if not self.written.site.fallback:
            return []
        if self._siblings[-1] is not self._statement:
            raise Rejected("It is not the last clause of its predicate.")
        general = substituted(self.head, dict.fromkeys(self.written.types, Var("_")))
        above = [each for each in self._siblings[:-1] if "!" not in conjuncts(each.body)]
        guards: list[Value] = []
        if self.version.has_facts(*self._statement.defines):
            guards.append(Term("\\+", [Term("clause", (general, "true"))]))
        for number, each in enumerate(rule for rule in above if rule.body != "true"):
            if not self._through_table(each):
                guards.append(Term("\\+", [self._retried(each, general, number)]))
        return guards

    def with_rules(self, rules: str, helpers: str = "") -> str:
        """Return the spec with `rules` before this oracle, which stays as their fallback."""
        if not self.written.site.fallback:
            return self.with_clauses(f"{rules}\n{self.clause}", helpers)
        return self._edited([self._before(rules)], helpers)

    def with_clauses(self, clauses: str, helpers: str = "") -> str:
        """Return the spec with `clauses` in place of this oracle."""
        if self.written.site.fallback:
            return self._edited([self._before(clauses, self._statement.span[1])], helpers)
        call = (*self._placed.span, prolog_text(self.head))
        return self._edited([call], f"{clauses}\n\n{helpers}".strip())

    def with_options(self, options: Sequence[Value], note: str) -> str:
        """Return the spec with more options on this oracle, and a comment above its clause."""
        added = ", ".join(map(option_text, options))
        if len(self._placed.parts) == 1:
            end = self._placed.parts[0][1]
            edit = (end, end, f", [{added}]")
        else:
            start = self.version.text.index("[", self._placed.parts[1][0]) + 1
            edit = (start, start, added + ", " * bool(self.options))
        return self._edited([self._before(note), edit])

    @cached_property
    def _siblings(self) -> list[Statement]:
        return [each for each in self.version.statements if each.defines == self._statement.defines]

    def _before(self, text: str, replacing_to: int | None = None) -> Edit:
        start = self._statement.span[0]
        shares_line = self.version.text[:start].rpartition("\n")[2].strip()
        return (
            start,
            replacing_to or start,
            "\n" * bool(shares_line) + text + "\n" * (not replacing_to),
        )

    def _edited(self, edits: Sequence[Edit], helpers: str = "") -> str:
        text, end = self.version.text, self._siblings[-1].span[1]
        rest = text[end:].partition("\n")[0]
        end += len(rest) if rest.strip()[:1] in ("", "%") else 0
        return edited(text, [*edits, (end, end, f"\n\n{helpers}" if helpers else "")])

    def _inline_claim(self) -> Value:
        pairs = [Term("=", (name, Var(name))) for name in sorted(self.written.names)]
        return Term("@", (self.written.text, pairs))

    def _case(self, pattern: Value, claim: Claim) -> Case | None:
        values: dict[str, Value] = dict(claim.question.inputs) if claim.question else {}
        if not unifiable(pattern, claim.goal, values):
            return None
        wanted = [*self.inputs, *(self.outputs if claim.truth else ())]
        if any(variables([values.get(name, Var(name)) for name in wanted])):
            return None
        outputs = {name: values[name] for name in self.outputs} if claim.truth else None
        return Case({name: values[name] for name in self.inputs}, outputs)

    def _reached(self, case: Case) -> bool:
        if not self.written.site.fallback or len(self._siblings) == 1:
            return True
        met = self.version.replay(prolog_text(self.goal(case)))
        return met is None or any(c.question and self.asks(c.question.oracle) for c in met.claims)

    def _through_table(self, above: Statement) -> bool:
        """Tell whether the rule `above` leads back here through a table, and so cannot be negated.

        A tabled "yes" needs no guard: the table drops repeats, and keeps whatever `above` proves.
        """
        request = ["tabled_cycle", encode(above.body), *self._statement.defines]
        cycle = self.version.spec.call(request)
        if cycle and (cycle != "own" or self.outputs):
            raise Rejected(
                "A clause above it calls it again through a table, so no rule can wait for that "
                "clause to fail."
            )
        return bool(cycle)

    def _retried(self, above: Statement, general: Value, number: int) -> Value:
        """Return a goal that holds when the rule `above` gives a solution to this call."""
        try:
            check_clauses([Clause("above", above.body)], self.version.harmless)
        except Rejected as reason:
            raise Rejected(f"A clause above it cannot safely be run twice: {reason}") from None
        names = {each.name for each in variables(above.term)} - {"_"}
        renaming: dict[str, Value] = {name: Var(f"{name}#above{number}") for name in names}
        body = above.body
        for mine, theirs in zip(arguments(general), arguments(above.head), strict=True):
            if Var("_") in (mine, theirs):
                continue
            if isinstance(theirs, Var) and theirs.name in names:
                renaming[theirs.name] = mine
                names.remove(theirs.name)
            else:
                own = Var(f"#{len(renaming)}")
                renaming[own.name] = mine
                body = Term(",", (Term("=", (own, theirs)), body))
        return substituted(body, renaming)


def targets(version: Version) -> list[Target]:
    """Return the oracles in the spec's own file that have a fixed text, in its order."""
    spec, found = version.spec, []
    left = [each for each in spec.oracles if each.site.file == str(spec.path)]
    for statement in (each for each in version.statements if each.oracles):
        line = version.text.count("\n", 0, statement.span[0]) + 1
        # An oracle in a constraint, a grammar rule or a `=>` rule is left alone.
        if statement.defines[0] in ("false", ":-", "-->", "=>", ":"):
            continue
        for placed in statement.oracles:
            text = placed.term.args[0]
            same = [each for each in left if (each.site.line, each.text) == (line, text)]
            if same and isinstance(text, str):
                left.remove(same[0])
                found.append(Target(version, same[0], statement, placed))
    return found
