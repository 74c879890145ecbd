"""The options that an engine and a query both take."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from orlog.errors import UsageError
from orlog.grades import GRADES, Grade
from orlog.voting.reliability import Estimate, cap_for, margin_for


@dataclasses.dataclass(frozen=True, slots=True)
class Options:
    """See docs/python.md."""

    require: Grade = "assumed"
    limit: int | None = None
    max_calls: int | None = 10_000
    max_cost: float | None = None
    timeout: float | None = None
    concurrency: int | None = None
    ahead_by: int | None = None
    solver: str | None = None
    offline: bool = False
    logprobs: bool = True
    reliability: float | None = None
    steps: int | None = None
    error_rate: float | None = None

    def updated(self, given: Mapping[str, Any]) -> Options:
        """Return these options with the `given` ones, which are checked."""
        if not given:
            return self
        for name, value in given.items():
            _check(name, value)
        options = dataclasses.replace(
            self, **{**given, "require": given.get("require", self.require) or "assumed"}
        )
        target = (options.reliability, options.steps, options.error_rate)
        if None in target and any(part is not None for part in target):
            raise UsageError("reliability, steps and error_rate go together: give all three.")
        return options

    @property
    def margin(self) -> int | None:
        """The margin that was asked for, directly or through a target reliability."""
        if (
            self.ahead_by is None
            and self.reliability
            and self.steps
            and self.error_rate is not None
        ):
            return margin_for(self.reliability, self.steps, self.error_rate)
        return self.ahead_by


def estimate(
    *, reliability: float, steps: int, error_rate: float, cost_per_call: float | None = None
) -> Estimate:
    """Return the margin, the cap and the calls for `steps` steps, without spending anything."""
    Options().updated({"reliability": reliability, "steps": steps, "error_rate": error_rate})
    margin = margin_for(reliability, steps, error_rate)
    right = 1 - error_rate
    cap = cap_for(reliability, steps, error_rate)
    return Estimate(margin, cap, steps * margin / (2 * right - 1), steps / right, cost_per_call)


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean ...?" if one of `known` is close to `name`."""
    import difflib

    close = difflib.get_close_matches(name, list(known), n=2)
    return f" Did you mean {' or '.join(close)}?" if close else ""


def _check(name: str, value: Any) -> None:
    whole = isinstance(value, int) and not isinstance(value, bool)
    number = whole or isinstance(value, float)
    match name:
        case "require":
            fits, wanted = value in GRADES, f"one of {', '.join(GRADES)}"
        case "limit" | "concurrency" | "ahead_by" | "steps":
            fits, wanted = whole and value >= 1, "a whole number, 1 or more"
        case "max_calls":
            fits, wanted = whole and value >= 0, "a whole number, 0 or more"
        case "max_cost" | "timeout":
            fits, wanted = number and value >= 0, "a number, 0 or more"
        case "reliability":
            fits, wanted = number and 0 < value < 1, "between 0 and 1, such as 0.95"
        case "error_rate":
            fits, wanted = number and 0 <= value < 0.5, "below 0.5, or no vote can help"
        case "solver":
            fits, wanted = value == "auto", '"auto"'
        case "offline" | "logprobs":
            fits, wanted = isinstance(value, bool), "True or False"
        case _:
            known = (field.name for field in dataclasses.fields(Options))
            raise UsageError(
                f"Unknown option {name!r}.{suggestion(name, known)} "
                "To bind a variable, start its name with a capital."
            )
    if not fits and value is not None:
        raise UsageError(f"{name}={value!r} must be {wanted}.")
