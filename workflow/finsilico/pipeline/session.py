"""What surrounds Snakemake's jobs: taking over from a killed run, calm progress, and the last words on the screen."""

import atexit
import fcntl
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path

from finsilico.config.document import paragraph
from finsilico.errors import STOPPED
from finsilico.pipeline.names import RESULTS, claim
from finsilico.pipeline.scope import TYPED_IN, Run

STATE = Path(".snakemake")
MOST_LISTED = 12  # flagged recordings

# Lines of Snakemake's that tell a user nothing, and those about a failed job that the closing paragraph replaces.
_CHATTER = (
    *("Select jobs", "Execute ", "Finished jobid", "Using shell", "Rules claiming", "Conda environments: ignored"),
    *("Assuming unrestricted", "RuleException:\nCalledProcessError", "Exiting because a job execution failed"),
)


def take_over_from_killed_runs() -> None:
    """Snakemake's locks are files, which outlive a killed run. Every live run holds a lock that ends with its process,
    so if nobody holds that one, the files are stale."""
    with suppress(OSError):  # a file system without such locks is left to `snakemake --unlock`
        STATE.mkdir(exist_ok=True)
        alive = os.open(STATE / "finsilico.lock", os.O_RDWR | os.O_CREAT)
        with suppress(BlockingIOError):
            fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for lock in STATE.glob("locks/*"):
                lock.unlink()
        fcntl.flock(alive, fcntl.LOCK_SH)


def _cause(rule: str, log: Path) -> str:
    text = log.read_text(errors="replace").strip() if log.is_file() else ""
    if STOPPED in text:
        return text.rpartition(STOPPED)[2]
    if "Traceback" in text:
        return f"The step {rule} failed with {text.splitlines()[-1]:.300}. Please report this, with {log.resolve()}."
    return f"The step {rule} did not finish; it may have been interrupted or run out of memory. See {log.resolve()}."


def _findings(run: Run, name: str) -> Iterator[str]:
    """The recordings of one study that were set aside or flagged, as far as it has been read."""
    from finsilico.quality.study import flagged, gather, set_aside
    from finsilico.tables import read_table

    folder, swimming = RESULTS / name, name in run.swimming
    checks = [folder / "stages" / "checks" / f"{recording}.parquet" for recording in run.studies[name].recordings]
    tables = [read_table(path) for path in (checks if swimming else [folder / "quality.parquet"]) if path.is_file()]
    if not tables:
        return
    quality = gather(tables) if swimming else tables[0]
    if swimming and (doubtful := flagged(quality)):
        listed = ", ".join(doubtful[:MOST_LISTED]) + ", ..." * (len(doubtful) > MOST_LISTED)
        yield f"Flagged but kept in {name} (the report says why): {listed}"
    for recording, reason in set_aside(quality).items():
        yield f"Set aside in {name}: {recording}. {reason}"


def _closing_lines(run: Run) -> Iterator[str]:
    for name in run.studies:
        yield from _findings(run, name)
    for folder in (RESULTS.resolve() / name for name in run.files):
        report, written = folder / "report.html", [table.stat().st_mtime for table in folder.glob("**/*.parquet")]
        if report.is_file() and report.stat().st_mtime >= max(written, default=0):  # else only a stage was run again
            yield f"Report: {report}"
        elif written:
            yield f"Results: {folder}"
    if run.config.is_default_job and (RESULTS / "report.html").is_file():
        yield f"Start here: {RESULTS.resolve() / 'report.html'}"


class Session(logging.Filter):
    """Follows Snakemake's log to learn how the run went, and says so once Snakemake itself has finished talking."""

    def __init__(self, run: Run, *, calm: bool) -> None:
        super().__init__()
        self.run, self.calm = run, calm
        self.folder = Path.cwd()  # Snakemake leaves its --directory before the end
        self.causes: dict[str, str] = {}  # the first of each rule, as its other jobs mostly fail alike
        self.succeeded = False

    def watch(self, logger: logging.Logger) -> None:
        take_over_from_killed_runs()
        os.environ[TYPED_IN] = os.environ.get("PWD", ".")
        warnings.filterwarnings("ignore", "coroutine 'InputFiles")  # Snakemake's, on sizing a group's unmade inputs
        logger.addFilter(self)
        atexit.register(self.close)

    def filter(self, record: logging.LogRecord) -> bool:
        message = str(record.msg)
        jobs = getattr(record, "job_error_info", [vars(record)])  # a group of jobs, or one
        logs = [
            (job["rule_name"], Path(job["log"][0])) for job in jobs if job.get("event") == "job_error" and job["log"]
        ]
        # A group fails whole. Its jobs that ran well, or not at all, have logged nothing.
        for rule, log in [(rule, log) for rule, log in logs if log.is_file() and log.stat().st_size] or logs[:1]:
            self.causes.setdefault(rule, _cause(rule, log))
        self.succeeded |= message.startswith("Nothing to be done")
        return not (self.calm and message.startswith(_CHATTER))

    def start(self) -> None:
        for name, path in self.run.files.items():
            claim(name, path)

    def close(self) -> None:
        if self.causes and not self.succeeded:  # a job may succeed when it is tried again
            print(f"\n{STOPPED}{paragraph(self.causes.values())}", file=sys.stderr)
        elif self.succeeded:
            with chdir(self.folder):
                print("", *_closing_lines(self.run), sep="\n")
