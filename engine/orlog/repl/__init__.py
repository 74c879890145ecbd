"""The REPL: IPython with `?-` queries and a few commands. See docs/repl.md."""

from orlog.repl.extension import extend

__all__ = ["extend"]
