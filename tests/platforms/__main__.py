"""Run tests on CPython 3.14 with MKL, and on Windows' CPython 3.12 under Wine. Both Pythons come from conda-forge.

`python -m tests.platforms FOLDER [mkl|wine [pytest's arguments]]` keeps the environments in FOLDER.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PIP_INSTALL = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".[test]"]
REMEDIES = {
    "micromamba": "install it as the Mamba project's manual says",
    "wine": "on Debian, run `apt install wine wine64`",
}


def show(output):
    for chunk in iter(output.read1, b""):
        sys.stdout.buffer.write(chunk)
        sys.stdout.flush()


def run(*command, **variables):
    # Under Wine, Windows' Python does not start if its output is a file, so the output comes through a pipe.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | variables, **streams) as process:
        try:
            show(process.stdout)
        finally:
            show(process.stdout)  # after Ctrl-C, pytest still has its summary to print
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


def create(folder, *packages, **variables):
    channel = ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--quiet", "--yes", "--prefix", folder, *channel, *packages, **variables)


def install_mkl(folder):
    create(folder, "python=3.14", "pip", "numpy", "scipy", "libblas=*=*mkl")
    run(folder / "bin/python", *PIP_INSTALL)


def pytest_on_mkl(folder, arguments):
    run(folder / "bin/python", "-m", "pytest", "-p", "tests.platforms.products", *arguments, MKL_NUM_THREADS="1")


def wine(folder, *command):
    # Wine 8 lacks functions that NumPy calls in the C runtime, so conda-forge's copy of that is used. It also lacks one
    # that `_wmi` calls, and Python does without that module. The last three would open a window, and wait for a click.
    overrides = "ucrtbase=native,builtin;_wmi.pyd,winedbg.exe,mscoree,mshtml="
    variables = {"WINEPREFIX": str(folder / "wine"), "WINEDLLOVERRIDES": overrides, "WINEDEBUG": "-all"}
    run("wine", *command, OPENBLAS_NUM_THREADS="1", **variables)


def install_windows(folder):
    create(folder, "--platform", "win-64", "python=3.12", CONDA_OVERRIDE_WIN="10")
    for_windows = ["--platform", "win_amd64", "--python-version", "3.12", "--only-binary", ":all:", "--no-compile"]
    # pip picks dependencies for the system that it runs on, so those that only Windows needs are named.
    run(sys.executable, *PIP_INSTALL, "colorama", "tzdata", *for_windows, "--target", folder / "Lib/site-packages")
    wine(folder, "winecfg", "-v", "win10")


def pytest_under_wine(folder, arguments):
    wine(folder, folder / "python.exe", "-m", "pytest", *arguments)


@dataclass(frozen=True)
class Platform:
    programs: list[str]
    install: Callable
    pytest: Callable
    tests: list[str]


# Another BLAS rounds differently, so MKL gets the arithmetic. Wine gets some of that, and all that calls the system.
ON_MKL = [
    "tests/engine",
    "tests/exact",
    "tests/functions",
    "tests/models",
    "tests/neighbours",
    "tests/stored",
    "tests/test_plot.py",
    "tests/judging",
]
UNDER_WINE = [
    "tests/cli",
    "tests/conformance/test_process_trees.py",
    "tests/conformance/test_subjects.py",
    "tests/conformance/test_protocol.py",
    "tests/test_console.py",
    "tests/stored",
    "tests/inputs",
    "tests/functions",
    "tests/models/test_against_oracle.py",
    "tests/neighbours/test_answers.py",
]
PLATFORMS = {
    "mkl": Platform(["micromamba"], install_mkl, pytest_on_mkl, ON_MKL),
    "wine": Platform(["micromamba", "wine"], install_windows, pytest_under_wine, UNDER_WINE),
}


def passes(platform, folder, arguments):
    installed = folder / "installed"
    try:
        if not installed.exists() or installed.stat().st_mtime < (ROOT / "pyproject.toml").stat().st_mtime:
            shutil.rmtree(folder, ignore_errors=True)
            platform.install(folder)
            installed.touch()
        platform.pytest(folder, ["-q", "-o", f"cache_dir={folder / 'pytest'}", *(arguments or platform.tests)])
    except subprocess.CalledProcessError as error:
        print(f"status {error.returncode} from: {' '.join(map(str, error.cmd))}", file=sys.stderr)
        return False
    return True


def main(folder, only=None, *arguments):
    if only not in (None, *PLATFORMS):
        sys.exit(f"there is no platform {only!r}: choose {' or '.join(PLATFORMS)}")
    names = [only] if only else list(PLATFORMS)
    needed = sorted({program for name in names for program in PLATFORMS[name].programs})
    if missing := [program for program in needed if not shutil.which(program)]:
        sys.exit("\n".join(f"{program} is not on the PATH: {REMEDIES[program]}" for program in missing))
    results = {name: passes(PLATFORMS[name], Path(folder, name).resolve(), arguments) for name in names}
    for name, has_passed in results.items():
        print(f"{name}: {'passed' if has_passed else 'FAILED'}")
    sys.exit(not all(results.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
