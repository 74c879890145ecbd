"""The gate: does a child spec refine its parent? See docs/compare.md."""

from orlog.gate.comparison import Comparison, Counterexample
from orlog.gate.entrance import compare

__all__ = ["Comparison", "Counterexample", "compare"]
