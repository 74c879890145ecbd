"""Towers of Hanoi by a vote, by a verifier and by one solver input, with a simulated model.

Each row is a process of its own, with its ledger on disk. The moves go to a file, which a checker
that shares no code with the specs or the model reads afterwards.
"""

import argparse
import asyncio
import hashlib
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil

import orlog

ROOT = Path(__file__).parents[1]
RELIABILITY = 0.95
HARD_ERROR_RATE = 0.9
RULE = (
    "split(Disks, tower(N, From, To), [tower(M, From, Via), move(N, From, To), tower(M, Via, To)])"
    " :- between(1, Disks, N), M is N - 1, permutation([a, b, c], [From, To, Via])."
)


@dataclass(frozen=True)
class Run:
    spec: str
    error_rate: float
    whole: bool = False
    """All the moves, with errors of three kinds. Otherwise each is the same legal, wrong move."""
    hard_steps: float = 0.0
    """The share of steps at which the model is mostly wrong."""


RUNS = {
    "verify": Run("verify", 0.0022, whole=True),
    "vote": Run("vote", 0.0022, whole=True),
    "solver": Run("solver", 0.0022, whole=True),
    "vote-2": Run("vote", 0.02),
    "verify-2": Run("verify", 0.02),
    "vote-10": Run("vote", 0.1),
    "verify-10": Run("verify", 0.1),
    "vote-hard": Run("vote", 0.0022, hard_steps=0.001),
    "verify-hard": Run("verify", 0.0022, hard_steps=0.001),
}


class Simulated:
    """Knows the right reply, and errs as a seeded hash says. Notes the time at the steps `marks`."""

    model_id = "simulated"

    def __init__(self, run: Run, seed: int, marks: Iterable[int] = ()) -> None:
        self.run, self.seed = run, seed
        self.marks = dict.fromkeys(marks)

    def chance(self, *of: object) -> float:
        digest = hashlib.blake2b(repr((self.seed, of)).encode(), digest_size=6).digest()
        return int.from_bytes(digest) / 2**48

    def __call__(self, request: orlog.Request) -> str:
        step = request.inputs.get("Step", 0)
        if step in self.marks and request.index == 0:
            self.marks[step] = cpu_seconds()
        hard = self.run.hard_steps and self.chance(step) < self.run.hard_steps
        draw = self.chance(step, request.index) / (HARD_ERROR_RATE if hard else self.run.error_rate)
        right, *wrong = replies(request.inputs["Position"]) if step else rules()
        return right if draw >= 1 else wrong[int(draw * len(wrong)) if self.run.whole else 0]


def replies(position: str) -> tuple[str, ...]:
    """Return the best move, then a legal but wrong one, an illegal one and a malformed reply."""
    target, best = "c", (0, "", "")
    for disk in range(len(position), 0, -1):
        if (peg := position[disk - 1]) != target:
            best, target = (disk, peg, target), "abc".replace(peg, "").replace(target, "")
    disk, start, end = best
    aside = next(peg for peg in "abc" if peg != position[0] and (disk > 1 or peg != end))
    return (
        f"move({disk}, {start}, {end})",
        f"move(1, {position[0]}, {aside})",
        f"move({disk}, {end}, {start})",
        f"I would move disk {disk} from",
    )


def rules() -> tuple[str, ...]:
    return RULE, RULE.replace("M, Via, To", "M, From, To"), RULE[:60]


def checked(disks: int, lines: Iterable[str]) -> tuple[int, int, int]:
    """Return the moves made, those that are illegal or no nearer the goal, and those still needed."""
    pegs = [0] * disks
    made, wrong, left = 0, 0, 2**disks - 1
    for line in lines:
        number, *ends = line.strip().removeprefix("move(").removesuffix(")").split(",")
        disk, (start, end) = int(number) - 1, map("abc".index, ends)
        legal = pegs[disk] == start != end and not {start, end} & set(pegs[:disk])
        pegs[disk] = end
        before, left, goal = left, 0, 2
        for peg in reversed(pegs):
            left *= 2
            if peg != goal:
                left, goal = left + 1, 3 - peg - goal
        made, wrong = made + 1, wrong + (not legal or left != before - 1)
    return made, wrong, left


