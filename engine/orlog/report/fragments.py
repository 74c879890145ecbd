"""HTML for results and proofs, which the report and notebooks share. Every value is escaped."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jinja2
from markupsafe import Markup

from orlog.proof import Proof, printable
from orlog.running.explain import claim_proof, shortened
from orlog.running.result import Answer, Result
from orlog.tables import bound_names
from orlog.worker.process import countdown

_LONGEST = 1_000
_WIDEST = 40
_MOST_ROWS = 50


@dataclass(frozen=True, slots=True)
class Shown:
    """As much of a result as a page shows."""

    result: Result
    names: list[str]
    rows: list[tuple[Answer, Proof | None]]
    why_not: Proof | None


def shown(result: Result, proved: int, steps: int, seconds_left: Callable[[], float]) -> Shown:
    """Return the first answers, with up to `proved` proofs that have about `steps` steps in all."""
    answers = result.answers[:_MOST_ROWS]
    each = steps // max(min(len(answers), proved), 1)
    rows = [
        (answer, pruned(answer.proof(), each) if number < proved and seconds_left() > 0 else None)
        for number, answer in enumerate(answers)
    ]
    return Shown(result, bound_names(answers), rows, None if rows else pruned(result.proof(), each))


def pruned(proof: Proof, steps: int) -> Proof:
    """Return a copy of `proof` with only its first `steps` steps, level by level."""
    root = dataclasses.replace(proof)
    waiting = deque([root])
    while waiting:
        step = waiting.popleft()
        kept = [dataclasses.replace(each) for each in step.children[: min(steps, _WIDEST)]]
        steps -= len(kept)
        waiting.extend(kept)
        left = len(step.children) - len(kept)
        step.children = kept + [Proof("elided", f"... {left:,} more steps")] * bool(left)
    return root


def result_html(result: Result) -> str:
    """Return a notebook's view of a result: a table whose rows fold open into proofs."""
    return _cell(now=shown(result, 10, 1_000, countdown(2.0)))


def proof_html(proof: Proof) -> str:
    """Return a notebook's view of a proof."""
    return _cell(tree=pruned(proof, 1_000))


def _cell(**values: Any) -> str:
    return environment.get_template("cell.html").render({"now": None} | values)


def _as_text(value: Any) -> Any:
    """Cut long text, and spell out characters that could hide or reorder their neighbours."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    text = value if len(value) <= _LONGEST else f"{value[:_LONGEST]}..."
    return "\n".join(map(printable, text.expandtabs().split("\n")))


environment = jinja2.Environment(
    loader=jinja2.PackageLoader("orlog.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.filters |= {
    "term": shortened,
    "step": claim_proof,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "dollars": "${:,.4f}".format,
}
