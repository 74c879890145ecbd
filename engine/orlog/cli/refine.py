"""orlog refine"""

from pathlib import Path
from typing import Any

import click

from orlog.cli.shared import engine_options, open_engine
from orlog.errors import UsageError

_DOCUMENTS = (".md", ".markdown", ".txt")


@click.command("refine")
@click.argument("spec", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the new spec here.",
)
@click.option(
    "--step",
    type=click.Choice(["draft", "decompose", "formalize", "distill"]),
    help="Take only this step.",
)
@click.option(
    "--oracle", metavar="NAME[/ARITY]", help="Work only on the oracles of this predicate."
)
@click.option("--depth", type=int, default=1, help="How many times over to decompose (1).")
@click.option(
    "--tolerance", type=float, default=0.0, help="The share of assumed answers that may change (0)."
)
@click.option(
    "--search/--no-search",
    default=True,
    help="Let distill search for rules before it asks the model.",
)
@engine_options
def command(spec: Path, output: Path | None, **options: Any) -> int:  # fmt: skip
    """Compile a spec, or a .md or .txt document, into a more precise spec.

    Exits with 0 if a step passed the gate, 1 if none did, and 3 for an unchecked draft.
    """
    own = {name: options.pop(name) for name in ("step", "oracle", "depth", "tolerance", "search")}
    if output and not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent} to write {output.name} in.")
    is_document = spec.suffix.lower() in _DOCUMENTS
    engine = open_engine(None if is_document else str(spec), **options)
    if output:
        engine.session.protect(output, but=engine.session.spec.path)
    refinement = engine.refine(document=spec if is_document else None, **own)
    if output and refinement.text is not None:
        try:
            output.write_text(refinement.text, encoding="utf-8", newline="")
        except OSError as error:
            raise UsageError(f"{output} cannot be written: {error.strerror}.") from None
    click.echo(refinement)
    if refinement.usage.calls:
        click.echo(f"({refinement.usage})", err=True)
    if refinement.text is None:
        return 1
    click.echo(f"Wrote {output}." if output else "Nothing was written: give -o OUT.", err=True)
    return 0 if refinement else 3
