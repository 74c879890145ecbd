"""orlog doctor"""

import click

from orlog.doctor import checks


@click.command("doctor")
@click.option("--model", default="local", help="The model to check.")
@click.option("--base-url", help="The address of its server.")
def command(model: str, base_url: str | None) -> int:
    """Check the installation, and say what to run for anything that is missing."""
    healthy = True
    for check in checks(model, base_url):
        state = "ok" if check.ok else "MISSING" if check.required else "absent"
        click.echo(f"{state:8}{check.name}: {check.detail}")
        healthy = healthy and (check.ok or not check.required)
    return 0 if healthy else 1
