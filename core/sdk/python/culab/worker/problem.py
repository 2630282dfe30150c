"""A KernelBench problem, as a subject. A solution is imported only as it is first called."""

import copy
import functools
import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..declarations import Skipped
from . import frameworks, imports, native
from .errors import Fault
from .problem_sizes import SizedSource
from .subject import Input, Parameter, Params, Subject, Variant

REFERENCE = "reference"


def _names_for(files: list[Path]) -> list[str]:
    """Each file's stem or, where another has the same, its path from their common folder."""
    stems = [REFERENCE, *(file.stem for file in files)]
    common = Path(os.path.commonpath([file.parent for file in files] or [Path("/")]))
    paths = [str(file.relative_to(common)) for file in files]
    return [
        file.stem if stems.count(file.stem) == 1 else path
        for file, path in zip(files, paths, strict=True)
    ]


@functools.cache
def _load_solution(file: Path) -> Any:
    # Solutions often give their extensions one name, and each would replace the last one's build.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "culab/extensions")
    os.environ["TORCH_EXTENSIONS_DIR"] = str(
        cache / hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    )
    module = imports.load(file)
    model = getattr(module, "ModelNew", None) or getattr(module, "Model", None)
    if model is None:
        raise Fault("gave_up", f"{file.name} has no class ModelNew.")
    return model


class Problem:
    def __init__(self, file: Path, keep: list[str]) -> None:
        self.framework = frameworks.named("torch")
        self.torch = self.framework.module
        self.source = SizedSource(file)
        self.keep = keep
        self.module = imports.load(file)
        for name in ("Model", "get_inputs", "get_init_inputs"):
            if not hasattr(self.module, name):
                raise ValueError(f"a KernelBench problem must define {name}")
        self.sizes = {} if "sizes" in keep else self.source.sizes
        self.params: Params = dict(self.sizes)
        self.seed = 0
        self.model: Any = None  # The reference, as it was made for this case.

    def make_arguments(self, params: Params, seed: int, on_device: bool) -> list[Input]:
        if params != self.params:
            self.module = imports.load(self.source.file, self.source.compiled_with(params))
            self.params = params
        # Making gigabytes on the CPU would take longer than all the rest.
        with self.torch.device("cuda" if on_device else "cpu"):
            values = self.module.get_inputs()
        names = list(inspect.signature(self.module.Model.forward).parameters)[1:]
        names += [f"argument{index}" for index in range(len(names), len(values))]
        return [
            Input(name, value, drawn="values" not in self.keep, contiguous="strides" in self.keep)
            for name, value in zip(names, values, strict=False)
        ]

    def build(self, model_class: Any) -> Any:
        """As KernelBench does, which gives two models the same weights by giving them one seed."""
        self.torch.manual_seed(self.seed)
        arguments = self.module.get_init_inputs()
        self.torch.manual_seed(self.seed)
        return model_class(*arguments)

    def make_weights(self, params: Params, seed: int) -> list[Input]:
        self.seed = seed
        self.model = self.build(self.module.Model)
        return [
            Input(
                name,
                weight.detach(),
                weight=True,
                drawn="weights" not in self.keep,
                contiguous=True,
            )
            for name, weight in self.model.named_parameters()
        ]

    def weights_among(self, inputs: list[Any]) -> dict[str, Any]:
        names = [name for name, _ in self.model.named_parameters()]
        return dict(zip(names, inputs[len(inputs) - len(names) :], strict=True))

    def make_reference(self, _params: Params, inputs: list[Any]) -> Callable[..., Any]:
        """Its weights are the inputs themselves, and so are wide if those are."""
        weights = self.weights_among(inputs)
        replaced = {
            id(own): self.torch.nn.Parameter(weights[name], requires_grad=False)
            for name, own in self.model.named_parameters()
        }
        model = copy.deepcopy(self.model, replaced)
        tensors = [value for value in inputs if isinstance(value, self.torch.Tensor)]
        if any(tensor.dtype == self.torch.float64 for tensor in tensors):
            for buffer in model.buffers():
                buffer.data = buffer.data.double() if buffer.is_floating_point() else buffer.data
        return model.to(tensors[0].device) if tensors else model  # type: ignore[no-any-return]

    def pair_weights(self, solution: Any) -> dict[str, Any] | None:
        """The solution's own tensor for each weight that it has.

        None if it also holds other numbers, which it may have computed from the weights.
        """
        tensors = dict(solution.named_parameters()) | dict(solution.named_buffers())
        for prefix, layer in solution.named_modules():
            for name, value in vars(layer).items():
                if isinstance(value, self.torch.Tensor):
                    tensors[f"{prefix}.{name}".lstrip(".")] = value
        pairs = {}
        for name, own in [*self.model.named_parameters(), *self.model.named_buffers()]:
            alike = [
                other
                for other, tensor in tensors.items()
                if tensor.shape == own.shape
                and (other == name or self.torch.equal(tensor.cpu().to(own.dtype), own))
            ]
            if alike:
                pairs[name] = tensors.pop(name if name in alike else alike[0])
        has_others = any(
            tensor.is_floating_point() and tensor.numel() > 0 for tensor in tensors.values()
        )
        return None if has_others else pairs

    def make_solution(self, file: Path, _params: Params, inputs: list[Any]) -> Callable[..., Any]:
        solution = self.build(_load_solution(file))
        weights, pairs = self.weights_among(inputs), self.pair_weights(solution)
        for name, own in self.model.named_parameters():
            if pairs is None and not self.torch.equal(weights[name].cpu(), own):
                raise Skipped(
                    "Its constructor may preprocess the weights, so culab cannot change them."
                )
            if pairs is not None and name in pairs:
                pairs[name].copy_(weights[name])
        if pairs is None and weights:
            native.note_gap(
                b"values",
                b"Other values of the weights that start as constants",
                b"it holds tensors of its own, which it may have made from the weights.",
            )
        return solution.to("cuda" if self.framework.on_device else "cpu")  # type: ignore[no-any-return]


def load(file: Path, solutions: list[Path], keep: list[str]) -> Subject:
    problem = Problem(file, keep)
    variants = [
        Variant(REFERENCE, f"Model in {file.name}", problem.framework, problem.make_reference)
    ]
    solutions = list(dict.fromkeys(solutions))
    for name, solution in zip(_names_for(solutions), solutions, strict=True):
        make = functools.partial(problem.make_solution, solution)
        variants.append(Variant(name, f"ModelNew in {solution.name}", problem.framework, make))
    beside: set[Path] = set()
    for solution in solutions:
        imports.imported_by(solution, beside)
    return Subject(
        name=file.stem,
        summary="A problem in KernelBench's format",
        parameters=[Parameter(name, value) for name, value in problem.sizes.items()],
        variants=variants,
        make_arguments=problem.make_arguments,
        make_weights=problem.make_weights,
        sources=sorted(map(str, beside)),
    )
