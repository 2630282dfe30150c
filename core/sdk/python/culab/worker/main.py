"""A worker's command line. The tasks are:

scan      print the frameworks that the files import, and that a fork server can hold
describe  load the subject, and say what it declares
serve     load the subject, and run jobs until the input ends
"""

import argparse
import faulthandler
import io
import json
import linecache
import os
import sys
from pathlib import Path
from typing import NoReturn

from . import imports


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("task")
    parser.add_argument("file", type=Path)
    parser.add_argument("--problem", action="store_true")
    parser.add_argument("--solution", type=Path, action="append", default=[])
    parser.add_argument("--keep", action="append", default=[])
    parser.add_argument("--tolerance", type=float, nargs=2, metavar=("RELATIVE", "ABSOLUTE"))
    return parser.parse_args(arguments)


def _load_and_work(order: argparse.Namespace) -> None:
    # Only now, since this loads the worker's library, of which a fork server has no need.
    from . import errors, frameworks, native, plugin, problem, serving

    native.open_channel()
    faulthandler.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    # JAX would take most of the GPU's memory, and a fault in an extension would have no line.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ["NVCC_APPEND_FLAGS"] = os.environ.get("NVCC_APPEND_FLAGS", "") + " -lineinfo"
    sys.argv = [str(order.file)]
    try:
        imports.preload(imports.frameworks_of([order.file]))
        if "torch" in sys.modules:
            frameworks.named("torch")  # Its allocator, before the file can use the GPU.
        if order.problem:
            subject = problem.load(order.file, order.solution, order.keep)
        else:
            subject = plugin.load(order.file)
        if order.task == "describe":
            native.describe(serving.describe(subject, with_sources=True))
            return
    except BaseException as error:
        file, line = errors.place_of(error)
        place = f"{file}:{line}" if file else str(order.file)
        refusal = f"{place}: {errors.describe(error)}\n    {linecache.getline(file, line).strip()}"
        if isinstance(error, ModuleNotFoundError):
            refusal += f"\nThis Python is {sys.executable}. "
            refusal += "Activate the environment that has the module, or install it."
        native.describe(native.text(json.dumps({"refusal": refusal.strip()}, ensure_ascii=False)))
        return
    serving.serve(subject, order.tolerance)


def work(arguments: list[str]) -> NoReturn:
    order = _parse(arguments)
    if order.task == "scan":
        print(*imports.frameworks_of([order.file, *order.solution]))
    else:
        _load_and_work(order)
    sys.stdout.flush()
    os._exit(0)  # A thread that a variant has left must not keep the process alive.
