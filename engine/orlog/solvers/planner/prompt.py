"""What the model is told when it writes a PDDL problem."""

from orlog.prompt import Prompt
from orlog.solvers.planner.pddl import Domain, typed_text

_INSTRUCTIONS = (
    "Translate the task into a PDDL problem. Do not write a plan. Use only the given predicates. "
    "Put every fact that is true at the start in :init, and only what is wanted in :goal."
)
_EXAMPLES = (
    (
        "Predicates: (at ?x ?y) (open ?x) (dark)\n"
        "Task: The cat is in the hall, the dog is in the yard, it is dark and the hall is open. "
        "I want the cat in the yard.",
        "(:objects cat dog hall yard)\n"
        "(:init (at cat hall) (at dog yard) (dark) (open hall))\n"
        "(:goal (and (at cat yard)))",
    ),
    (
        "Types: cup tray\nPredicates: (full ?c - cup) (carries ?t - tray ?c - cup)\n"
        "Task: Tray t carries cup c1 and cup c2. Cup c2 is full. Fill c1 and empty c2.",
        "(:objects c1 - cup c2 - cup t - tray)\n"
        "(:init (carries t c1) (carries t c2) (full c2))\n"
        "(:goal (and (full c1) (not (full c2))))",
    ),
)
_NAME = "[a-z][a-z0-9_-]*"


def problem_prompt(text: str, domain: Domain) -> Prompt:
    """Return the prompt for the task in `text`. It shows none of the domain's actions."""
    types = sorted(domain.supertypes.keys() - {"object"})
    predicates = [
        f"({name} {typed_text(parameters)})" if parameters else f"({name})"
        for name, parameters in domain.predicates.items()
    ]
    vocabulary = {
        "Types": " ".join(types),
        "Constants": typed_text(tuple(domain.constants.items())),
        "Predicates": " ".join(predicates),
        "Task": text,
    }
    question = "\n".join(f"{title}: {words}" for title, words in vocabulary.items() if words)
    declared = f"{_NAME} - ({'|'.join(types)})" if types else _NAME
    facts = (name + f" {_NAME}" * len(parameters) for name, parameters in domain.predicates.items())
    fact = rf"\(({'|'.join(facts)})\)"
    pattern = (
        rf"\(:objects( {declared})*\)\n\(:init( {fact})*\)\n"
        rf"\(:goal \(and( {fact}| \(not {fact}\))+\)\)"
    )
    return Prompt(_INSTRUCTIONS, _EXAMPLES, question, max(512, len(text)), pattern)
