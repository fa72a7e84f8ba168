"""What surrounds Snakemake's jobs: the lock on each folder of results, calm progress, and the last words."""

import atexit
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir
from pathlib import Path
from typing import Any

from filelock import SoftFileLock, Timeout

from finsilico.config.document import paragraph
from finsilico.config.names import RESULTS, claim
from finsilico.errors import STOPPED, InputError
from finsilico.pipeline.launch import failure_file
from finsilico.pipeline.progress import SLOW_RULE, Progress, Step
from finsilico.pipeline.scope import TYPED_IN, Run

LOCK = ".running"
MOST_LISTED = 12  # recordings that are flagged, and that are set aside
CHATTY_EVENTS = ("job_started", "job_finished", "resources_info")
CHATTY_MODULES = ("api", "workflow", "job_scheduler")  # of Snakemake's


def _findings(name: str) -> Iterator[str]:
    """Name the recordings of one study that were set aside or flagged, if it has been read."""
    from finsilico.quality.study import Quality, flagged
    from finsilico.report.text.quality import reasons_set_aside

    if not (path := RESULTS / name / "stages" / "quality.parquet").is_file():
        return
    if doubtful := flagged(quality := Quality.read(path)):
        listed = ", ".join(doubtful[:MOST_LISTED]) + ", ..." * (len(doubtful) > MOST_LISTED)
        yield f"Flagged but kept in {name} (the report says why): {listed}"
    aside = list(reasons_set_aside(quality).items())
    yield from (f"Set aside in {name}: {recording}. {reason}" for recording, reason in aside[:MOST_LISTED])
    if len(aside) > MOST_LISTED:
        yield f"Set aside in {name}: {len(aside) - MOST_LISTED} more, which quality.parquet lists."


def closing_lines(run: Run) -> Iterator[str]:
    """Say what the checks found, and where the results are."""
    for name in run.studies:
        yield from _findings(name)
    for folder in (RESULTS.resolve() / name for name in run.files):
        report, written = folder / "report.html", [table.stat().st_mtime for table in folder.glob("*.parquet")]
        if report.is_file() and report.stat().st_mtime >= max(written, default=0):  # else only a stage was run again
            yield f"Report: {report}"
        elif folder.is_dir():
            yield f"Results: {folder}"
    if run.config.is_default_job and (RESULTS / "report.html").is_file():
        yield f"Start here: {RESULTS.resolve() / 'report.html'}"


class Session(logging.Filter):
    """Follows Snakemake's events to learn how the run went, and says so once Snakemake has finished talking.

    `idle` says whether Snakemake found nothing to do, for which it has no event.
    """

    def __init__(self, run: Run, idle: Callable[[], bool], *, calm: bool) -> None:
        super().__init__()
        self.run, self.idle, self.calm = run, idle, calm
        self.folder = Path.cwd()  # Snakemake leaves its --directory before the end
        self.causes: dict[str, str] = {}  # the first of each rule, as its other jobs mostly fail alike
        self.succeeded = False
        self.locks = ExitStack()
        self.progress: Progress | None = None

    def watch(self, logger: logging.Logger) -> None:
        """Start following Snakemake's log."""
        os.environ[TYPED_IN] = os.environ.get("PWD", ".")
        warnings.filterwarnings("ignore", "coroutine 'InputFiles")  # Snakemake's, on sizing a group's unmade inputs
        logger.addFilter(self)
        atexit.register(self.close)

    def filter(self, record: logging.LogRecord) -> bool:
        """Note why any job failed, and say whether the record is worth showing."""
        event, jobs = getattr(record, "event", None), getattr(record, "job_error_info", [vars(record)])
        logs = [
            (job["rule_name"], Path(job["log"][0])) for job in jobs if job.get("event") == "job_error" and job["log"]
        ]
        # A group of jobs fails whole. Those that ran well, or not at all, have left no word.
        told = [(rule, failure_file(log).read_text("utf-8")) for rule, log in logs if failure_file(log).is_file()]
        silent = "The step {} did not finish; it may have been interrupted or run out of memory. See {}."
        for rule, cause in told or [(rule, silent.format(rule, log.resolve())) for rule, log in logs[:1]]:
            self.causes.setdefault(rule, cause)
        if self.calm and self.progress and self._follow(self.progress, event, record):
            return False
        aside = event is None and record.levelno == logging.INFO and record.module in CHATTY_MODULES
        aside |= record.funcName == "prepare"  # Snakemake is surprised to find the assay's report.html
        return not (
            self.calm and (aside or event in CHATTY_EVENTS or getattr(record, "exception", "") == "RuleException")
        )

    @staticmethod
    def _follow(progress: Progress, event: str | None, record: Any) -> bool:
        """Time the jobs. Once the assay is reported, draw the bar, and say that it replaces Snakemake's count."""
        if event == "job_info":
            progress.start(record.jobid, time.monotonic())
        elif event == "job_finished":
            progress.finish(record.job_id, time.monotonic())
        elif event == "progress" and progress.left and not progress.awaits("report_assay"):
            progress.show()
            return True
        return False

    def follow(self, steps: Mapping[int, Step]) -> None:
        """Show a progress bar for these steps, if they fit any fish."""
        progress = Progress(steps)
        self.progress = progress if progress.awaits("calibrate_recording", SLOW_RULE) else None

    def start(self) -> None:
        """Lock each folder of results. A killed run's lock is taken over only on its own host, where it is sure."""
        for name, path in self.run.files.items():
            (RESULTS / name).mkdir(parents=True, exist_ok=True)
            lock = (RESULTS / name / LOCK).resolve()
            try:
                self.locks.enter_context(SoftFileLock(lock, timeout=1))
            except Timeout:
                raise InputError(
                    f"Another run is writing {lock.parent}. Wait for it or, if it was on another computer and has "
                    f"ended, delete {lock}."
                ) from None
            claim(name, path)

    def succeed(self) -> None:
        """Note that every job is done, and stop Snakemake's timer for starting more, which delays the exit by 1 s."""
        self.succeeded = True
        for timer in (thread for thread in threading.enumerate() if isinstance(thread, threading.Timer)):
            timer.cancel()

    def close(self) -> None:
        """Give up the locks, and print why the run stopped or where its results are."""
        self.locks.close()
        if self.causes and not self.succeeded:  # a job may succeed when it is tried again
            print(f"\n{STOPPED}{paragraph(self.causes.values())}", file=sys.stderr)
        elif self.succeeded or self.idle():
            with chdir(self.folder):
                print("" if self.succeeded else "Nothing to be done.", *closing_lines(self.run), sep="\n")
