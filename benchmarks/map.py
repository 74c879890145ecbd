"""How `map` scales with the rows of a file, and with the workers of a Dask cluster.

    python benchmarks/map.py rows [--rows 100000]
    python benchmarks/map.py cluster [--workers 2]

The model is simulated. Prolog, Z3, SQLite and Dask are real.
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from orlog import Engine

SPEC = """
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").
wanted(Item, Price) :- Price < 500, is_a(Item, animal).
solvable(Puzzle) :- @("Puzzle 'Puzzle' has a solution", [solver(constraints(any))]).
"""
GOAL = "wanted(Item, Price)"


def judge(request):
    return "yes" if request.inputs["Item"][-1] in "02468" else "no"


judge.model_id = "simulated"


def translator(request):
    """Write the colouring of a random graph with three colours, near where that gets hard."""
    nodes, draw = [f"n{n}" for n in range(40)], random.Random(request.inputs["Puzzle"])
    edges = (" != ".join(draw.sample(nodes, 2)) for _ in range(90))
    return "\n".join([f"{', '.join(nodes)} in 1..3", *edges])


def measured(command, folder):
    """Return a command's seconds, its seconds of CPU, and the peak MB of it and its children."""
    started, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(command, cwd=folder, stderr=subprocess.PIPE)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.stderr.read().decode())
    return time.perf_counter() - started, sum(cpu.values()), peak / 2**20


def by_rows(most):
    first = [sys.executable, Path(__file__).resolve(), "first-run"]
    again = [sys.executable, "-m", "orlog", "map", "spec.pl", GOAL, "rows.csv", "-o", "again.csv"]
    again += ["--model", judge.model_id, "--offline"]
    figures = {}
    for count in (most // 10, most):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "spec.pl").write_text(SPEC)
            lines = (f"{n:07},item{n},{n % 400}.50\n" for n in range(count))
            (folder / "rows.csv").write_text("id,item,price\n" + "".join(lines))
            figures["engine.map, 3 calls a row", count] = measured(first, folder)
            figures["orlog map, from the ledger", count] = measured(again, folder)
            written = (folder / "first.csv").read_text()
            assert written == (folder / "again.csv").read_text()
            assert written.count(",true,") == written.count(",false,") == count // 2
    print("| Run | Rows | Seconds | Ratio | CPU seconds | Ratio | Peak MB |\n" + "|---" * 7 + "|")
    for (run, count), (seconds, cpu, peak) in sorted(figures.items()):
        base = figures[run, most // 10]
        print(
            f"| {run} | {count:,} | {seconds:.1f} | {seconds / base[0]:.1f} "
            f"| {cpu:.1f} | {cpu / base[1]:.1f} | {peak:.0f} |"
        )


def timed_map(puzzles, **where):
    with Engine(text=SPEC, model=translator) as engine:
        list(engine.map("solvable(Puzzle)", range(-8, 0), **where))  # starts the solver processes
        started, before = time.perf_counter(), psutil.cpu_times()
        statuses = [each.status for each in engine.map("solvable(Puzzle)", range(puzzles), **where)]
        seconds = time.perf_counter() - started
    return seconds, psutil.cpu_count() - (psutil.cpu_times().idle - before.idle) / seconds, statuses


def by_workers(most, puzzles):
    from distributed import Client

    base, busy, expected = timed_map(puzzles)
    assert set(expected) == {"true", "false"}
    print("| Where | Seconds | Speed-up | Busy cores |\n" + "|---" * 4 + "|")
    print(f"| One process | {base:.1f} | 1.00 | {busy:.1f} |")
    for workers in sorted({1, most}):
        with Client(n_workers=workers, threads_per_worker=1, dashboard_address=None) as client:
            seconds, busy, statuses = timed_map(puzzles, client=client)
        assert statuses == expected
        print(f"| Dask, workers: {workers} | {seconds:.1f} | {base / seconds:.2f} | {busy:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["rows", "cluster", "first-run"])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--puzzles", type=int, default=150)
    arguments = parser.parse_args()
    if arguments.part == "rows":
        by_rows(arguments.rows)
    elif arguments.part == "cluster":
        by_workers(arguments.workers, arguments.puzzles)
    else:
        with Engine("spec.pl", model=judge) as engine:
            engine.map(GOAL, "rows.csv").save("first.csv")


if __name__ == "__main__":
    main()
