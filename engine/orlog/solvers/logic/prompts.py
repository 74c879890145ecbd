"""Ask a model for premises and a conclusion."""

from orlog.prompt import Prompt
from orlog.solvers.base import Task

_INSTRUCTIONS = (
    "Translate the text into first-order logic. Write one formula for each premise, then one for "
    "the conclusion, each on its own line. Write the conclusion as it is given, true or not: a "
    "prover will judge it. Use all x. exists x. & | - -> <-> xor = != < >, and spell each name "
    "the same way throughout."
)
_EXAMPLES = (
    (
        "Every violinist is a musician. Ida is a violinist. Does it follow that Ida is a musician?",
        "all x. (Violinist(x) -> Musician(x))\nViolinist(ida)\nMusician(ida)",
    ),
    (
        "No wasp is a pet. Zig is a wasp. Does it follow that Zig is a pet?",
        "all x. (Wasp(x) -> -Pet(x))\nWasp(zig)\nPet(zig)",
    ),
    (
        "Premises: No ferry is fast. Some boats are ferries. Conclusion: All boats are fast.",
        "all x. (Ferry(x) -> -Fast(x))\nexists x. (Boat(x) & Ferry(x))\n"
        "all x. (Boat(x) -> Fast(x))",
    ),
    (
        "Omar is a baker or a tailor. If someone is a tailor and lives in Leeds, they know Pia. "
        "Omar does not live in York. So, Omar knows Pia.",
        "Baker(omar) | Tailor(omar)\nall x. (Tailor(x) & LivesIn(x, leeds) -> Knows(x, pia))\n"
        "-LivesIn(omar, york)\nKnows(omar, pia)",
    ),
)

_TERM = r"[a-z0-9]\w*"
_ATOM = rf"-?([A-Z]\w*\({_TERM}(, {_TERM})*\)|([A-Z]\w*\({_TERM}\)|[xyz]) (=|!=|[<>]=?) {_TERM})"
_CONNECTIVE = r" (&|\||->|<->|xor) "
_QUANTIFIERS = r"(-?(all|exists) [xyz]\. )*"
_PART = rf"({_ATOM}|{_QUANTIFIERS}-?\({_ATOM}({_CONNECTIVE}{_ATOM})*\))"
_CHAIN = rf"{_PART}({_CONNECTIVE}{_PART})*"
_LINE = rf"({_CHAIN}|{_QUANTIFIERS}-?\({_CHAIN}\))"
_PATTERN = rf"{_LINE}(\n{_LINE})+"


def prompt_for(task: Task) -> Prompt:
    """Return the prompt, with room for a translation somewhat longer than the text."""
    return Prompt(_INSTRUCTIONS, _EXAMPLES, task.text, min(200 + len(task.text), 6_000), _PATTERN)
