"""How many calls `distill` saves on fresh queries, with no model, and what it costs in accuracy.

The oracle is simulated: it follows a hidden rule, and 5% of its samples are wrong.
"""

import argparse
import math
import random
from collections.abc import Callable
from types import SimpleNamespace

from orlog import Engine
from orlog.testing import noisy

SETTLED, FRESH, ERROR_RATE = 200, 1_000, 0.05
LIMITS = {"meal": 60, "travel": 300, "lodging": 200, "gift": 40, "tools": 150}
SPEC = """approve(Claim) :- @("'Claim' should be approved").\n""" + "".join(
    f"limit({kind}, {limit}).\n" for kind, limit in LIMITS.items()
)

RULES: dict[str, Callable[[SimpleNamespace], bool]] = {
    "one threshold": lambda c: c.amount <= 250,
    "two thresholds and a label": lambda c: c.amount <= 350 and c.days <= 40 and c.kind != "gift",
    "a threshold, or a flag and another": lambda c: c.amount <= 100 or (c.vip and c.days <= 30),
    "a band and a flag": lambda c: 100 <= c.amount <= 300 and c.vip,
    "a limit for each kind": lambda c: c.amount <= LIMITS[c.kind],
    "a weighted sum": lambda c: c.amount + 5 * c.days < 400,
    "a product": lambda c: c.amount * c.days < 5_000,
    "a blurred threshold": lambda c: c.coin < 1 / (1 + math.exp((c.amount - 250) / 25)),
    "a coin between two thresholds": lambda c: c.amount < (300 if c.coin < 0.5 else 150),
    "a threshold, then a coin": lambda c: c.amount < 250 and c.coin < 0.5,
    "a fair coin": lambda c: c.coin < 0.5,
    "a coin that says yes 9 times in 10": lambda c: c.coin < 0.9,
}


def trial(rule: Callable[[SimpleNamespace], bool], seed: int) -> SimpleNamespace:
    draw = random.Random(seed)
    claims = {
        f"c{n}": SimpleNamespace(
            amount=draw.randint(1, 500),
            days=draw.randint(0, 60),
            kind=draw.choice(list(LIMITS)),
            vip=draw.random() < 0.4,
            coin=draw.random(),
        )
        for n in range(SETTLED + FRESH)
    }
    model = noisy(
        lambda request: "yes" if rule(claims[request.inputs["Claim"]]) else "no",
        ERROR_RATE,
        seed=seed,
    )

    def on_fresh(engine: Engine) -> tuple[int, int]:
        results = {n: engine.query("approve(C)", C=n) for n in list(claims)[SETTLED:]}
        right = sum(r.status == str(rule(claims[n])).lower() for n, r in results.items())
        return sum(result.usage.calls for result in results.values()), FRESH - right

    def opened(text: str) -> Engine:
        engine = Engine(text=text, model=model)
        for name in ("amount", "days", "kind"):
            engine.add_facts(name, [(n, getattr(claim, name)) for n, claim in claims.items()])
        engine.add_facts("vip", [(n,) for n, claim in claims.items() if claim.vip])
        return engine

    with opened(SPEC) as parent:
        for name in list(claims)[:SETTLED]:
            parent.query("approve(C)", C=name)
        text = parent.refine("distill", offline=True).text
        before = after = on_fresh(parent)
    if text:
        with opened(text) as child:
            after = on_fresh(child)
    return SimpleNamespace(proposed=bool(text), before=before, after=after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--rule", action="append", choices=list(RULES), help="only these rules")
    options = parser.parse_args()
    print("| Hidden rule | Runs with rules | Calls before | After | Worst run's cut", end=" ")
    print("| Wrong before | After |", "|---" * 7 + "|", sep="\n")
    for name in options.rule or RULES:
        runs = [trial(RULES[name], seed) for seed in range(options.seeds)]
        calls = [sum(run.before[0] for run in runs), sum(run.after[0] for run in runs)]
        wrong = [sum(run.before[1] for run in runs), sum(run.after[1] for run in runs)]
        left = max(run.after[0] / run.before[0] for run in runs)
        cells = [
            name,
            f"{sum(run.proposed for run in runs)} of {len(runs)}",
            *(f"{count:,}" for count in calls),
            f"{1 / left:.1f}×" if left else "no calls",
            *wrong,
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
