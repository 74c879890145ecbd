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
    "= != < <= + - * and or not -> all_different(x, y) count([x, y], red) count(red) abs sum, "
    "and minimize or maximize. End with find and what is asked, or with one line for each option. "
    "With neither, every variable is found."
)
_PUZZLES = (
    {
        "There are two digits.": "a, b in 0..9",
        "They add up to 11.": "a + b = 11",
        "The first is 3 more than the second.": "a = b + 3",
        "What is the first?": "find a",
    },
    {
        "Ida, Omar and Pia each keep a different pet: a cat, a dog or a fish.": (
            "ida, omar, pia in {cat, dog, fish}\nall_different(ida, omar, pia)"
        ),
        "Ida has no dog.": "ida != dog",
        "Pia has neither a dog nor a cat.": "pia != dog\npia != cat",
        "Which pet has Ida?": "find ida",
    },
)
_YES_OR_NO = {
    "Ida, Omar and Pia stand in a queue.": "order ida, omar, pia",
    "Ida is before Pia, and Omar is after Pia.": "ida is before pia\nomar is after pia",
    "Is Omar last?": "find omar is last",
}
_SCHEDULES = (
    {
        "Ida or Omar gives each of three talks: intro, demo, close.": (
            "intro, demo, close in {ida, omar}"
        ),
        "Ida cannot give the demo.": "demo != ida",
        "Omar gives at most 2 talks.": "count(omar) <= 2",
        "The intro and the close have different speakers.": "intro != close",
    },
    {
        "One of Pia, Raj and Sam covers each of Fri, Sat and Sun.": (
            "fri, sat, sun in {pia, raj, sam}"
        ),
        "Pia is away on Fri.": "fri != pia",
        "Raj must cover Sun.": "sun = raj",
        "Sam covers at least 1 day.": "count(sam) >= 1",
        "Raj is off on Sat.": "sat != raj",
    },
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
_STATEMENTS = r"(\n[\w ,.:()\[\]{}=!<>+*/%-]+)"
_MAX_WORDS = 150
_MAX_SENTENCES = 40


def prompt_for(task: Task) -> Prompt:
    """Return the prompt, with the worked examples that are most like the question."""
    room = min(200 + len(task.text), 6_000)
    if pattern := _order_pattern(task):
        return Prompt(_INSTRUCTIONS, _ORDER_EXAMPLES, task.text, room, pattern)
    worked = [*(_SCHEDULES if task.args else _PUZZLES)]
    worked += [_YES_OR_NO] if asks_yes_or_no(task) and not task.args else []
    examples = [
        (" ".join(clues), "\n".join(f"# {clue}\n{lines}" for clue, lines in clues.items()))
        for clues in worked
    ]
    wanted = f"\nFind: {', '.join(task.outputs)}" if len(task.outputs) > 1 else ""
    return Prompt(_INSTRUCTIONS, examples, task.text + wanted, room, _sentence_pattern(task.text))


def _sentence_pattern(text: str) -> str | None:
    """Have the model translate under a copy of each sentence, so that it drops and adds none."""
    unquoted = re.sub(r'^\w+:\n"""|["\\]', "", text, flags=re.MULTILINE)
    sentences = re.split(r"(?<=[.?!]) +(?=\S)|\s*\n\s*", unquoted.strip())
    if len(sentences) > _MAX_SENTENCES:
        return None
    first, *others = (re.escape(f"# {sentence}") for sentence in sentences)
    rest = "".join(f"\n{comment}{_STATEMENTS}{{0,8}}" for comment in others)
    return f"{first}\n{_DECLARATION}{_STATEMENTS}{{0,{8 if others else 40}}}{rest}"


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
