"""Plain Prolog inside orlog against swipl: classic programs, a large load, and start-up.

Programs are timed in CPU seconds by Prolog itself, and the rest in wall time. Each figure is
the best of several runs. The one oracle is answered by a function.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from orlog import Engine

TIMED = """
timed(Seconds) :- go_ahead, statistics(cputime, A), work, statistics(cputime, B), Seconds is B - A.
"""
ORACLE = 'go_ahead :- @("It is time to start").\n'


def seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def classic(program: Path, folder: Path, repeats: int) -> tuple[float, float]:
    text = program.read_text() + TIMED
    plain = folder / "plain.pl"
    plain.write_text(text + "go_ahead.\n")
    ours, theirs = [], []
    for _ in range(repeats):
        with Engine(text=text + ORACLE, model=lambda request: "yes") as engine:
            ours.append(engine.query("timed(S)", limit=1).answers[0]["S"])
        command = ["swipl", "-g", "timed(S), print(S)", "-t", "halt", plain]
        theirs.append(float(subprocess.run(command, check=True, capture_output=True).stdout))
    return min(ours), min(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    orlog = (sys.executable, "-m", "orlog", "query")

    def show(name: str, ours: float, theirs: float) -> float:
        print(f"{name:36}{ours:8.3f}{theirs:10.3f}{ours / theirs:7.2f}", flush=True)
        return ours / theirs

    print(f"{'seconds':36}   orlog  baseline  ratio")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = sorted(Path(__file__).with_name("classic").glob("*.pl"))
        ratios = [show(each.stem, *classic(each, folder, repeats)) for each in programs]
        print(f"{'geometric mean':54}{statistics.geometric_mean(ratios):7.2f}")

        facts = "".join(f"is_a(item{n}, kind{n % 1000}).\n" for n in range(1_000_000))
        (plain := folder / "plain.pl").write_text(facts)
        (spec := folder / "spec.pl").write_text(facts + """is_a(X, Y) :- @("'X' is a 'Y'").\n""")
        pairs = [
            (seconds(*orlog, spec, "true"), seconds("swipl", "-g", "true", "-t", "halt", plain))
            for _ in range(min(repeats, 2))
        ]
        show("load 1,000,000 facts and a fallback", *map(min, zip(*pairs, strict=True)))

        spec.write_text("a.\n" + ORACLE)
        pairs = [
            (seconds(*orlog, spec, "a"), seconds(sys.executable, "-c", "import janus_swi"))
            for _ in range(5 * repeats)
        ]
        show("orlog query / import janus_swi", *map(min, zip(*pairs, strict=True)))


if __name__ == "__main__":
    main()
