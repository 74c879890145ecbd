"""Testing what was not proved: which goals are tried, and in what order."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from orlog.gate import goals
from orlog.gate.bench import Bench, Over
from orlog.gate.comparison import Comparison
from orlog.gate.constraints import Constraints
from orlog.gate.domains import Domains
from orlog.gate.edits import Edit
from orlog.gate.probes import Probes
from orlog.gate.prover import Attempt
from orlog.gate.scratch import ScratchSession
from orlog.gate.search import Search
from orlog.gate.shapes import name_of, names
from orlog.gate.standins import StandIns
from orlog.gate.tally import Tally
from orlog.gate.trial import Side
from orlog.options import Options
from orlog.terms import Term, Value

_GOALS_FOR_CHANGED, _GOALS_FOR_CALLERS = 400, 100


class Testing:
    """The tests of one comparison."""

    def __init__(self, old: ScratchSession, new: ScratchSession, attempt: Attempt) -> None:
        self._old, self._new, self._attempt = old, new, attempt
        before, after = attempt.parent.predicates, attempt.child.predicates
        self._olds = goals.clauses(old.spec, sorted(before), attempt.differing)
        self._news = goals.clauses(new.spec, sorted(after), attempt.differing)
        self._edit = Edit(attempt, self._olds, self._news)
        self._every = list((self._olds | self._news).values())
        self._domains = Domains(self._every, [*before, *after])
        self._wanted = set(map(name_of, attempt.unproved))
        self._absent = set(map(name_of, before)) - set(map(name_of, after))

    def run(
        self, options: Options, tolerance: float, held_out: Sequence[Value] | None, *, ask: bool
    ) -> Comparison:
        tally, old, new = Tally(tolerance), self._old.spec, self._new.spec
        stand_ins = StandIns(self._edit, old.oracles, new.oracles, self._domains)
        constraints = Constraints(self._edit, old, self._domains)
        probes = Probes(old, new, self._attempt) if held_out is None else None
        with (
            _side(self._old, options, self._olds.values()) as parent,
            _side(self._new, options, self._news.values()) as child,
            contextlib.suppress(Over),
        ):
            bench = Bench(parent, child, self._attempt.judged, tally)
            search = Search(
                bench, self._attempt, self._domains, stand_ins, ask=ask and not options.offline
            )
            self._check_examples(search, tally)
            if held_out is None:
                known = goals.ledger_goals(self._old, self._domains, self._wanted)
                search.check_all((each for each in known if self._runs(each)), listed=True)
            else:
                tally.note("The verdict rests on held-out answers, and on the examples.")
                search.check_all(held_out, listed=True)
            constraints.check_kept(bench)
            if probes is None:
                for generator, count in self._generators():
                    search.check_errors(generator, count)
            else:
                for generator, count in self._generators():
                    search.explore(generator, count)
                if not tally.doubts:
                    search.check_all(search.supposer.search())
                constraints.check_added(bench)
                # What stands in for an oracle is judged by that oracle's settled answers alone.
                if stand_ins.new_rules and not tally.disagreements:
                    tally.missed = probes.missed() or self._edit.renumbered()
        comparison = tally.comparison(self._attempt.changed)
        return dataclasses.replace(comparison, usage=child.asking.budget.usage)

    def _runs(self, goal: Value) -> bool:
        return names(goal).isdisjoint(self._absent)

    def _check_examples(self, search: Search, tally: Tally) -> None:
        proved = set(map(name_of, self._attempt.judged)) - self._wanted
        for example in goals.examples(self._old.spec):
            self._domains.read(example.goal)
            used = names(example.goal)
            if self._runs(example.goal) and (used & self._wanted or not used & proved):
                search.check_example(example)
        if tally.refutations:
            raise Over

    def _generators(self) -> Iterator[tuple[goals.Generator, int]]:
        """Yield a source of goals for each predicate that is not proved, and how many it gets."""
        attempt, edited = self._attempt, self._edit.lost + self._edit.gained
        for key in sorted(attempt.unproved, key=lambda key: key not in attempt.changed):
            suspect = key in attempt.changed or not attempt.changed
            generator = goals.Generator(key, self._domains, self._every, edited)
            yield generator, _GOALS_FOR_CHANGED if suspect else _GOALS_FOR_CALLERS


def _side(
    session: ScratchSession, options: Options, clauses: Iterable[Term]
) -> contextlib.closing[Side]:
    return contextlib.closing(Side(session, options, sees_unknown="outcome" in names([*clauses])))