def cpu_seconds() -> float:
    """Of this process and all that it has started: Prolog, and any solver."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [own, *own.children(recursive=True)])


async def sdk_call_seconds(calls: int = 2_000) -> float:
    """Return the CPU time of one call through the openai SDK, to a server in another process."""
    sys.path.insert(0, str(ROOT / "tests"))
    from openai import AsyncOpenAI

    from loopback import separate_process

    messages = [{"role": "user", "content": "What is the next move?"}]
    with separate_process() as url:
        async with AsyncOpenAI(base_url=url, api_key="none") as client:
            await client.chat.completions.create(model="m", messages=messages)
            started = time.process_time()
            for _ in range(calls):
                await client.chat.completions.create(model="m", messages=messages)
            return (time.process_time() - started) / calls


def measured(name: str, disks: int, window: int, seed: int) -> list[str]:
    run, whole = RUNS[name], 2**disks - 1
    steps = whole if run.whole else window
    target = {"reliability": RELIABILITY, "steps": 2**20 - 1, "error_rate": run.error_rate}
    model = Simulated(run, seed, [1, window, steps - window + 1, steps])
    goal = "hanoi(Disks)" if run.whole else f"first_moves(Disks, {steps})"
    with tempfile.TemporaryDirectory() as folder:
        ledger, moves = Path(folder, "ledger"), Path(folder, "moves")
        spec = ROOT / "examples" / "hanoi" / f"{run.spec}.pl"
        with orlog.Engine(spec, model=model, ledger=ledger, max_calls=None, **target) as engine:
            started = cpu_seconds()
            result = engine.query(f"tell(File), {goal}, told", File=str(moves), Disks=disks)
            seconds = cpu_seconds() - started
            shown = f"{result}\n{result.why()}".count("\n") + 1
        peaks = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        memory, size = sum(each.ru_maxrss for each in peaks) * 1024, ledger.stat().st_size
        with moves.open() as lines:
            made, wrong, left = checked(disks, lines)
    if result.status != "true" or made != steps or (run.whole and left):
        sys.exit(f"{name} ended after {made:,} moves, {left:,} from the goal:\n{result}")
    expected, at = orlog.estimate(**target), model.marks
    formula = {"vote": expected.vote_calls, "verify": expected.verify_calls}.get(run.spec)
    slowing = formula and run.whole and (at[steps] - at[steps - window + 1]) / (at[window] - at[1])
    sdk = asyncio.run(sdk_call_seconds())
    return [
        *(name, f"{made:,}", f"{wrong:,}", f"{result.usage.calls:,}"),
        f"{result.usage.calls / steps:.3f}",
        f"{formula / target['steps']:.3f}" if formula else "",
        *(f"{seconds / steps * 1000:.3f}", f"{sdk * 1000:.2f}", f"{seconds / steps / sdk:.2f}"),
        f"{slowing:.2f}" if slowing else "",
        *(f"{memory / 1e6:.0f}", f"{size / 1e6:.0f}", str(shown)),
    ]


COLUMNS = (
    *("Run", "Moves", "Wrong", "Calls", "Calls a step", "Formula", "CPU ms a step"),
    *("CPU ms an SDK call", "Ratio", "Last / first", "Memory MB", "Ledger MB", "Lines shown"),
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"of {', '.join(RUNS)}; or all")
    parser.add_argument("--disks", type=int, default=20)
    parser.add_argument("--window", type=int, default=100_000, help="the steps of a partial run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--row", choices=RUNS, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.row:
        print(f"| {' | '.join(measured(given.row, given.disks, given.window, given.seed))} |")
    else:
        print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True)
        for each in given.runs or RUNS:
            subprocess.run([sys.executable, "-P", *sys.argv, "--row", each], check=True)
