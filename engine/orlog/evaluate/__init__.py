"""Running a spec against cases whose answers are known. See docs/testing.md."""

from orlog.evaluate.run import evaluate
from orlog.evaluate.scores import Evaluation

__all__ = ["Evaluation", "evaluate"]
