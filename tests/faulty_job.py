"""A job of yes/no questions, run against a faulty server and then against a healthy one."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from loopback import Faulty, Loopback, question_of
from orlog import Engine

SPEC = """
is_even(Item) :- @("The number in 'Item' is even").
verdict(Count, N, Status) :- between(1, Count, N), atom_concat(item, N, Item),
                             outcome(is_even(Item), Status).
"""
MARGIN = 3


@dataclass
class Run:
    """What one run answered, and what the server saw."""

    answers: Counter[str]
    """How many questions were right, wrong and unknown."""
    served: Counter[str]
    """How many requests got each fault, or were healthy."""
    calls: int

    @property
    def good_replies(self) -> int:
        return self.served["healthy"] + self.served["no usage"]


def truthful(body) -> str:
    number = re.findall(r"item(\d+)", question_of(body))[0]
    return "no" if int(number) % 2 else "yes"


def run_job(ledger: Path, questions: int, *, fault_rate: float, seed: int = 0) -> Run:
    """Ask the questions with a new engine and a new server, keeping the ledger."""
    script = Faulty(truthful, fault_rate, seed)
    with (
        Loopback(script) as server,
        Engine(text=SPEC, model="scripted", base_url=server.url, ledger=ledger) as engine,
    ):
        result = engine.query(
            "verdict(Count, N, Status)", Count=questions, ahead_by=MARGIN, max_calls=30 * questions
        )
    answers: Counter[str] = Counter()
    for answer in result.answers:
        truth = "false" if answer["N"] % 2 else "true"
        answers[{truth: "right", "unknown": "unknown"}.get(answer["Status"], "wrong")] += 1
    return Run(answers, script.counts, result.usage.calls)
