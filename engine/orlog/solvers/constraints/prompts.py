"""Ask a model for domains, constraints and a question."""

from __future__ import annotations

import re

from orlog.prompt import Prompt
from orlog.solvers.base import Task
from orlog.solvers.constraints.places import DIRECTIONS, ORDINALS
from orlog.solvers.results import asks_yes_or_no

_INSTRUCTIONS = (
    "Translate the text into constraints, one a line. Do not solve it: a solver will. Declare "
    "each variable first: x, y in 1..9 or x, y in {red, blue} or order x, y, z. Constraints use "
    "= != < <= + - * and or not -> all_different(x, y) count([x, y], red) abs sum, "
    "and minimize or maximize. End with find and what is asked, or with one line for each option."
)
_PUZZLE_EXAMPLES = (
    (
        "Two digits add up to 11, and the first is 3 more than the second. What is the first?",
        "a, b in 0..9\na + b = 11\na = b + 3\nfind a",
    ),
    (
        "Ida, Omar and Pia each keep a different pet: a cat, a dog or a fish. Ida has no dog. "
        "Pia has neither a dog nor a cat. Which pet has Ida?",
        "ida, omar, pia in {cat, dog, fish}\nall_different(ida, omar, pia)\nida != dog\n"
        "pia != dog\npia != cat\nfind ida",
    ),
)
_YES_OR_NO_EXAMPLE = (
    "Ida, Omar and Pia queue. Ida is before Pia, and Omar is after Pia. Is Omar last?",
    "order ida, omar, pia\nida is before pia\nomar is after pia\nfind omar is last",
)
_SCHEDULE_EXAMPLES = (
    (
        "Ida or Omar takes each of the talks: intro, demo, close. Ida cannot take demo. "
        "Omar takes at most 2 talks. Intro and close have different people.",
        "intro, demo, close in {ida, omar}\ndemo != ida\ncount([intro, demo, close], omar) <= 2\n"
        "intro != close\nfind intro, demo, close",
    ),
    (
        "One of Pia, Raj and Sam covers each of Fri, Sat and Sun. Raj must cover Sun. "
        "Pia is away on Fri. Sam is away on Sat. Pia covers at least 1 day.",
        "fri, sat, sun in {pia, raj, sam}\nsun = raj\nfri != pia\nsat != sam\n"
        "count([fri, sat, sun], pia) >= 1\nfind fri, sat, sun",
    ),
)
_ORDER_EXAMPLES = (
    (
        "Three things stand in a row: a red vase, a clock, and a desk lamp. The clock is to the "
        "right of the desk lamp. The red vase is the second from the left.\n"
        "(A) The red vase is the rightmost\n(B) The clock is the rightmost\n"
        "(C) The desk lamp is the rightmost",
        "order red, clock, desk\nclock is right of desk\nred is second from left\n"
        "A: red is rightmost\nB: clock is rightmost\nC: desk is rightmost",
    ),
    (
        "A cafe sells tea, juice, and cocoa. The juice is the most expensive. The cocoa is less "
        "expensive than the tea.\n(A) The tea is the second-cheapest\n"
        "(B) The juice is the second-cheapest\n(C) The cocoa is the second-cheapest",
        "order tea, juice, cocoa\njuice is most expensive\ncocoa is less expensive than tea\n"
        "A: tea is second cheapest\nB: juice is second cheapest\nC: cocoa is second cheapest",
    ),
    (
        "Ida, Omar, and Pia ran a race. Pia came last. Omar came below Ida.\n"
        "(A) Ida came first\n(B) Omar came first\n(C) Pia came first",
        "order ida, omar, pia\npia is last\nomar is below ida\n"
        "A: ida is first\nB: omar is first\nC: pia is first",
    ),
)
_NAMES = r"[a-z]\w*(, [a-z]\w*)*"
_DECLARATION = rf"({_NAMES} in (-?[0-9]+\.\.[0-9]+|\{{\w+(, \w+)*\}})|order {_NAMES})"
_ANY_PROBLEM = rf"{_DECLARATION}(\n[\w ,.:()\[\]{{}}=!<>+*/%-]+)+"
_MAX_WORDS = 150


def prompt_for(task: Task) -> Prompt:
    """Return the prompt, with the worked examples that are most like the question."""
    room = min(200 + len(task.text), 6_000)
    if pattern := _order_pattern(task):
        return Prompt(_INSTRUCTIONS, _ORDER_EXAMPLES, task.text, room, pattern)
    examples = [*(_SCHEDULE_EXAMPLES if task.args else _PUZZLE_EXAMPLES)]
    examples += [_YES_OR_NO_EXAMPLE] if asks_yes_or_no(task) and not task.args else []
    wanted = f"\nFind: {', '.join(task.outputs)}" if len(task.outputs) > 1 else ""
    return Prompt(_INSTRUCTIONS, examples, task.text + wanted, room, _ANY_PROBLEM)


def _order_pattern(task: Task) -> str | None:
    """For a multiple-choice question about an order, hold decoding to the text's own words."""
    labels = re.findall(r"^\(?([A-Z])[).:] ", task.text, re.MULTILINE)
    words = dict.fromkeys(re.findall(r"[a-z]+", task.text.lower()))
    directions = [word for word in words if word in DIRECTIONS]
    if len(labels) < 2 or not directions or len(words) > _MAX_WORDS or task.args:
        return None
    ordinals = "|".join(word for word in words if word in ORDINALS) or ORDINALS[0]
    name = f"({'|'.join(words)})"
    direction = f"((less|least|more|most) )?({'|'.join(directions)})"
    place = f"(({ordinals})( (from |to )?{direction})?|{direction})"
    clue = f"{name} is ({place}|({direction}( of| than)?|next to) {name})"
    options = "".join(f"\n{label}: {clue}" for label in labels)
    return f"order {name}(, {name}){{1,11}}(\n{clue}){{1,20}}{options}"
