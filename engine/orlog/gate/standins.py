"""Oracles of the parent's whose settled answers the child has matched with other oracles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from orlog.gate.domains import Domains
from orlog.gate.edits import Edit
from orlog.gate.evidence import Pair
from orlog.gate.shapes import lettered, names
from orlog.gate.trial import Outcome
from orlog.running.spec import Written


class StandIns:
    """A stand-in answers for an oracle. It does not answer for the rules that use that oracle."""

    def __init__(
        self, edit: Edit, old: Sequence[Written], new: Sequence[Written], domains: Domains
    ) -> None:
        self._edit, self._domains = edit, domains
        self._rewordings = list(_rewordings(old, new))
        self._replaced: set[str] = set()
        self.reworded: dict[str, str] = {}
        """The parent's text for both texts of an oracle that takes and gives the same values."""
        self.new_rules = edit.attempt.differing
        """The predicates that changed in more than their oracles."""

    def learn(self, pair: Pair) -> None:
        """Take note of a goal on which the two agree."""
        old, new = pair.parent.oracles, pair.child.oracles
        texts = {asked.text for asked in old - new}
        if not new - old or texts <= self._replaced:
            return
        self._replaced |= texts
        self.new_rules = self._edit.new_rules(self._replaced)
        for mine, theirs, variables in self._rewordings:
            if mine in texts:
                self.reworded |= {mine: mine, theirs: mine}
                for name in variables:
                    self._domains.of_oracle(mine, name).merge(self._domains.of_oracle(theirs, name))

    def __bool__(self) -> bool:
        return bool(self._replaced)

    def excuse(self, outcome: Outcome) -> bool:
        """Tell whether the parent's goal hangs on an oracle that was recast, and on no new rule.

        No answer to such an oracle says what its stand-ins would answer, as one does for a rewording.
        """
        recast = self._replaced - self.reworded.keys()
        if all(asked.text not in recast for asked in outcome.unasked.values()):
            return False
        attempt = self._edit.attempt
        return self.new_rules.isdisjoint(attempt.reached(attempt.parent.named(names(outcome.goal))))


def _rewordings(
    old: Sequence[Written], new: Sequence[Written]
) -> Iterator[tuple[str, str, Sequence[str]]]:
    """Yield both texts, and the variables, of each oracle that keeps its place and its types."""

    def shape(each: Written) -> object:
        types = [lettered(each.types.get(name, "any")) for name in sorted(each.names)]
        return each.site.fallback, sorted(each.names), types, each.settings.many

    for key in dict.fromkeys(each.site.predicate for each in old):
        before, after = (
            [each for each in side if each.site.predicate == key] for side in (old, new)
        )
        texts = [[str.__str__(str(each.text)) for each in side] for side in (before, after)]
        for mine, theirs, first, second in zip(before, after, *texts, strict=False):
            moved = first != second and (first in texts[1] or second in texts[0])
            if len(before) == len(after) and shape(mine) == shape(theirs) and not moved:
                yield first, second, mine.names
