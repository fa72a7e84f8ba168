"""The checksums that a sheet may give for a file."""

import hashlib
import re
from pathlib import Path

CHECKSUM = re.compile("sha256:[0-9a-f]{64}|git-sha1:[0-9a-f]{40}")


def checksum(path: Path) -> str:
    """Return a file's SHA-256, as a sheet would give it."""
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def matches(path: Path, expected: str) -> bool:
    """Say whether a file hashes to this checksum."""
    kind, digits = expected.split(":")
    digest = hashlib.sha256() if kind == "sha256" else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == digits
