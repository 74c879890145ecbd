"""What kind of edit was made, as far as the clauses of the two specs show."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from orlog.gate.goals import conjuncts
from orlog.gate.prover import CONSTRAINTS, Attempt
from orlog.gate.shapes import Number, key_of, lettered, parts, places, replaced
from orlog.terms import Term, Value, prolog_text

_ASKED = "$asked"


@dataclass(frozen=True)
class Edit:
    """The clauses of the parent and of the child, each by its text."""

    attempt: Attempt
    olds: dict[str, Term]
    news: dict[str, Term]

    @cached_property
    def lost(self) -> list[Term]:
        return [each for text, each in self.olds.items() if text not in self.news]

    @cached_property
    def gained(self) -> list[Term]:
        return [each for text, each in self.news.items() if text not in self.olds]

    def renumbered(self) -> str | None:
        """Return a sentence on a rule in which one number has changed, and nothing else.

        That cannot be a mere rewrite, so goals that show no difference have missed it.
        """
        reached = self.attempt.reached(self.attempt.unproved) & self.attempt.differing
        for key in sorted(reached):
            match _of(self.lost, key), _of(self.gained, key):
                case [old], [new] if found := _other_number(lettered(old), lettered(new)):
                    return f"{found} in {key}, and no goal fell between the two. Add an example."
        return None

    def new_rules(self, texts: Collection[str]) -> set[str]:
        """Return the parent's predicates that changed in more than their oracles with `texts`."""
        before, after = self.attempt.parent, self.attempt.child
        added = after.predicates.keys() - before.predicates.keys()
        asking = {key for key in added if CONSTRAINTS in after.below([key])}
        kept = {_oracle_text(part) for old in self.olds.values() for _, part in places(old)}

        def gone(goal: Value) -> bool:
            return _oracle_text(goal) in texts

        def stands_in(goal: Value) -> bool:
            text = _oracle_text(goal)
            return key_of(goal) in asking if text is None else text in texts or text not in kept

        def same(key: str) -> bool:
            olds = _of(list(self.olds.values()), key)
            rules = [_blanked(each, gone) for each in olds if not gone(each.args[1])]
            news = [_blanked(each, stands_in) for each in _of(list(self.news.values()), key)]
            # Any clauses may take the place of a fallback.
            return rules == (news if len(rules) == len(olds) else [n for n in news if n in rules])

        return {key for key in self.attempt.differing - added if not same(key)}


def _of(clauses: Sequence[Term], key: str) -> list[Term]:
    return [each for each in clauses if key_of(each.args[0]) == key]


def _oracle_text(goal: Value) -> str | None:
    return str.__str__(str(parts(goal)[0])) if key_of(goal) == "$oracle/3" else None


def _blanked(clause: Term, asks: Callable[[Value], bool]) -> str:
    """Return the text of `clause`, with a blank for each run of goals that `asks` accepts."""

    def blank(goal: Value) -> Value:
        if asks(goal):
            return _ASKED
        if key_of(goal) == ",/2":
            runs = groupby(map(blank, conjuncts(goal)), lambda each: each == _ASKED)
            goals = [each for asked, run in runs for each in ([_ASKED] if asked else run)]
            return goals[0] if len(goals) == 1 else Term(",", goals)
        return Term(goal.name, map(blank, goal.args)) if isinstance(goal, Term) else goal

    return prolog_text(lettered([clause.args[0], blank(clause.args[1])]))


def _other_number(old: Value, new: Value) -> str | None:
    """Say which number in the body of `old` gives `new`, if one outside an oracle's options does."""
    theirs, wanted = dict(places(new)), prolog_text(new)
    oracles = [path for path, part in places(old) if _oracle_text(part) is not None]
    for path, mine in places(old):
        other = theirs.get(path)
        if (
            path[0] == 1
            and isinstance(mine, Number)
            and isinstance(other, Number)
            and mine != other
            and not any(path[: len(each)] == each for each in oracles)
            and prolog_text(replaced(old, path, other)) == wanted
        ):
            return f"{prolog_text(mine)} has become {prolog_text(other)}"
    return None
