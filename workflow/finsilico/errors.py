"""The two ways in which a user's input can be wrong. Each message names the file, the place and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager

STOPPED = "finsilico stopped: "  # how each such message starts on the screen


class InputError(Exception):
    """The run cannot go on until the user changes something."""


class UnusableRecording(InputError):
    """One recording cannot be read or used. It is set aside with this reason, and the others go on."""


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Begin the message of any InputError in the block with the file that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
