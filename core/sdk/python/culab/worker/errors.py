"""Turns an exception into a failure that shows the user's own line."""

import linecache
import site
import sys
import sysconfig
import traceback
from pathlib import Path

from ..declarations import Skipped
from . import native

MOST_TEXT = 1000

_INSTALLED = [
    *(Path(folder) for folder in [*site.getsitepackages(), site.getusersitepackages()]),
    Path(sysconfig.get_path("stdlib")),
    Path(__file__).parents[2],
    native.PATH.parent / "python",  # In a build tree, that is a link to the folder above.
]


class Fault(Exception):
    """What culab itself has seen to be wrong. `symptom` names one of core/model/incident.hpp."""

    def __init__(self, symptom: str, text: str, advice: str = "") -> None:
        super().__init__(text)
        self.symptom, self.advice = symptom, advice


def is_users(file: str) -> bool:
    path = Path(file)
    return path.is_absolute() and path.is_file() and not any(map(path.is_relative_to, _INSTALLED))


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [
        frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)
    ]


def place_of(error: BaseException) -> tuple[str, int]:
    """The innermost in the user's files. An empty name if there is none."""
    if isinstance(error, SyntaxError) and is_users(str(error.filename)):
        return str(error.filename), error.lineno or 0
    frames = _users_frames(error)
    return (frames[-1].filename, frames[-1].lineno or 0) if frames else ("", 0)


def describe(error: BaseException) -> str:
    message = error.msg if isinstance(error, SyntaxError) else str(error).strip()
    if len(message) > MOST_TEXT:
        message = message[: MOST_TEXT // 2] + " … " + message[-MOST_TEXT // 2 :]
    name = type(error).__name__
    text = f"{name}: {message}" if message else name
    return text if text.endswith((".", "?", "!")) else text + "."


def _lacks_memory(error: BaseException) -> bool:
    is_own = str(error).startswith("Not enough GPU memory")
    return is_own or isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"


def report(error: BaseException, who: str) -> None:
    """Fails the variant that is under way, or else the case. `who` begins a sentence."""
    if isinstance(error, native.Stop):
        return
    symptom, text, advice, (file, line) = "raised", f"{who} raised {describe(error)}", "", ("", 0)
    if isinstance(error, Fault):
        symptom, text, advice = error.symptom, str(error), error.advice
    elif isinstance(error, Skipped) or _lacks_memory(error):
        symptom, text = "cannot_run", str(error) or "Not enough memory."
    else:
        file, line = place_of(error)
        frames = _users_frames(error) or traceback.extract_tb(error.__traceback__)
        print(
            *traceback.format_list(frames),
            *traceback.format_exception_only(error),
            sep="",
            end="",
            file=sys.stderr,
        )
    source = "".join(linecache.getlines(file))
    texts = map(native.text, (symptom, text, advice, Path(file).name))
    native.fail(*texts, line, native.text(source))
