"""Gives the worker the expected values of a case.

The reference is called twice. One call is as exact as it can be made, and gives the values.
The other is as a user would make it, and shows how far an honest result may be from them.
"""

import ctypes

from . import buffers, native
from .buffers import Buffer
from .errors import Fault
from .frameworks import Framework, Located
from .inputs import Inputs
from .layouts import ELEMENTS

# Of the inputs and outputs. Beyond it, a call in float64 needs too much time and memory.
MOST_WIDENED_BYTES = 1 << 30


class Reference:
    def __init__(self, inputs: Inputs, framework: Framework, tolerance: list[float] | None) -> None:
        self.inputs, self.framework, self.tolerance = inputs, framework, tolerance
        self.outputs: list[Buffer] = []  # For what it returns.
        self.wide = False
        self.exact = True

    def _call(self, wide: bool, exact: bool) -> list[Located]:
        """What it returns, and then what it leaves in the inputs that it changes in place."""
        inputs, framework = self.inputs, self.framework
        make = inputs.subject.variants[0].make
        assert make is not None
        native.seal()
        with framework.as_installed(exact):
            values = inputs.views(framework)
            for index, held in enumerate(inputs.values):
                if not isinstance(held, Buffer):
                    continue
                wider = ELEMENTS[held.layout.dtype].wider if wide else ""
                if wider or index in inputs.in_place:
                    values[index] = framework.copy_as(values[index], wider or held.layout.dtype)
            changed = [values[index] for index in inputs.in_place]
            result = make(inputs.params, values)(*values[: inputs.argument_count])
            return buffers.locate_results(result, changed) + buffers.locate_results(changed, [])

    @property
    def checked(self) -> list[Buffer]:
        return self.outputs + [self.inputs.values[index] for index in self.inputs.in_place]

    def add_outputs(self) -> list[Located]:
        """Gives the reference's ordinary result."""
        honest = self._call(wide=False, exact=False)
        returned = honest[: len(honest) - len(self.inputs.in_place)]
        if not honest:
            raise Fault(
                "gave_up",
                "The reference returns no tensor. Return its result, "
                "or wrap the input that it changes in culab.in_place.",
            )
        for index, result in enumerate(returned):
            name = "out" if len(returned) == 1 else f"out{index}"
            self.outputs.append(buffers.add_buffer(name, result.layout, native.OUTPUT))
        for buffer, result in zip(self.checked, honest, strict=True):
            if result.layout != buffer.layout:
                raise Fault(
                    "gave_up", f"'{buffer.name}' is changed in place, so it must be contiguous."
                )
        return honest

    def _fits(self, results: list[Located]) -> bool:
        def is_like(result: Located, buffer: Buffer) -> bool:
            own, given = buffer.layout, result.layout
            has_type = given.dtype in (own.dtype, ELEMENTS[own.dtype].wider)
            is_wider_still = own.dtype in ("float16", "bfloat16") and given.dtype == "float64"
            return given.shape == own.shape and (has_type or is_wider_still)

        return len(results) == len(self.checked) and all(map(is_like, results, self.checked))

    def _expect(self, results: list[Located]) -> None:
        if not self._fits(results):
            raise Fault(
                "gave_up",
                "The shape of the reference's result changes with the values of its inputs.",
            )
        for buffer, result in zip(self.checked, results, strict=True):
            native.expect(buffer.id, result.for_worker(), *(self.tolerance or (-1, 0)))

    def _agrees_with(self, honest: list[Located]) -> bool:
        agrees = ctypes.c_bool(True)
        for buffer, result in zip(self.checked, honest, strict=True):
            if agrees:
                native.calibrate(buffer.id, result.for_worker(), self.tolerance is None, agrees)
        return bool(agrees)

    def _try_wide(self) -> bool:
        size = sum(buffer.size for buffer in self.inputs.buffers + self.outputs)
        if not self.inputs.subject.wide or size > MOST_WIDENED_BYTES:
            return False
        try:
            results = self._call(wide=True, exact=True)
        except Exception:  # Many a function takes only its own type.
            return False
        if self._fits(results):
            self._expect(results)
        return self._fits(results)

    def expect_first(self, honest: list[Located]) -> None:
        """Settles on the most exact way of calling it that its ordinary result bears out."""
        self.wide = self._try_wide() and self._agrees_with(honest)
        if self.wide:
            return
        for exact in (True, False):
            self.exact = exact
            self.expect_again()
            if self._agrees_with(honest):
                return
        raise Fault(
            "cannot_run",
            "The reference gives another result each time, as dropout does, "
            "so there is nothing to compare with.",
        )

    def expect_again(self) -> None:
        self._expect(self._call(self.wide, self.exact))
