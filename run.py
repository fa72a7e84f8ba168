"""Sets up finsilico's pinned environment in .venv, if need be, and runs the pipeline or its tests there.

python run.py [Snakemake's arguments]
python run.py test [pytest's arguments]
"""

import compileall
import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
PINS = ROOT / "envs" / "requirements.txt"


def install() -> None:
    """Install into .venv, unless the last install finished, in this folder and from the same lists of packages."""
    wanted = hashlib.sha256(bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "installed"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing finsilico's packages in {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    if subprocess.call([*pip, "--constraint", str(PINS), "--editable", ".[test]"], cwd=ROOT):
        sys.exit("The packages could not be installed; pip says why above. Check the network, and run this again.")
    # pip would compile the packages on one core, and their tests too.
    compileall.compile_dir(ENVIRONMENT / "lib", rx=re.compile("site-packages/.*/tests/"), quiet=2, workers=0)
    stamp.write_text(wanted)


def main(arguments: list) -> None:
    """Install if need be, then run the tests or the default job."""
    if sys.version_info < (3, 11) or os.name == "nt":
        sys.exit("finsilico needs Python 3.11 or newer, on Linux, macOS or Windows Subsystem for Linux.")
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
