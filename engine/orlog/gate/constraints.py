"""The child must respect the parent's constraints, and its own must rule out no answer."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from orlog.gate.bench import Bench, Over
from orlog.gate.comparison import Counterexample
from orlog.gate.domains import Domains
from orlog.gate.edits import Edit
from orlog.gate.goals import Generator, conjuncts
from orlog.gate.prover import CONSTRAINTS, Forms
from orlog.gate.shapes import key_of, lettered, names, variables
from orlog.gate.trial import Ending
from orlog.running.spec import Spec
from orlog.terms import Term, Value, prolog_text

_GOALS_EACH = 100


class Constraints:
    """The constraints of both specs, each as its body. Make this before any probe is set."""

    def __init__(self, edit: Edit, parent: Spec, domains: Domains) -> None:
        self._attempt, self._domains = edit.attempt, domains
        self._olds, self._news = _bodies(edit.olds.values()), _bodies(edit.news.values())
        shared = edit.attempt.parent.predicates.keys() & edit.attempt.child.predicates.keys()
        self._changeable = set(parent.call(["changeable", sorted(shared)]))

    def check_kept(self, bench: Bench) -> None:
        """Refute the child if it makes a constraint's body hold, and doubt it if it lacks one."""
        for body in self._olds:
            for goal in {prolog_text(goal): goal for goal in self._attempts(body)}.values():
                _check_never(bench, goal)
            if _absent(body, self._news) and _asking(self._attempt.child, body):
                never = prolog_text(lettered(body))
                reason = (
                    f"the child lacks the constraint against {never}, so an oracle could break it."
                )
                bench.tally.doubts.append((reason, None))

    def check_added(self, bench: Bench) -> None:
        """Doubt a new constraint on an oracle, unless settled answers show that it never applies."""
        forms = self._attempt.child
        used = forms.below(self._attempt.unproved, _is_predicate)
        for body in map(lettered, self._news):
            if _absent(body, self._olds) and not _asking(forms, body).isdisjoint(
                {*used, CONSTRAINTS}
            ):
                old = bench.parent.run(body)
                if old.ending is not Ending.CLOSED or old.answers or not old.settled:
                    reason = (
                        f"the child adds a constraint against {prolog_text(body)}, "
                        "which could rule out an answer that the parent would accept."
                    )
                    bench.tally.doubts.append((reason, None))

    def _attempts(self, body: Value) -> Iterator[Value]:
        """Yield instances of `body`, also after adding the dynamic facts that it asks for."""
        if "$oracle" in names(body):
            return
        yield lettered(body)
        generator = Generator(CONSTRAINTS, self._domains, [Term(":-", ["false", body])], [])
        for _ in range(_GOALS_EACH):
            yield (goal := generator.draw())
            facts = [each for each in conjuncts(goal) if key_of(each) in self._changeable]
            if facts and not variables(facts):
                for fact in facts:
                    goal = Term(",", [Term("assertz", [fact]), goal])
                yield goal


def _check_never(bench: Bench, goal: Value) -> None:
    for instance in list(bench.child.run(goal).answers.values())[:1]:
        if not (old := bench.parent.run(instance)).answers:
            shown = Counterexample(prolog_text(instance), old.text(), "true")
            bench.tally.refute("the child breaks a constraint of the parent.", shown)
            raise Over
    bench.check_time()


def _bodies(clauses: Iterable[Term]) -> list[Value]:
    return [clause.args[1] for clause in clauses if key_of(clause.args[0]) == CONSTRAINTS]


def _is_predicate(key: str) -> bool:
    return key != CONSTRAINTS


def _asking(forms: Forms, body: Value) -> set[str]:
    """Return the predicates with an oracle that `body` reaches, and false/0 if it has one itself."""
    reached = forms.below(forms.named(names(body) - {"false"}), _is_predicate)
    known = forms.predicates
    asking = {key for key in reached & known.keys() if CONSTRAINTS in known[key].needs}
    return asking | ({CONSTRAINTS} if "$oracle" in names(body) else set())


def _absent(body: Value, others: Iterable[Value]) -> bool:
    """Tell whether none of `others` has the goals of `body`, in any order."""
    goals, texts = conjuncts(body), {prolog_text(lettered(conjuncts(each))) for each in others}
    orders = itertools.permutations(goals) if len(goals) <= 6 else [goals]
    return all(prolog_text(lettered(list(order))) not in texts for order in orders)
