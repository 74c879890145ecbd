"""Rows as facts, for `engine.add_facts` and the `facts` directive."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from orlog.data.reading import Reading
from orlog.data.tables import read_table
from orlog.errors import DataError, UsageError
from orlog.terms import Term, Value, prolog_text


class Facts(NamedTuple):
    arity: int | None
    """None if there is no row to show it."""
    terms: list[Term]
    lines: list[int]


def row_facts(name: str, rows: Any, **reading: Any) -> Facts:
    """Return a fact for each row."""
    # The name is the caller's, but a rule or a qualified head would turn the data into code.
    if not isinstance(name, str) or not name[:1].isalpha():
        raise UsageError(f"{name!r} cannot name a predicate of facts. Use a word, such as receipt.")
    options = Reading.of(reading)
    table = read_table(rows if isinstance(rows, str) else _listed(rows), options)
    if not table.columns and not table.length:
        return Facts(len(options.columns) if options.columns else None, [], [])
    columns = list(map(table.find, options.columns)) if options.columns else table.columns
    table.check(columns)
    facts = Facts(len(columns), [], [])
    for row in table.rows():
        if row.error:
            raise DataError(row.error)
        if not row.values or (not table.named and table.columns[-1] not in row.values):
            raise DataError(
                f"{row.place} has {len(row.values)} values, and another row has {len(table.columns)}. "
                f"Each fact of {name} needs the same number."
            )
        facts.terms.append(Term(name, [row.values.get(column, "") for column in columns]))
        facts.lines.append(row.line)
    return facts


def directive_facts(directive: Any, folder: Path) -> tuple[Path, Facts]:
    """Return the file and the facts of `facts(Name, File, Options)`."""
    name, file, options = directive.args
    if not isinstance(file, str) or not isinstance(options, list):
        raise UsageError('Write facts(name, "file.csv"), or facts(name, "file.csv", [Options]).')
    path = folder / Path(file).expanduser()
    facts = row_facts(name, path, **dict(map(_option, options)))
    if facts.arity is None:
        raise DataError(
            f"{file} has no rows, so the arity of {name} is unknown. Give columns([...])."
        )
    return path, facts


def _listed(rows: Any) -> Any:
    """All the rows decide the columns, so an iterator is read to its end."""
    return list(rows) if hasattr(rows, "__next__") and not hasattr(rows, "readline") else rows


def _option(option: Value) -> tuple[str, Any]:
    match option:
        case Term("types", (list(pairs),)) if all(
            isinstance(pair, Term) and pair.name == ":" and len(pair.args) == 2 for pair in pairs
        ):
            return "types", {str(pair.args[0]): pair.args[1] for pair in pairs}
        case Term("header", ("true" | "false" as flag,)):
            return "header", int(flag == "true")
        case Term(name, (value,)) if name not in ("name", "rows"):
            return name, value
    raise UsageError(f"{prolog_text(option)} is not an option of facts, as columns([id, text]) is.")
