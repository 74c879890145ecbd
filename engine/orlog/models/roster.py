"""The models of one engine, by name."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from orlog.errors import UsageError
from orlog.models import local_name, open_model
from orlog.models.base import Model, Outage, Request
from orlog.models.function import FunctionModel


class Roster:
    """Opens each model when a question first needs it."""

    def __init__(self, default: Any, named: Mapping[str, Any], base_url: str | None) -> None:
        self._named, self._base_url = named, base_url
        self._default = list(default) if isinstance(default, list | tuple) else [default]
        self._open: dict[Any, Model] = {}
        self.concurrency: int | None = None
        self.ids: set[str] = set()
        """What the ledger calls each model, or group of models, that this engine has used."""
        for model in [*self._default, *named.values()] or [None]:
            if not (callable(model) or (isinstance(model, str) and model.strip())):
                raise UsageError(
                    f'model={model!r} must be "local", the name of a model on a server, '
                    "a function, or a list of these."
                )
        if base_url and all(isinstance(name, str) and local_name(name) for name in self._default):
            raise UsageError("base_url needs the name of a model on that server: give model= too.")

    def cascade(self, stages: Sequence[Sequence[str]]) -> list[list[Model]]:
        """Return the models of an oracle's `model` option, or else the engine's."""
        return [list(map(self._model, stage)) for stage in stages or [[m] for m in self._default]]

    def with_stand_in(self, model_id: str) -> Roster:
        """Return these models, with as the default one of which there is only the ledger's record."""

        def recorded(request: Request) -> str:
            raise Outage(
                f"only the recorded replies of {model_id} are at hand: name it as the model"
            )

        vars(recorded)["model_id"] = model_id
        roster = copy.copy(self)
        roster._default = [recorded]
        return roster

    def close(self) -> None:
        for model in self._open.values():
            model.close()

    def _model(self, wanted: Any) -> Model:
        wanted = self._named.get(wanted, wanted) if isinstance(wanted, str) else wanted
        key = wanted if isinstance(wanted, str) else id(wanted)
        if key not in self._open:
            if isinstance(wanted, str):
                base_url = None if local_name(wanted) else self._base_url
                self._open[key] = open_model(
                    wanted, base_url=base_url, concurrency=self.concurrency
                )
            else:
                self._open[key] = FunctionModel(wanted)
        return self._open[key]
