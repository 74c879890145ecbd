"""An oracle's text with its values filled in. Users' data is always set apart in quotes."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from orlog.terms import Value, plain_text

_PREAMBLE = re.compile(
    r"\s*(this (predicate|goal|clause|statement)|it)? ?(should be|should|is|will be|returns?)? ?"
    r"(true|holds?|succeeds?)( only)? (if and only if|iff|if|when|whenever)\s+",
    re.IGNORECASE,
)
_NAME = re.compile(r"'([A-Z_]\w*)'")
_WORD = re.compile(r"[\w-]+( [\w-]+)?")
_INLINE = 240


@lru_cache(maxsize=1024)
def _parts(text: str) -> list[str]:
    """Split a text into words and names in turn. Small models are misled by a preamble."""
    preamble = _PREAMBLE.match(text)
    return _NAME.split(text[preamble.end() :] if preamble else text)


def worded(text: str, inputs: Mapping[str, Value], outputs: Collection[str]) -> str:
    """Return the text with short inputs in place. Long ones come first, for prefix caches."""
    parts = _parts(text)
    named = parts[1::2]
    blocks, shown = [], {name: name for name in outputs}
    for name, value in inputs.items():
        plain = plain_text(value)
        if len(plain) > _INLINE or "\n" in plain:
            blocks.append(block(name, plain))
            shown[name] = f"the {name} above"
        elif name in named:
            shown[name] = _quoted(value, plain)
        else:
            blocks.append(f"{name}: {_quoted(value, plain)}")
    pieces = [shown.get(part, f"'{part}'") if n % 2 else part for n, part in enumerate(parts)]
    return "\n".join([*blocks, "".join(pieces).strip()])


def worded_for_solver(text: str, inputs: Mapping[str, Value], outputs: Collection[str]) -> str:
    """The same, as a thing to work out: "'X' is the total of 'R'" gives "The total of: ..."."""
    parts = _parts(text)
    if len(parts) > 2 and not parts[0] and parts[1] in outputs and parts[2].startswith(" is "):
        rest = "".join(f"'{part}'" if n % 2 else part for n, part in enumerate(parts))
        rest = rest.split(" is ", 1)[1]
        text = re.sub(r"(?<=\w) ('\w+')\.?$", r": \1", rest[:1].upper() + rest[1:])
    return worded(text, inputs, outputs)


def block(name: str, text: str) -> str:
    """Return `text` between marks that it does not itself contain."""
    mark = '"' * max([3, *(len(run) + 1 for run in re.findall('"{3,}', text))])
    return f"{name}:\n{mark}\n{text}\n{mark}"


def _quoted(value: Value, plain: str) -> str:
    if not isinstance(value, str) or _WORD.fullmatch(plain):
        return plain
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
