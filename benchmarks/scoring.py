"""What the accuracy benchmarks share: put problems to an oracle, and count what comes back."""

import argparse
import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from orlog import Engine

TURN = 25


def options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    return parser


def add_live_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="local")
    parser.add_argument("--progress", type=Path, help="a file in which to keep results, to resume")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")


def records(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def spec(oracle_options: str) -> str:
    return f"""ask(Problem, Answer) :- @("'Problem'", [{oracle_options}])."""


def ask(engine: Engine, problem: str) -> tuple[object, int]:
    """Return the answer, or None if it is undecided, and the number of calls."""
    result = engine.query("ask(Problem, Answer)", Problem=problem)
    answer = result.answers[0]["Answer"] if result.answers else None
    return "no value fits" if result.status == "false" else answer, result.usage.calls


def outcome(answer: object, gold: object) -> str:
    return "undecided" if answer is None else "right" if answer == gold else "wrong"


def replayed(problems: Sequence[dict], oracle_options: str) -> list[tuple[object, int]]:
    """Ask each problem of a model that gives its recorded samples, in order."""
    samples: list[str] = []
    capped = f"{oracle_options}, max_samples({len(problems[0]['samples'])})"
    found = []
    with Engine(text=spec(capped), model=lambda request: samples[request.index]) as engine:
        for problem in problems:
            samples[:] = problem["samples"]
            found.append(ask(engine, problem["question"]))
    return found


class LiveRun:
    """Rows of a table, measured on a live model, that can be stopped and resumed."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.model, self.file = arguments.model, arguments.progress
        self.deadline = time.monotonic() + arguments.seconds
        self.done = json.loads(self.file.read_text()) if self.file and self.file.exists() else {}
        print("| Problems | Method | Asked | Right | Wrong | Undecided | Calls |")
        print("|---|---|---|---|---|---|---|")

    def compare(self, name: str, methods: Mapping[str, str], problems: Sequence[dict]) -> None:
        """Print a row for each method. They take turns, so that a run cut short still compares."""
        done = {
            method: self.done.setdefault(f"{self.model}, {name}, {oracle_options}", [])
            for method, oracle_options in methods.items()
        }
        with ExitStack() as stack:
            engines = {
                method: stack.enter_context(Engine(text=spec(oracle_options), model=self.model))
                for method, oracle_options in methods.items()
            }
            for end in range(TURN, len(problems) + TURN, TURN):
                for method, engine in engines.items():
                    self._measure(engine, problems[len(done[method]) : end], done[method])
        shared = min(map(len, done.values()))
        for method, outcomes in done.items():
            calls = sum(calls for _, calls in outcomes[:shared])
            print_row([name, method, shared, *tally(outcomes[:shared]), calls])

    def _measure(self, engine: Engine, problems: Sequence[dict], outcomes: list) -> None:
        for problem in problems:
            if time.monotonic() > self.deadline:
                return
            answer, calls = ask(engine, problem["question"])
            outcomes.append((outcome(answer, problem["gold"]), calls))
            if self.file:
                self.file.write_text(json.dumps(self.done))


def tally(outcomes: Sequence[tuple[str, int]]) -> list[int]:
    counts = Counter(kind for kind, _ in outcomes)
    return [counts[kind] for kind in ("right", "wrong", "undecided")]


def print_row(cells: Sequence[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
