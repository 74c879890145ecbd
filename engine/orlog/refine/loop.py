"""`refine`: chooses the oracles and the steps, and adds up what they did."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from orlog.engine import Engine
from orlog.errors import Rejected, UsageError
from orlog.options import suggestion
from orlog.refine.bench import Bench, Passed
from orlog.refine.decompose import decompose
from orlog.refine.distill import distill
from orlog.refine.draft import draft
from orlog.refine.formalize import formalize
from orlog.refine.report import Refinement, Saving, Step, unified_diff
from orlog.refine.source import with_line_endings
from orlog.refine.target import Target, targets

_STEPS = {"decompose": decompose, "formalize": formalize, "distill": distill}
_DISSENT = 0.15
"""With no step named, an oracle is split only if this share of its votes lose: parts cost more."""


def refine(
    engine: Engine,
    named: str | None = None,
    /,
    *,
    step: str | None = None,
    oracle: str | None = None,
    document: str | os.PathLike[str] | None = None,
    depth: int = 1,
    tolerance: float = 0.0,
    search: bool = True,
    **options: Any,
) -> Refinement:
    """Return a more precise spec. The engine and its file stay as they are. See docs/refinement.md."""
    step = named or step or ("draft" if document is not None else None)
    _check(step, document, depth, tolerance)
    started = time.monotonic()
    with engine.session.lock:
        if engine.session.closed:
            raise UsageError("This engine is closed.")
        settings = engine.options.updated(options)
        with closing(Bench(engine, settings, tolerance=tolerance, search=search)) as bench:
            run = _Run(bench, step, depth)
            if document is not None:
                name, text = _read(document)
                run.attempt("draft", name, partial(draft, bench, text, name))
            else:
                run.refine_all(oracle)
            saving = _saving(bench)
            old, new = bench.first.text, bench.version.text
    usage = bench.budget.usage
    usage.seconds = time.monotonic() - started
    engine.usage.add(usage)
    path = engine.session.spec.path
    if new == old:
        return Refinement(None, run.steps, "", None, usage)
    raw = path.read_bytes().decode(errors="replace") if path.is_file() else old
    diff = unified_diff(path.name, old, new)
    return Refinement(with_line_endings(raw, old, new), run.steps, diff, saving, usage)


class _Run:
    """Tries each step at most once on each oracle, the worst oracle first."""

    def __init__(self, bench: Bench, step: str | None, depth: int) -> None:
        self._bench, self._step, self._depth = bench, step, depth
        self.steps: list[Step] = []
        self._tried: set[tuple[str, str, str]] = set()
        self._levels: dict[tuple[str, str], int] = {}
        """For each oracle to work on, by predicate and text, how many splits it came from."""

    def attempt(self, name: str, subject: str, step: Callable[[], Passed]) -> bool:
        """Take one step, and tell whether it passed."""
        try:
            passed = step()
        except Rejected as reason:
            self.steps.append(Step(name, subject, "failed", f"failed. {reason}"))
            return False
        self.steps.append(Step(name, subject, passed.verdict, passed.evidence))
        self._bench.adopt(passed.text)
        return True

    def refine_all(self, oracle: str | None) -> None:
        every = targets(self._bench.version)
        chosen = [
            each for each in every if oracle in (None, each.name, each.name.rpartition("/")[0])
        ]
        if oracle is not None and not chosen:
            hint = suggestion(oracle, [each.name for each in every])
            raise UsageError(f"The spec has no oracle in {oracle}.{hint}")
        self._levels = dict.fromkeys(map(_key, chosen), 0)
        while move := next(self._moves(every), None):
            name, target = move
            self._tried.add((name, *_key(target)))
            if self.attempt(name, target.name, partial(_STEPS[name], self._bench, target)):
                known, every = set(map(_key, every)), targets(self._bench.version)
                new = set(map(_key, every)) - known
                self._levels |= dict.fromkeys(new, self._levels[_key(target)] + 1)
                if name == "distill":  # what rules leave over is too little to judge a change by
                    self._tried |= {(n, *key) for n in _STEPS for key in (_key(target), *new)}

    def _moves(self, every: Sequence[Target]) -> Iterator[tuple[str, Target]]:
        bench = self._bench
        chosen = [each for each in every if _key(each) in self._levels]
        total = sum(each.calls for each in chosen) or 1
        for target in sorted(chosen, key=lambda each: -max(each.calls / total, each.dissent)):
            names = [self._step] if self._step else ["distill"]
            if not (self._step or bench.offline or bench.spent):
                bare = target.written.best_grade == "assumed" and not target.written.settings.solver
                names += ["formalize"] * bare + ["decompose"] * (
                    bare and target.dissent >= _DISSENT
                )
            for name in names:
                too_deep = name == "decompose" and self._levels[_key(target)] >= self._depth
                if (
                    not too_deep
                    and (name, *_key(target)) not in self._tried
                    and bench.budget.seconds_left()
                ):
                    yield name, target


def _key(target: Target) -> tuple[str, str]:
    return target.name, target.text


def _saving(bench: Bench) -> Saving | None:
    old, new, queries = bench.first, bench.version, bench.queries
    if old is new or not queries:
        return None
    costs: list[dict[str, int]] = [{}, {}]
    for version, cost in zip((old, new), costs, strict=True):
        for asked in queries:
            result = version.replay(asked.goal, asked.bindings)
            for claim in () if result is None else result.claims:
                if claim.question:
                    key = repr((claim.question.oracle.key, claim.question.wire))
                    cost[key] = claim.certificate.get("samples", 0)
    unasked = sum(not calls and key not in costs[0] for key, calls in costs[1].items())
    return Saving(len(queries), sum(costs[0].values()), sum(costs[1].values()), unasked)


def _read(document: str | os.PathLike[str]) -> tuple[str, str]:
    """Return the name and the text of a document."""
    if isinstance(document, str):
        return "the document", document
    try:
        return Path(document).name, Path(document).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"The document {document} cannot be read as UTF-8 text: {error}."
        ) from None


def _check(step: str | None, document: object, depth: int, tolerance: float) -> None:
    names = ["draft", *_STEPS]
    if step is not None and step not in names:
        hint = suggestion(str(step), names) or f" The steps are {', '.join(names)}."
        raise UsageError(f"There is no step {step!r}.{hint}")
    if (step == "draft") != (document is not None):
        raise UsageError(
            "draft takes a document, and no other step does. Give a .md or .txt file as SPEC, "
            "or in Python, document= with text or a Path."
        )
    if type(depth) is not int or depth < 1:
        raise UsageError(f"depth={depth!r} must be a whole number, 1 or more.")
    if type(tolerance) not in (int, float) or not 0 <= tolerance < 0.5:
        raise UsageError(f"tolerance={tolerance!r} must be a share: 0 or more, and below 0.5.")
