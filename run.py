"""Sets up finsilico's pinned environment in .venv, if need be, and runs the pipeline or its tests there.

python run.py [Snakemake's arguments]
python run.py test [pytest's arguments]
"""

from __future__ import annotations  # an old Python may start this, and is then replaced

import ast
import hashlib
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
PINS = ROOT / "envs" / "requirements.txt"
PYTHONS = ("3.11", "3.12", "3.13")  # for 3.14, Snakemake's `immutables` has no wheel, nor has numba on an Intel Mac
WHEELS = ["--only-binary=:all:", "--no-binary=finsilico", "--no-binary=connection-pool"]  # these two are plain Python
# pip's setting: the variable that tells uv the same, and what separates the items of a list
UV_VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX", " "),
    "extra-index-url": ("UV_INDEX", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "client-cert": ("SSL_CLIENT_CERT", " "),
}


def call(command: list[str | Path], failure: str) -> None:
    """Run a command, and stop if it fails. The cause is what the command itself printed."""
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"\n{failure}")


def uv_settings(listing: str) -> tuple[dict[str, str], list[str]]:
    """Turn the output of `pip config list` into variables and flags that send uv to the same packages."""
    found = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    pip = {
        key.partition(".")[2]: ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # a later one overrides an earlier
        for key, value in found.items()
        if key.startswith(section)
    }
    variables = {name: gap.join(pip[key].split()) for key, (name, gap) in UV_VARIABLES.items() if pip.get(key)}
    variables |= dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], pip["proxy"]) if pip.get("proxy") else {}
    variables |= {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}  # as pip does
    return variables, ["--no-index"] * (pip.get("no-index", "").lower() in ("1", "true", "yes", "on"))


@contextmanager
def fetched_uv() -> Iterator[tuple[Path, list[str]]]:
    """Fetch the installer uv with pip, and yield it with its flags for installing. Both last only for the block."""
    before = dict(os.environ)
    with TemporaryDirectory(prefix=".uv-", dir=ROOT) as folder:  # a cluster's /tmp may forbid running programs
        pip = [f"{folder}/bin/python", "-m", "pip", "--disable-pip-version-check"]
        call([sys.executable, "-m", "venv", folder], f"{sys.executable} could not make an environment; see above.")
        fetch = ["install", "--quiet", "--only-binary=:all:", f"--constraint={PINS}", "uv"]
        call([*pip, *fetch], "pip could not fetch the installer uv. Its warnings and errors above give the cause.")
        variables, flags = uv_settings(subprocess.check_output([*pip, "config", "list"], text=True))
        os.environ.update(variables | {name: value for name, value in before.items() if name.startswith("UV_")})
        yield Path(folder, "bin", "uv"), flags
    os.environ.clear()
    os.environ.update(before)


def usable_python() -> str:
    """Return this Python if every package has a wheel for it, or else the versions for uv to find or download."""
    ordinary = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    if ordinary and sysconfig.get_python_version() in PYTHONS:
        return sys.executable
    print(f"Not all of them exist for this Python ({sys.version.split()[0]}), so uv finds or downloads another.")
    return f"cpython>={PYTHONS[0]},<={PYTHONS[-1]}.99"


def build(environment: Path, *choice: str) -> None:
    """Install finsilico and its tests' packages in an environment. `choice` tells uv which versions to take."""
    with fetched_uv() as (uv, flags):
        call(
            [uv, "venv", "--quiet", "--no-project", "--allow-existing", "--python", usable_python(), environment],
            f"uv could not set up a Python, for the cause above. If it could not download one, install Python "
            f"{PYTHONS[-1]} yourself and run this again.",
        )
        install = [uv, "pip", "install", "--quiet", "--python", environment, *flags, *WHEELS, *choice]
        call([*install, "--editable=.[test]"], "The packages could not be installed, for the cause above.")


def install() -> None:
    """Install into .venv, unless the last install finished, in this folder and from the same lists of packages."""
    wanted = hashlib.sha256(bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "installed"
    if stamp.is_file() and stamp.read_text() == wanted and PYTHON.exists():
        return
    print(f"Installing finsilico's packages in {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    build(ENVIRONMENT, f"--constraint={PINS.relative_to(ROOT)}", "pip")
    # uv would compile the packages' tests too.
    compiling = ["-m", "compileall", "-qq", "-j0", "-x", "site-packages/.*/tests/", ENVIRONMENT / "lib"]
    subprocess.call([PYTHON, *compiling])
    stamp.write_text(wanted)


def main(arguments: list[str]) -> None:
    """Install if need be, then run the tests or the default job."""
    if sys.hexversion < 0x03090000 or os.name == "nt":
        sys.exit("Start this with Python 3.9 or newer, on Linux, macOS or Windows Subsystem for Linux.")
    install()
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = ["pytest", "--numprocesses=auto", *arguments[1:]]
    else:
        command = ["snakemake", f"--snakefile={ROOT / 'Snakefile'}", "--cores=all", *arguments]
    os.execv(PYTHON, [str(PYTHON), "-m", *command])


if __name__ == "__main__":
    main(sys.argv[1:])
