"""Builds culab's wheel for pip, by PEP 517.

It has ./lab do the building, which finds or gets the compilers and libraries. The wheel holds the
package, an installation of culab in culab/native, and the libraries that this needs.
"""

import base64
import hashlib
import re
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).absolute().parents[3]

# Every system has these, and a second copy would clash with the first.
OF_EVERY_SYSTEM = re.compile(
    r"/(libc|libm|libdl|librt|libpthread|ld-linux[^/]*)\.so|^(/usr)?/lib.*/(libstdc\+\+|libgcc_s)\.so"
)


def _output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _install(prefix: Path) -> None:
    cache = (ROOT / "build/CMakeCache.txt").read_text()
    cmake = re.findall(r"^CMAKE_COMMAND:INTERNAL=(.*)$", cache, re.MULTILINE)[0]
    _output_of(cmake, "--install", ROOT / "build", "--prefix", prefix, "--strip")
    libraries = prefix / "lib/culab/libraries"
    libraries.mkdir()
    for binary in [*prefix.glob("bin/*"), prefix / "lib/culab/culab-keeper"]:
        for library in re.findall(r"=> (/.*) \(0x", _output_of("ldd", binary)):
            if (
                not OF_EVERY_SYSTEM.search(library)
                and Path(library).parent.resolve() != libraries.resolve()
            ):
                shutil.copy(library, libraries)


def _describe(folder: Path, version: str, tag: str) -> None:
    folder.mkdir()
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: culab\nVersion: {version}\n"
        "Summary: Verifies, times, explains and tunes CUDA kernels and programs\n"
        "License: Apache-2.0\nRequires-Python: >=3.10\n"
    )
    (folder / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
    (folder / "entry_points.txt").write_text("[console_scripts]\nculab = culab.running:main\n")


def _pack(tree: Path, record: str, wheel: Path) -> None:
    lines = [f"{record},,"]
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(path for path in tree.rglob("*") if path.is_file()):
            name, contents = file.relative_to(tree), file.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
            lines.append(f"{name},sha256={digest.decode()},{len(contents)}")
            archive.write(file, name)
        archive.writestr(record, "\n".join(lines) + "\n")


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    version = _output_of(ROOT / "lab", "--version").split()[-1]
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    name, info = f"culab-{version}-{tag}.whl", f"culab-{version}.dist-info"
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(temporary)
        left_out = shutil.ignore_patterns("__pycache__", "worker")
        shutil.copytree(ROOT / "core/sdk/python/culab", tree / "culab", ignore=left_out)
        _install(tree / "culab/native")
        _describe(tree / info, version, tag)
        _pack(tree, f"{info}/RECORD", Path(wheel_directory, name))
    return name
