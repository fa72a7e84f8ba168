"""The progress bar of the virtual fish, with the time left as the finished jobs predict it."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from tqdm import tqdm

SLOW_RULE = "refine_recording"  # takes most of the time, so there is no estimate before one of its jobs has ended
QUIET = 15.0  # s between two lines, where the output is no terminal


class Step(NamedTuple):
    """One job that a run has to do: its rule, and the `size` of its batch."""

    rule: str
    size: int = 1


class Progress:
    """Follows the `steps` of a run, which are given by Snakemake's number for each."""

    def __init__(self, steps: Mapping[int, Step]) -> None:
        self.steps, self.left = steps, set(steps)
        self.started: dict[int, float] = {}
        self.seconds, self.sizes = defaultdict[str, float](float), Counter[str]()  # of the finished steps, by rule
        self.busy = self.elapsed = 0.0  # s of all steps together, and on the clock while there was any
        self.clock, self.shown = time.monotonic(), -QUIET

    def _advance(self, now: float) -> None:
        self.busy += (now - self.clock) * len(self.started)
        self.elapsed += (now - self.clock) * bool(self.started)
        self.clock = now

    def start(self, number: int, now: float) -> None:
        """Note that a step has started."""
        self._advance(now)
        self.started[number] = now

    def finish(self, number: int, now: float) -> None:
        """Note that a step has ended."""
        self._advance(now)
        self.left.discard(number)
        if (started := self.started.pop(number, None)) is not None and number in self.steps:
            rule, size = self.steps[number]
            self.seconds[rule] += now - started
            self.sizes[rule] += size

    def awaits(self, *rules: str) -> bool:
        """Say whether a step of any of these rules has yet to end."""
        return any(self.steps[number].rule in rules for number in self.left)

    def seconds_left(self) -> float | None:
        """Estimate the time left from each rule's own pace so far, and from how many steps ran at once."""
        paces = {rule: self.seconds[rule] / size for rule, size in self.sizes.items()}
        if not self.busy or not paces or (SLOW_RULE not in paces and self.awaits(SLOW_RULE)):
            return None
        usual = fmean([pace for rule, pace in paces.items() if rule != SLOW_RULE] or paces.values())
        work = sum(
            max(paces.get(rule, usual) * size - (self.clock - self.started.get(number, self.clock)), 0)
            for number, (rule, size) in ((number, self.steps[number]) for number in self.left)
        )
        return work * self.elapsed / self.busy

    def show(self) -> None:
        """Draw the bar: in place on a terminal, and else as a line now and then."""
        terminal, left = sys.stderr.isatty(), self.seconds_left()
        if not terminal and self.clock - self.shown < QUIET:
            return
        share = 0.0 if left is None else self.elapsed / (self.elapsed + left)
        words = "timing the first fits" if left is None else f"about {tqdm.format_interval(left)} left"
        done = f"{len(self.steps) - len(self.left)} of {len(self.steps)} steps"
        layout = f"Virtual fish {{percentage:3.0f}}% |{{bar:24}}| {done}, {words}"
        line, self.shown = tqdm.format_meter(share, 1, 0, bar_format=layout), self.clock
        print(line, end="\x1b[K\r" if terminal else "\n", file=sys.stderr, flush=True)
