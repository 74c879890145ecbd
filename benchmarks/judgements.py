"""Everyday is_a questions on a live model, in each phrasing, with and without logprobs.

The questions and their labels are model-labelled.
"""

import argparse

from orlog import Engine

PHRASINGS = {
    "statement": "'Item' is a kind of 'Category'",
    "question": "Is 'Item' a kind of 'Category'?",
    "should be true if": "This predicate should be true if 'Item' is a kind of 'Category'",
}
TRUE = (
    "cat animal, oak tree, salmon fish, hammer tool, apple fruit, carrot vegetable, sparrow bird, "
    "chair furniture, copper metal, tennis sport, rose flower, truck vehicle, ant insect, "
    "jacket clothing, coffee drink, french language, purple colour, piano instrument, "
    "whale mammal, bread food"
)
FALSE = (
    "cat plant, oak animal, salmon bird, hammer fruit, apple metal, carrot insect, sparrow fish, "
    "chair vehicle, copper fabric, tennis vegetable, rose tool, truck furniture, ant mammal, "
    "jacket drink, coffee clothing, french colour, purple language, piano sport, "
    "whale tree, bread liquid"
)
QUESTIONS = [
    (*pair.split(), expected)
    for pairs, expected in ((TRUE, "true"), (FALSE, "false"))
    for pair in pairs.split(", ")
]


def measure(text: str, model: str, *, logprobs: bool) -> str:
    spec = f'is_a(Item, Category) :- @("{text}").'
    with Engine(text=spec, model=model, logprobs=logprobs) as engine:
        outcomes = [
            (engine.query("is_a(I, C)", I=item, C=category).status, expected)
            for item, category, expected in QUESTIONS
        ]
        right = sum(status == expected for status, expected in outcomes)
        undecided = sum(status == "unknown" for status, _ in outcomes)
        return f"{right:6}{len(outcomes) - right - undecided:6}{undecided:10}{engine.usage.calls:6}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    model = parser.parse_args().model
    print(f"{'live model, 40 questions':32} right wrong undecided calls")
    for name, text in PHRASINGS.items():
        print(f"{name:32}{measure(text, model, logprobs=True)}", flush=True)
    print(f"{'statement, plain vote':32}{measure(PHRASINGS['statement'], model, logprobs=False)}")


if __name__ == "__main__":
    main()
