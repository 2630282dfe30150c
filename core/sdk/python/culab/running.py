"""Runs the culab command from Python, as a notebook would."""

import html
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

PACKAGE = Path(__file__).absolute().parent


def _executable() -> str:
    """That of a wheel, or else of the installation that holds this package in lib/culab/python."""
    folders = [str(PACKAGE / "native/bin"), os.path.normpath(PACKAGE / "../../../../bin")]
    found = shutil.which("culab", path=os.pathsep.join(folders))
    if found is None:
        raise FileNotFoundError(f"the package in {PACKAGE} has no culab program; install it again")
    return found


def _environment() -> dict[str, str]:
    """NVIDIA's own Python packages supply the tools that no toolkit does."""
    environment = dict(os.environ)
    packages = Path(sysconfig.get_path("purelib"), "nvidia")
    folders = [environment.get("PATH", os.defpath), *map(str, sorted(packages.glob("*/bin")))]
    environment["PATH"] = os.pathsep.join(folders)
    # Their nvcc looks for its libraries in lib64, and they are in lib.
    libraries = [
        environment.get("LIBRARY_PATH", ""),
        *map(str, sorted(packages.glob("cu[0-9]*/lib"))),
    ]
    if libraries[1:]:
        environment["LIBRARY_PATH"] = os.pathsep.join(filter(None, libraries))
    environment["CULAB_NVIDIA_PACKAGES"] = str(packages)
    return environment


def main() -> NoReturn:
    """The culab command that pip installs."""
    environment = _environment()
    if "VIRTUAL_ENV" not in environment and "CONDA_PREFIX" not in environment:
        environment.setdefault("CULAB_PYTHON", sys.executable)
    os.execve(_executable(), ["culab", *sys.argv[1:]], environment)


@dataclass(frozen=True)
class Result:
    """What a run found. A notebook shows it as its report."""

    exit_code: int  # 0 if nothing failed.
    summary: str
    rows: list[dict[str, Any]] = field(repr=False)  # One for each variant in each case.
    report_html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles and the notebook's stay apart.
        page = html.escape(self.report_html)
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 40em; border: 0"></iframe>'


def _row_of(result: dict[str, Any]) -> dict[str, Any]:
    """Flat, so that pandas.DataFrame can take it. What culab says wins over a parameter's name."""
    own = {key: result[key] for key in ("experiment", "variant", "status", "verified", "message")}
    own["findings"] = result.get("findings", [])
    return {**own, **result["params"], **result.get("tuned", {}), **result["metrics"], **own}


def run(*arguments: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> Result:
    """Does `culab run` with these arguments, in this interpreter's environment.

    The report is kept in the folder `out`, if one is given.
    Raises ValueError if culab refuses the run, or is killed.
    """
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(out or temporary)
        done = subprocess.run(
            [_executable(), "run", "--out", folder, *arguments],
            env={**_environment(), "CULAB_PYTHON": sys.executable},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode < 0 or done.returncode == 2 or not (folder / "results.json").exists():
            raise ValueError(done.stdout.strip())
        results = json.loads((folder / "results.json").read_text("utf-8"))["results"]
        page = (folder / "report.html").read_text("utf-8")
    return Result(done.returncode, done.stdout, [_row_of(result) for result in results], page)
