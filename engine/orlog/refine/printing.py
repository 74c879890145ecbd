"""New clauses, laid out as a person would write them."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from orlog.clauses import Clause, variables
from orlog.questions.question import substituted
from orlog.terms import Term, Value, Var, prolog_text

WIDTH = 100

_SMALL_WORDS = {"the", "and", "that", "this", "with", "for", "was", "are", "has", "from", "must"}


def conjuncts(body: Value) -> list[Value]:
    """Return the goals of a conjunction."""
    match body:
        case Term(",", (left, right)):
            return conjuncts(left) + conjuncts(right)
        case "true":
            return []
    return [body]


def conjunction(goals: Sequence[Value]) -> Value:
    """Return one goal that holds when all of `goals` do."""
    return (
        Term(",", (goals[0], conjunction(goals[1:])))
        if goals[1:]
        else goals[0]
        if goals
        else "true"
    )


def clause_text(head: Value, goals: Sequence[Value]) -> str:
    """Return a clause with one goal on each line. A variable `Name#7` gets a name like `Name`."""
    counts = Counter(each.name for each in variables([head, *goals]))
    spoken = "".join(prolog_text(goal) for goal in goals if "@(" in prolog_text(goal))
    used = {name for name in counts if "#" not in name}
    names: dict[str, Value] = {}
    for name, count in counts.items():
        if count == 1 and not spoken:  # an oracle sees variables by their names
            names[name] = Var("_")
        elif "#" in name:
            names[name] = Var(unused(name.partition("#")[0], used))
            used.add(str(names[name]))
    lines = [_goal_text(substituted(goal, names)) for goal in goals]
    body = ",\n    ".join(lines).replace("!,\n    fail", "!, fail")
    return prolog_text(substituted(head, names)) + (f" :-\n    {body}." if lines else ".")


def model_clause_text(clause: Clause) -> str:
    """Return a clause that a model wrote."""
    return clause_text(clause.head, conjuncts(clause.body))


def option_text(option: Value) -> str:
    """Return one option of an oracle."""
    match option:
        case Term(":", (variable, declared)):
            return f"{variable} : {prolog_text(declared, 200)}"
    return prolog_text(option, 999)


def comment(text: str) -> str:
    """Return `text` as comment lines, whatever characters it holds."""
    words = "".join(char if char.isprintable() else " " for char in text)
    return textwrap.fill(
        " ".join(words.split()), WIDTH, initial_indent="% ", subsequent_indent="%   "
    )


def unused(name: str, used: Collection[str]) -> str:
    """Return `name`, with a number after it if it is in use."""
    return next(each for each in numbered(name) if each not in used)


def numbered(name: str) -> Iterator[str]:
    """Yield `name`, then `name2`, `name3` and so on."""
    return itertools.chain([name], (f"{name}{n}" for n in itertools.count(2)))


def content_words(text: str) -> list[str]:
    """Return the words of a text, less its variables and its smallest words."""
    words = re.findall(r"\b[^\W\d_]{3,}\b", re.sub(r"'[A-Z_]\w*'", "", text).lower())
    return [word for word in words if word not in _SMALL_WORDS]


def name_for(text: str) -> str:
    """Return a predicate name made of the last few words of an oracle's text."""
    return "_".join([word for word in content_words(text) if word.isascii()][-3:]) or "judged"


def _goal_text(goal: Value) -> str:
    match goal:
        case "!":
            return "!"
        case Term("@", (text, list(options))):
            return f"@({prolog_text(text)}, [{', '.join(map(option_text, options))}])"
    return prolog_text(goal, 999)
