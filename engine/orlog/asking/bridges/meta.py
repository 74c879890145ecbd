"""The extra questions behind `solver(auto)` and `solver(emulated(Description))`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from orlog.asking.bridges.direct import Values
from orlog.errors import SpecError
from orlog.questions.question import Oracle, Question
from orlog.terms import String, Term, Value, plain_text
from orlog.wire import encode
from orlog.wording import worded

JUDGEMENT = "reading"

_MENU = "Name the method for each task."
_CHOICE_EXAMPLES = (
    ("Review is polite", JUDGEMENT),
    ("Price is what the order in Note costs after the discount", "arithmetic"),
    ("Language is the language that Letter is written in", JUDGEMENT),
    ("Claim follows from the premises in Facts", "logic"),
    ("Metal is a kind of Material", JUDGEMENT),
    ("Seat is where Guest sits, given the seating clues in Clues", "constraints"),
    ("Does Post talk about politics?", JUDGEMENT),
    ("Route is a chain of links that leads from Start to End", "rules"),
    ("Author is the person who wrote Book", JUDGEMENT),
    ("Hours is how long the journey in Story takes", "arithmetic"),
    ("The contract Text can be ended early", JUDGEMENT),
)


class Choice(Values):
    """The bridge for `auto`'s choice. Its first example lists the methods, so no question does."""

    def _ask(self, inputs: Mapping[str, Value], index: int) -> str:
        return worded(self.oracle.text, inputs, self.kinds)


def is_choice(oracle: Oracle) -> bool:
    """Tell whether `choice_question` made `oracle`, which may have come back from the ledger."""
    match oracle.settings.examples:
        case [Term("-", (str(menu), _)), *_]:
            return menu.startswith(_MENU)
    return False


def choice_question(oracle: Oracle, solvers: Sequence[tuple[str, str]]) -> Question:
    """Ask which of `solvers`, each a name and a purpose, fits every question to `oracle`."""
    menu = [(JUDGEMENT, "knowledge, opinion or reading, with nothing to work out"), *solvers]
    purposes = "".join(f"\n- {name}: {purpose}" for name, purpose in menu)
    # The menu is the first example, so that every choice shares one cached prefix.
    examples = [(f"{_MENU}{purposes}", "ok")]
    examples += [(f'"{task}"', name) for task, name in _CHOICE_EXAMPLES]
    return _question(
        oracle,
        "'Task'",
        {"Task": worded(oracle.text, {}, [*oracle.input_names, *oracle.types])},
        {"Method": Term("oneof", [[name for name, _ in menu]])},
        [Term("examples", [[Term("-", pair) for pair in examples]])],
    )


def input_question(question: Question, solver: Term) -> Question:
    """Ask for the input of a solver that does not exist."""
    oracle = question.oracle
    text = "Write 'Input', the input that this solver needs to settle 'Task'. Do not settle it. Solver: 'Solver'"
    given = {
        "Solver": _description(solver),
        "Task": worded(oracle.text, question.inputs, oracle.types),
    }
    return _question(oracle, text, {**question.inputs, **given}, {"Input": "text"}, [])


def emulation_question(question: Question, solver: Term, source: str) -> Question:
    """Ask the model to play the solver on `source`."""
    oracle = question.oracle
    text = f"Act as the solver 'Solver', and run it on 'SolverInput'. Then: {oracle.text}"
    inputs = {"Solver": _description(solver), "SolverInput": source, **question.inputs}
    options = [
        option
        for option in oracle.options
        if getattr(option, "name", "") in ("many", "ahead_by", "max_samples")
    ]
    return _question(oracle, text, inputs, oracle.types, options, oracle.guard)


def _description(solver: Term) -> str:
    if len(solver.args) != 1:
        raise SpecError('Describe the solver: solver(emulated("what it takes and gives")).')
    return plain_text(solver.args[0])


def _question(
    parent: Oracle,
    text: str,
    inputs: Mapping[str, Value],
    types: Mapping[str, Value],
    options: Sequence[Value],
    guard: str = "none",
) -> Question:
    _, site, *_ = parent.shape
    models = [option for option in parent.options if getattr(option, "name", "") == "model"]
    parts = [String(text), list(inputs), dict(types), [*options, *models], guard]
    # The site is the parent's, as an inline oracle, so that its claim is not the parent's head.
    shape = ["shape", [*site[:3], "inline", site[4]], *encode(parts)[1:]]
    return Question(Oracle.of(shape), encode(list(inputs.values())))
