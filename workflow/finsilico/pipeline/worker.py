"""Spares jobs their imports, which take longer than most jobs' work.

On one computer, a run keeps one server, which imports each script once and forks for every job. The rule's command only
hands that server its standard streams and waits. Without a server, as on a cluster's node, it runs the job itself.

    python -m finsilico.pipeline.worker SCRIPT < JOB
"""

import gc
import os
import select
import shlex
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

SERVER = "FINSILICO_SERVER"  # the variable that holds the path of the server's socket
STREAMS = [0, 1, 2]


def command(python: str, library: Path, *arguments: object) -> str:
    """Return the shell command that starts this module, from the `library` folder rather than any installed one.

    Linear algebra gets one thread, because its rounding depends on the number of threads.
    """
    variables = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1"
    path = f"PYTHONPATH={shlex.quote(str(library))}${{PYTHONPATH:+:$PYTHONPATH}}"
    return (
        f"{variables} {path} exec {shlex.join([python, '-P', '-m', 'finsilico.pipeline.worker', *map(str, arguments)])}"
    )


def _run(script: Path) -> int:
    from finsilico.pipeline.jobs import run

    sys.argv = [str(script)]
    return run(script)


def _stop_with(client: socket.socket) -> None:
    """End this job if Snakemake ends the command that asked for it."""
    client.recv(1)
    os.kill(os.getpid(), signal.SIGTERM)


def _work_for(client: socket.socket, script: Path, streams: list[int]) -> None:
    for received, own in zip(streams, STREAMS, strict=True):
        os.dup2(received, own)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=_stop_with, args=[client], daemon=True).start()
    try:
        status = _run(script)
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the client now leaves, and this process has yet to clean up
    client.sendall(bytes([status]))


def serve(listener: socket.socket, expected: list[Path]) -> None:
    """Fork for each job that is asked for, until standard input closes. While idle, import the `expected` scripts."""
    from finsilico.pipeline.jobs import main_of

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # a job reports to its client, so none is waited for
    while 0 not in (ready := select.select([0, listener.fileno()], [], [], 0 if expected else None)[0]):
        if not ready:
            with suppress(Exception):
                main_of(expected.pop(0))
            continue
        client, _ = listener.accept()
        name, streams, *_ = socket.recv_fds(client, 4096, len(STREAMS))
        script = Path(os.fsdecode(name))
        with suppress(Exception):  # the job meets the same fault, and reports it
            main_of(script)
        gc.freeze()  # spares the collector the imported libraries
        if os.fork() == 0:
            listener.close()
            _work_for(client, script, streams)
            return
        client.close()
        for stream in streams:
            os.close(stream)


def ask(server: str, script: Path) -> int:
    """Have the server run a job, and return its exit status."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(server)
        socket.send_fds(connection, [bytes(script)], STREAMS)
        return (connection.recv(1) or b"\1")[0]  # one that was killed says nothing


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        if sys.argv[1] == "--serve":
            serve(socket.socket(fileno=int(sys.argv[2])), list(map(Path, sys.argv[3:])))
            sys.exit()
        sys.exit(ask(os.environ[SERVER], Path(sys.argv[1])) if SERVER in os.environ else _run(Path(sys.argv[1])))
    sys.exit(130)
