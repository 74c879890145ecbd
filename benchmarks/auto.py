"""How often solver(auto) picks a fitting solver on a live model, for 40 model-labelled texts."""

import argparse
from collections import Counter

from orlog import Engine

PLAIN = "reading"
TEXTS = {
    "arithmetic": [
        "'Out' is the total cost in 'In'",
        "'Out' is the number of litres left in the tank after the trips in 'In'",
        "'Out' is the monthly repayment for the loan described in 'In'",
        "'Out' is the answer to the word problem 'In'",
        "'Out' is the area of the garden in 'In', in square metres",
        "How much change is due in 'In'? It is 'Out'",
        "'Out' is the average of the marks listed in 'In'",
        "'Out' is the sales tax owed on the invoice 'In'",
    ],
    "logic": [
        "The conclusion of 'In' follows from its premises",
        "The argument 'In' is logically valid",
        "Do the statements in 'In' entail their last sentence?",
        "'Out' says whether the premises in 'In' prove, disprove or leave open its claim",
        "The syllogism 'In' is valid",
    ],
    "constraints": [
        "'Out' is a shift rota that obeys all the rules in 'In'",
        "'Out' is who finished first, given the clues in 'In'",
        "'Out' is the order of the books on the shelf that fits the clues in 'In'",
        "'Out' assigns each meeting a room with no clashes, as 'In' requires",
    ],
    "rules": [
        "'Out' is a path through the graph from the start to 'In'",
        "'Out' is an ancestor of 'In' in the family tree",
        "'Out' is a station that can be reached from 'In' by following the links",
    ],
    PLAIN: [
        "'In' is a kind of animal",
        "'Out' is the sentiment of the review 'In'",
        "The email 'In' is spam",
        "'Out' is the capital of 'In'",
        "Is the ticket 'In' urgent?",
        "'Out' is the type of expense in 'In'",
        "'In' is written in formal English",
        "'Out' is the name of the company mentioned in 'In'",
        "The comment 'In' is offensive",
        "'Out' is a synonym of 'In'",
        "'In' is safe for dogs to eat",
        "'Out' is the team that should handle the request 'In'",
        "The clause 'In' limits the supplier's liability",
        "'Out' is the colour of a ripe 'In'",
        "'Out' is the date of the letter 'In'",
        "The customer in 'In' asks for a refund",
        "'Out' is the main topic of the article 'In'",
        "'In' is a real city",
        "'Out' is the year in which 'In' was born",
        "The message 'In' contains personal data",
    ],
}


def choice(engine: Engine, text: str) -> tuple[str, int]:
    engine.reload(f'p(In, {"Out" if "Out" in text else "_"}) :- @("{text}", [solver(auto)]).')
    earlier = len(engine.ledger.assumptions())
    # No solver reaches this grade, so the choice is the only question that is paid for.
    calls = engine.query("p(input, _)", require="verified").usage.calls
    made = engine.ledger.assumptions()[earlier:]
    bindings = dict(pair.args for claim in made for pair in claim.goal.args[1])
    return str(bindings.get("Method", "undecided")), calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    engine = Engine(text="", model=parser.parse_args().model)
    print(f"{'live model':14}{'texts':>6}{'fitting':>8}{'calls':>6}  other choices")
    for label, texts in TEXTS.items():
        chosen, calls = zip(*(choice(engine, text) for text in texts), strict=True)
        others = Counter(each for each in chosen if each != label)
        print(
            f"{label:14}{len(texts):6}{chosen.count(label):8}{sum(calls):6}  {dict(others)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
