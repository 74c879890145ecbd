"""Decide each receipt in receipts.csv under policy.pl, and show one proof."""

import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from orlog import Engine, OrlogError


def main():
    with Engine(Path(__file__).with_name("policy.pl")) as engine:
        result = engine.query("decision(Id, Kind, Amount, Decision)")
        table = Table("Id", "Receipt", "Kind", "Total", "Decision", "Grade", box=None)
        for answer in result.answers:
            receipt = engine.query("receipt(Id, _, Text)", Id=answer["Id"]).answers[0]
            total = f"{float(answer['Amount']):.2f}"
            cells = answer["Id"], receipt["Text"], answer["Kind"], total, answer["Decision"]
            table.add_row(*map(Text, cells), answer.grade)
        Console(width=None if sys.stdout.isatty() else 120).print(table)
        for question in result.unknowns:
            print(f"Undecided: {question}")
        print("\nEach total is solved. Each kind is the model's judgement, so it is assumed.\n")
        print(result.why(1 if len(result.answers) > 1 else None))
        print(f"\n{result.usage}")


if __name__ == "__main__":
    try:
        main()
    except OrlogError as error:
        sys.exit(f"error: {error}")
