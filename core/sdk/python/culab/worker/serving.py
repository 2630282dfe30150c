"""Describes a subject to the runner, and answers the worker's calls."""

import gc
import json
import platform
import sys
from collections.abc import Callable
from typing import Any

from . import errors, native
from .case import Case
from .subject import Subject

_TITLES = {"torch": "PyTorch", "triton": "Triton", "cupy": "CuPy", "jax": "JAX", "numpy": "NumPy"}


def _users_modules() -> list[str]:
    files = [vars(module).get("__file__") for module in list(sys.modules.values()) if module]
    return [file for file in files if isinstance(file, str) and errors.is_users(file)]


def describe(subject: Subject, with_sources: bool) -> bytes:
    """As a Message."""
    versions = [f"Python {platform.python_version()}"]
    versions += [
        f"{title} {sys.modules[name].__version__}"
        for name, title in _TITLES.items()
        if name in sys.modules
    ]
    info = {
        "name": subject.name,
        "summary": subject.summary,
        "params": [parameter.describe() for parameter in subject.parameters],
        "variants": [
            {"name": one.name, "help": one.help, "side": "device" if one.on_device else "host"}
            for one in subject.variants
        ],
        "kernels": [
            {"file": kernel.file, "expression": kernel.name, "macros": list(kernel.macros)}
            for kernel in subject.kernels
        ],
        "build": {"compiler": ", ".join(versions)},
        "seeded": True,
        "python": True,
        "kind": "plugin",
    }
    sources = list(dict.fromkeys([*_users_modules(), *subject.sources])) if with_sources else []
    return native.text(json.dumps({"plugin": info, "sources": sources}, ensure_ascii=False))


def _contained(who: str, work: Callable[..., None], *arguments: Any) -> bool:
    """No exception may reach the worker. Tells whether there was none."""
    try:
        work(*arguments)
    except BaseException as error:
        errors.report(error, who)
        return False
    return True


def serve(subject: Subject, tolerance: list[float] | None) -> None:
    cases: list[Case] = []  # The one that is under way.

    def run_case(job: bytes) -> None:
        case = Case(subject, json.loads(job), tolerance)
        cases.append(case)
        steps = {
            "Making the inputs": case.set_up,
            "The reference": case.compute_expected,
            "culab.work": case.execute,
        }
        all(_contained(who, step) for who, step in steps.items())
        del case, steps
        cases.clear()
        gc.collect()

    functions: dict[str, Callable[..., Any]] = {
        "run_case": run_case,
        "call": lambda *given: _contained("It", cases[0].call, *given),
        "prepare": lambda index: _contained("It", cases[0].prepare, index),
        "collect": lambda index: _contained("Reading its result", cases[0].collect, index),
        "draw_inputs": lambda seed: _contained(
            "Making the inputs", cases[0].inputs.draw_again, seed
        ),
        "compute_expected": lambda: _contained("The reference", cases[0].reference.expect_again),
    }
    fields: Any = native.Callbacks._fields_
    callbacks = native.Callbacks(*(kind(functions[name]) for name, kind in fields))
    gc.freeze()  # Collecting what the imports have made would take longer than a probe.
    native.serve(describe(subject, with_sources=False), callbacks)
