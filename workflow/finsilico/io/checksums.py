"""The checksums that a sheet may give for a file."""

import hashlib
import re
from pathlib import Path

CHECKSUM = re.compile("sha256:[0-9a-f]{64}|git-sha1:[0-9a-f]{40}")


def matches(path: Path, checksum: str) -> bool:
    """Say whether a file hashes to this checksum."""
    kind, digits = checksum.split(":")
    digest = hashlib.sha256() if kind == "sha256" else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == digits
