"""The inputs of one case."""

import random
from typing import Any

from . import buffers, frameworks
from .buffers import Buffer
from .draws import Draws
from .frameworks import Framework
from .subject import Input, Params, Subject


class Inputs:
    """Making it has the worker allocate and fill them."""

    def __init__(
        self, subject: Subject, params: Params, job: dict[str, Any], has_gpu: bool
    ) -> None:
        self.subject, self.params, self.has_gpu = subject, params, has_gpu
        self.asked = job.get("inputs", {})
        self.names: list[str] = []
        self.values: list[Any] = []  # A Buffer for each tensor.
        self.in_place: list[int] = []  # Their indices.

        seed = self.asked.get("seed", 0)
        draws = Draws(job.get("most_elements", 0))
        for given in self._make_arguments(seed, draws):
            self._add(given, draws.is_plain(given.value), seed)
        self.argument_count = len(self.values)
        for given in subject.make_weights(params, seed):
            self._add(given, False, seed)

    def _make_arguments(self, seed: int, draws: Draws) -> list[Input]:
        random.seed(seed)
        for name in frameworks.in_use():
            if self.has_gpu or name in ("torch", "numpy"):
                frameworks.named(name).seed(seed)
        with draws.watch():
            return self.subject.make_arguments(self.params, seed, self.has_gpu)

    def _add(self, given: Input, is_plain: bool, seed: int) -> None:
        strided = self.asked.get("pattern") == "strided" and self.asked["buffer"] == given.name
        buffer = buffers.add_input(given, is_plain, strided)
        if buffer is not None:
            buffers.fill(buffer, given.value, seed)
            if given.in_place:
                self.in_place.append(len(self.values))
        self.names.append(given.name)
        self.values.append(given.value if buffer is None else buffer)

    def draw_again(self, seed: int) -> None:
        for given, held in zip(self._make_arguments(seed, Draws(0)), self.values, strict=False):
            if isinstance(held, Buffer) and not given.weight:
                buffers.fill(held, given.value, seed)

    def views(self, framework: Framework) -> list[Any]:
        return [
            value.view(framework) if isinstance(value, Buffer) else value for value in self.values
        ]

    @property
    def buffers(self) -> list[Buffer]:
        return [value for value in self.values if isinstance(value, Buffer)]
