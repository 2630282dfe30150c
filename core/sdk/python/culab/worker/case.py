"""One case: its inputs and expected values, and the calls of variants that the worker asks for."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from . import buffers, frameworks, kernels, native
from .errors import Fault
from .frameworks import Framework, Located
from .inputs import Inputs
from .reference import Reference
from .subject import Subject, Variant, evaluate

UNCHECKED_MODES = ("profile", "bare", "explain", "trace")


class Case:
    def __init__(
        self, subject: Subject, job: dict[str, Any], tolerance: list[float] | None
    ) -> None:
        self.subject, self.job, self.tolerance = subject, job, tolerance
        given = job.get("params", {})
        self.params = {one.name: one.from_config(given[one.name]) for one in subject.parameters}
        self.stream = 0
        self.calls: dict[int, Callable[[], Any]] = {}  # By variant, as are the next two.
        self.not_results: dict[int, list[Any]] = {}  # The arguments that it is meant to write.
        self.results: dict[int, Any] = {}

    def _start(self) -> Framework:
        """Gives the framework in which to call the reference."""
        framework = self.subject.variants[0].framework
        assert framework is not None
        stream = ctypes.c_void_p()
        native.start(framework.on_device, not framework.on_device, stream)
        self.stream = stream.value or 0
        if self.stream:
            for name in frameworks.in_use():
                frameworks.named(name).use_stream(self.stream)
        elif isinstance(framework, frameworks.Torch):
            return frameworks.named("torch.cpu")
        elif framework.on_device:
            raise Fault("cannot_run", "The reference needs a GPU.")
        return framework

    def set_up(self) -> None:
        framework = self._start()
        self.inputs = Inputs(self.subject, self.params, self.job, has_gpu=self.stream != 0)
        self.reference = Reference(self.inputs, framework, self.tolerance)

    def compute_expected(self) -> None:
        """A tool that watches the variants should not have to watch the reference too."""
        chosen = [one for one in self.subject.variants if one.name in self.job["variants"]]
        is_checked = self.job["mode"] not in UNCHECKED_MODES
        if is_checked or any(variant.takes_out or variant.kernel for variant in chosen):
            honest = self.reference.add_outputs()
            if is_checked and self.job["mode"] != "survey":
                self.reference.expect_first(honest)

    def execute(self) -> None:
        work = [float(evaluate(formula, self.params)) for formula in self.subject.work]
        native.execute(native.text(self.subject.variants[0].name), *work)

    def _bind(self, index: int, variant: Variant) -> Callable[[], Any]:
        inputs, outputs = self.inputs, self.reference.outputs
        if variant.kernel is not None:
            names = dict(zip(inputs.names, inputs.values, strict=True))
            names = self.params | names | {output.name: output for output in outputs}
            number = self.subject.kernels.index(variant.kernel)
            return kernels.bind(variant.kernel, number, names, inputs.values + outputs)

        framework = variant.framework
        assert framework is not None and variant.make is not None
        if framework.unguarded and framework.on_device:
            what = b"Out-of-bounds writes and uninitialised reads in the tensors that it allocates"
            native.note_gap(b"guards", what, native.text(framework.unguarded))
        views = inputs.views(framework)
        self.not_results[index] = [views[position] for position in inputs.in_place]
        call = functools.partial(variant.make(self.params, views), *views[: inputs.argument_count])
        if not variant.takes_out or not outputs:
            return call
        out = [output.view(framework) for output in outputs]
        self.not_results[index] += out
        return functools.partial(call, out=out[0] if len(out) == 1 else tuple(out))

    def call(self, index: int, stream: int | None) -> None:
        """This is what is timed, so it does little else."""
        variant = self.subject.variants[index]
        if index not in self.calls:
            self.calls[index] = self._bind(index, variant)
        self.results[index] = None
        self.results[index] = self.calls[index]()
        if stream and variant.framework is not None:
            variant.framework.join(self.results[index], stream)

    def prepare(self, index: int) -> None:
        self.results.clear()
        framework = self.subject.variants[index].framework
        if framework is not None and framework.on_device:
            framework.use_stream(self.stream)

    def collect(self, index: int) -> None:
        variant, outputs = self.subject.variants[index], self.reference.outputs
        if variant.kernel is not None:
            return
        results = buffers.locate_results(self.results[index], self.not_results[index])
        if variant.takes_out and not results:
            return
        if len(results) != len(outputs):
            raise Fault(
                "failed_check",
                f"It returns {len(results)} tensors, and the reference returns {len(outputs)}.",
                "Return the same outputs, or take them as a parameter named out.",
            )
        for output, result in zip(outputs, results, strict=True):
            _require_like(result, output)
            native.store(output.id, result.for_worker())


def _require_like(result: Located, output: buffers.Buffer) -> None:
    if result.layout != output.layout:
        raise Fault(
            "failed_check",
            f"It returns {result.layout} as '{output.name}', "
            f"and the reference returns {output.layout}.",
            "Return the same type and shape.",
        )
