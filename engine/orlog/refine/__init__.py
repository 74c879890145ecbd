"""The spec-to-spec compiler. See docs/refinement.md."""

from orlog.refine.loop import refine
from orlog.refine.report import Refinement, Saving, Step

__all__ = ["Refinement", "Saving", "Step", "refine"]
