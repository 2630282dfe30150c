"""Tells the injected library which line of the user's Python is running, by sys.monitoring.

It also marks the user's readings of a clock, and times imports. injected/python.cpp is the other
end. Installed code is looked at once for each function, and then runs at its full speed.
"""

import atexit
import ctypes
import os
import sys
import time
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CodeType, FrameType

TOOL = 4  # Python reserves 0, 1, 2 and 5.
PATIENCE = 1000  # Times that a line may run without reaching CUDA before it is no longer followed.
DISABLE = sys.monitoring.DISABLE
EVENTS = sys.monitoring.events
IMPORT: CodeType = sys.modules["_frozen_importlib"]._find_and_load.__code__
NOT_THE_USERS = (os.path.dirname(os.__file__) + "/", os.path.dirname(__file__) + "/")
INSTALLED = ("/site-packages/", "/dist-packages/", "/torchinductor_")
CLOCKS = {"datetime.now"} | {
    clock + unit for clock in ("perf_counter", "monotonic", "time") for unit in ("", "_ns")
}

type Place = tuple[str, int]

library = ctypes.PyDLL(None)  # Unlike CDLL, it keeps the interpreter's lock.
users_files: dict[str, str] = {}  # The whole path, or nothing if the file is not the user's.
stacks: dict[tuple[Place, ...], int] = {}
hits: dict[int, int] = {}  # By the id of a line.
returns: dict[int, int] = {}  # By the id of a code object, which is slow to hash.
reach_cuda: set[int] = set()  # The same.


def users_path(file: str) -> str:
    path = users_files.get(file)
    if path is None:
        foreign = file.startswith(NOT_THE_USERS) or any(part in file for part in INSTALLED)
        path = users_files[file] = "" if foreign or file.startswith("<") else os.path.abspath(file)
    return path


def id_of(*places: Place) -> int:
    """Sends each stack only once."""
    known = stacks.get(places)
    if known is None:
        text = "".join(f"P {line} {users_path(file)}\n" for file, line in places)
        known = stacks[places] = library.culab_send_text(os.fsencode(text))
    return known


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def users_frames(innermost: FrameType | None) -> Iterator[FrameType]:
    return (frame for frame in outwards(innermost) if users_path(frame.f_code.co_filename))


def place_of(frame: FrameType) -> Place:
    return frame.f_code.co_filename, frame.f_lineno


def is_outermost_import(frame: FrameType) -> bool:
    return not any(outer.f_code is IMPORT for outer in outwards(frame.f_back))


def on_start(code: CodeType, _offset: int) -> object:
    if code is IMPORT:
        if is_outermost_import(sys._getframe(1)):
            library.culab_begin_import()
        return None
    if code.co_name == "_prepare_trace" and code.co_filename.endswith("torch/autograd/profiler.py"):
        if getattr(sys._getframe(1).f_locals.get("self"), "use_device", "cuda") is not None:
            library.culab_uses_profiler()
        return None
    if users_path(code.co_filename):
        followed = EVENTS.LINE | EVENTS.CALL | EVENTS.PY_RETURN | EVENTS.PY_YIELD
        sys.monitoring.set_local_events(TOOL, code, followed)
    return DISABLE


def on_line(code: CodeType, number: int) -> object:
    line = id_of((code.co_filename, number))
    library.culab_at_line(line)
    count = hits[line] = hits.get(line, 0) + 1
    return DISABLE if count >= PATIENCE and not library.culab_line_is_kept(line) else None


def has_kept_line(code: CodeType) -> bool:
    lines = (stacks.get(((code.co_filename, number or 0),)) for _, _, number in code.co_lines())
    return any(line and library.culab_line_is_kept(line) for line in lines)


def on_return(code: CodeType, _offset: int, _value: object) -> object:
    frame = sys._getframe(1)
    if code is IMPORT:
        if is_outermost_import(frame):
            library.culab_end_import(f"import {frame.f_locals['name']}".encode(errors="replace"))
        return None

    # The rest of the caller's line gets no event of its own.
    caller = next(users_frames(frame.f_back), None)
    library.culab_at_line(id_of(place_of(caller)) if caller else 0)
    if id(code) not in reach_cuda:
        count = returns[id(code)] = returns.get(id(code), 0) + 1
        if count < PATIENCE:
            return None
        if not has_kept_line(code):
            return DISABLE
        reach_cuda.add(id(code))
    if caller:
        reach_cuda.add(id(caller.f_code))
    return None


def on_call(_code: CodeType, _offset: int, function: object, argument: object) -> object:
    if type(function) is not BuiltinFunctionType:
        return DISABLE
    if function is time.sleep:
        if isinstance(argument, int | float) and 0 < argument < 1e6:
            library.culab_will_sleep(int(1000 * argument))
        return None
    if function.__qualname__ not in CLOCKS or function.__module__ not in ("time", None):
        return DISABLE
    library.culab_will_read_clock(id_of(*map(place_of, users_frames(sys._getframe(1)))))
    return None


def install() -> None:
    # A child may have been started without the library.
    if not hasattr(library, "culab_at_line") or sys.monitoring.get_tool(TOOL) is not None:
        return
    sys.monitoring.use_tool_id(TOOL, "culab")
    callbacks: dict[int, Callable[..., object]] = {
        EVENTS.PY_START: on_start,
        EVENTS.LINE: on_line,
        EVENTS.CALL: on_call,
        EVENTS.PY_RETURN: on_return,
        EVENTS.PY_YIELD: on_return,
    }
    for event, callback in callbacks.items():
        sys.monitoring.register_callback(TOOL, event, callback)
        # Destructors run after that, while the modules that the callbacks use are being cleared.
        atexit.register(sys.monitoring.register_callback, TOOL, event, None)
    sys.monitoring.set_local_events(TOOL, IMPORT, EVENTS.PY_RETURN)
    sys.monitoring.set_events(TOOL, EVENTS.PY_START)
