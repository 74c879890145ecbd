"""A job against a loopback server that fails at random, then against a healthy one.

The model is simulated, and always right when its reply arrives whole.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.table import Table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faulty_job import MARGIN, run_job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=2000)
    parser.add_argument("--fault-rate", type=float, default=0.3)
    arguments = parser.parse_args()
    os.environ.setdefault("ORLOG_REQUEST_TIMEOUT", "1")

    table = Table("Server", "Right", "Wrong", "Unknown", "Calls", "Good replies", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for name, rate in (("faulty", arguments.fault_rate), ("then healthy", 0)):
            start = time.perf_counter()
            run = run_job(Path(folder, "job.ledger"), arguments.questions, fault_rate=rate)
            counts = [run.answers[kind] for kind in ("right", "wrong", "unknown")]
            counts += [run.calls, run.good_replies, round(time.perf_counter() - start)]
            table.add_row(name, *(f"{count:,}" for count in counts))
            print(f"{name}: {dict(run.served)}")
    Console().print(table)
    print(f"With nothing lost, the good replies add up to {MARGIN * arguments.questions:,}.")


if __name__ == "__main__":
    main()
