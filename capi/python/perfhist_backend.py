"""Builds the Python package for pip (PEP 517), with nothing from an index.

CMake builds the library, unless $PERFHIST_PREFIX names an installed one. $CC, $CFLAGS and $LDFLAGS build the extension.
"""
import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Optional, Union

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "capi/python/perfhist"
VERSION, = re.findall(r"^project\(perfhist VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text("utf-8"), re.M)
NAME = f"perfhist-{VERSION}"
LIBRARY = f"libperfhist.so.{VERSION.split('.')[0]}"
METADATA = f"""Metadata-Version: 2.1
Name: perfhist
Version: {VERSION}
Summary: Histograms, call trees, hot streams and comparisons of profiles
Requires-Python: >=3.9
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
"""
NEEDS_TOOLS = "On Debian, cmake/setup.sh installs what the library needs. Or set PERFHIST_PREFIX to an installed one."


def run(*command: Union[str, Path], advice: str) -> None:
    try:
        subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"perfhist: {error}\n{advice}")


def build_library(folder: Path) -> Path:
    run("cmake", "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=Release", "-DPERFHIST_COMMAND=OFF",
        "-DPERFHIST_INSTALL=OFF", "-DBUILD_TESTING=OFF", "-DPERFHIST_WERROR=OFF", advice=NEEDS_TOOLS)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    run("cmake", "--build", folder, "--target", "perfhist", "--parallel", jobs, advice=NEEDS_TOOLS)
    return folder / "lib" / LIBRARY


def installed_library(prefix: Path) -> Path:
    for folder in "lib", "lib64", f"lib/{sysconfig.get_config_var('MULTIARCH')}":
        if (prefix / folder / LIBRARY).exists():
            return prefix / folder / LIBRARY
    sys.exit(f"perfhist: PERFHIST_PREFIX is {prefix}, which has no lib/{LIBRARY}")


def build_extension(extension: Path, library: Path, include: Path) -> None:
    def words(variable: str, default: str = "") -> list[str]:
        return shlex.split(os.environ.get(variable) or default)

    # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, where there may be another release.
    run(*words("CC", "cc"), "-O2", "-shared", "-fPIC", *words("CFLAGS"), "-I", include,
        "-I", sysconfig.get_path("include"), PACKAGE / "_native.c", library, "-o", extension,
        "-Wl,--disable-new-dtags,-rpath,$ORIGIN", *words("LDFLAGS"),
        advice="The extension needs a C compiler and Python's headers. On Debian, install gcc and python3-dev.")


def pack(wheel: Path, files: dict[str, bytes]) -> None:
    record = f"{NAME}.dist-info/RECORD"
    lines = [f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}"
             for name, data in files.items()]
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in (files | {record: "\n".join([*lines, f"{record},,\n"]).encode()}).items():
            member = zipfile.ZipInfo(name)  # It has a fixed date, so the same files give the same wheel.
            member.external_attr = (0o100755 if ".so" in name else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: Optional[str] = None) -> str:
    tag = "cp39-abi3-" + re.sub(r"\W", "_", sysconfig.get_platform())
    prefix = os.environ.get("PERFHIST_PREFIX")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        library, extension = folder / LIBRARY, folder / "_native.abi3.so"
        shutil.copyfile(installed_library(Path(prefix)) if prefix else build_library(folder / "build"), library)
        build_extension(extension, library, Path(prefix or ROOT) / "include")
        files = {f"perfhist/{path.name}": path.read_bytes()
                 for path in [*sorted(PACKAGE.glob("*.py*")), PACKAGE / "py.typed", extension, library]}
    if prefix:  # The portable build has other libraries inside.
        files |= {f"perfhist/notices/{path.name}": path.read_bytes()
                  for path in sorted(Path(prefix).glob("share/doc/perfhist/*"))}
    files[f"{NAME}.dist-info/METADATA"] = METADATA.encode()
    files[f"{NAME}.dist-info/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: perfhist\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
    wheel = Path(wheel_directory) / f"{NAME}-{tag}.whl"
    pack(wheel, files)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    def unless_generated(member: tarfile.TarInfo) -> Optional[tarfile.TarInfo]:
        return None if Path(member.name).name in ("__pycache__", "node_modules", "target") else member

    sdist = Path(sdist_directory) / f"{NAME}.tar.gz"
    with tarfile.open(sdist, "w:gz") as archive, tempfile.TemporaryDirectory() as folder:
        for name in "pyproject.toml", "CMakeLists.txt", "cmake", "include", "lib", "capi":
            archive.add(ROOT / name, f"{NAME}/{name}", filter=unless_generated)
        (Path(folder) / "PKG-INFO").write_text(METADATA)
        archive.add(Path(folder) / "PKG-INFO", f"{NAME}/PKG-INFO")
    return sdist.name
