"""Did the goals exercise the conditions that an edit touched? See prolog/gate_probes.pl."""

from __future__ import annotations

from collections import Counter

from orlog.gate.prover import Attempt
from orlog.running.spec import Spec


class Probes:
    """Watches each condition that one spec has more often than the other."""

    def __init__(self, old: Spec, new: Spec, attempt: Attempt) -> None:
        self._specs = old, new
        before, after = attempt.parent, attempt.child
        # A helper that only one spec has stands for its own conditions.
        helpers = before.predicates.keys() ^ after.predicates.keys()
        self._shown: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for spec, forms, sign in ((old, before, 1), (new, after, -1)):
            roots = sorted(forms.below(attempt.unproved))
            for key, (text, shown, callee) in spec.call(["conditions", roots]):
                if key in attempt.differing and callee not in helpers:
                    counts[text] += sign
                    self._shown.setdefault(text, f"{shown} in {key}")
        self._texts = [text for text, count in counts.items() if count]
        for spec in self._specs if self._texts else ():
            spec.extend(["probe", sorted(attempt.differing), self._texts])

    def missed(self) -> str | None:
        """Return a sentence on a condition that never held, or that binds nothing and never failed."""
        reports = [spec.call(["probed", self._texts]) for spec in self._specs]
        for text, old, new in zip(self._texts, *reports, strict=True):
            marks = {*old, *new}
            if "held" not in marks or marks == {"held"}:
                never = "failed" if "held" in marks else "held"
                return (
                    f"the edit touches {self._shown[text]}, which {never} on no goal. "
                    "Add an example or a fact on which it does."
                )
        return None
