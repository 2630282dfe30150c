"""The worker's library. core/python/interface.hpp declares and explains all of this."""

import ctypes
import sys
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

# From the script as it was named, since in a build tree its folder is a link to the sources.
PATH = Path(sys.argv[0]).parents[1] / "libculab-python.so"
OUTPUT, INPUT, IN_PLACE = range(3)


class Stop(BaseException):
    """The worker has recorded why the case, or the variant, cannot go on."""


class Callbacks(Structure):
    _fields_ = [
        ("run_case", CFUNCTYPE(None, c_char_p)),
        ("call", CFUNCTYPE(None, c_int, c_void_p)),
        ("prepare", CFUNCTYPE(None, c_int)),
        ("collect", CFUNCTYPE(None, c_int)),
        ("draw_inputs", CFUNCTYPE(None, c_int64)),
        ("compute_expected", CFUNCTYPE(None)),
    ]


class Type(Structure):
    _fields_ = [("kind", c_uint32), ("bytes", c_uint32), ("lanes", c_uint32)]


class Buffer(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("role", c_uint32),
        ("type", Type),
        ("count", c_uint64),
        ("dimensions", c_uint64),
        ("shape", POINTER(c_uint64)),
        ("drawn", c_bool),
        ("weight", c_bool),
        ("may_be_strided", c_bool),
        ("least", c_double),
        ("most", c_double),
        ("id", c_uint64),
        ("host", c_void_p),
        ("device", c_void_p),
    ]


class Array(Structure):
    _fields_ = [("data", c_void_p), ("type", Type), ("on_device", c_bool)]


class Launch(Structure):
    _fields_ = [
        ("kernel", c_uint32),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("argument_count", c_uint32),
        ("shared_bytes", c_uint64),
        ("arguments", POINTER(c_void_p)),
        ("argument_sizes", POINTER(c_uint64)),
    ]


library = ctypes.CDLL(str(PATH))


def _declare(name: str, result: Any, *parameters: Any) -> Any:
    function = library[f"culab_{name}"]
    function.restype, function.argtypes = result, parameters
    return function


def _stop_unless_zero(result: int) -> None:
    if result != 0:
        raise Stop


def _step(name: str, *parameters: Any) -> Any:
    return _declare(name, _stop_unless_zero, *parameters)


open_channel = _declare("open", None)
describe = _declare("describe", None, c_char_p)
serve = _declare("serve", None, c_char_p, POINTER(Callbacks))
start = _step("start", c_bool, c_bool, POINTER(c_void_p))
add_buffer = _step("add_buffer", POINTER(Buffer))
foresee = _step("foresee", c_uint64)
draw = _step("draw", c_uint64, c_bool, c_double, c_double, c_int64)
fill = _step("fill", c_uint64, POINTER(Array))
seal = _step("seal")
expect = _step("expect", c_uint64, POINTER(Array), c_double, c_double)
calibrate = _step("calibrate", c_uint64, POINTER(Array), c_bool, POINTER(c_bool))
note_gap = _step("note_gap", c_char_p, c_char_p, c_char_p)
execute = _step("execute", c_char_p, c_double, c_double)
store = _step("store", c_uint64, POINTER(Array))
argument_size = _step("argument_size", c_uint32, c_uint32, POINTER(c_uint64))
launch_kernel = _step("launch_kernel", POINTER(Launch))
fail = _declare("fail", None, c_char_p, c_char_p, c_char_p, c_char_p, c_int, c_char_p)
allocate = _declare("allocate", c_void_p, c_size_t, c_void_p)
free = _declare("free", None, c_void_p)
share = _declare("share", None, c_void_p, c_void_p)


def text(string: str) -> bytes:
    return string.encode(errors="replace")
