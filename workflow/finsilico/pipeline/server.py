"""Starts and stops the server of `finsilico.pipeline.worker`. It imports little, so that it can start first of all."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from finsilico.pipeline.worker import SERVER, command

LONGEST_ADDRESS = 100  # bytes in the path of a socket
# The scripts on the way to the first report that bring the large libraries
EXPECTED = ("read_recording", "measure_recording", "analyse_assay", "report/plot_assay", "report/report_study")


def start_server(workflow: Path) -> dict[str, str]:
    """Start a server that lasts as long as this process, and return the variables by which jobs find it.

    It imports the `workflow`'s scripts while Snakemake is still reading the study.
    """
    folder = tempfile.mkdtemp()  # which only this user can enter
    atexit.register(shutil.rmtree, folder)
    if len(os.fsencode(address := f"{folder}/jobs")) > LONGEST_ADDRESS:
        return {}
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(1024)
        scripts = (workflow / "scripts" / f"{name}.py" for name in EXPECTED)
        line = command(sys.executable, workflow, "--serve", listener.fileno(), *scripts)
        atexit.register(subprocess.Popen(line, shell=True, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]).kill)
    return {SERVER: address}
