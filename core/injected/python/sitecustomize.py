"""Python imports this as it starts, since culab puts its folder on PYTHONPATH.

Any version of Python must be able to read this file.
"""

import os
import sys


def _start():  # type: () -> None
    if sys.version_info >= (3, 12):  # noqa: UP036
        try:
            import culab_hook
        except ImportError:
            pass  # It was built without ctypes, and gets no lines.
        else:
            culab_hook.install()

    # The program must find its path as it would without culab, and any file that this one hides.
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


_start()
