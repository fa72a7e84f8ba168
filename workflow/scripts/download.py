"""Downloads one recording."""

from pathlib import Path

from finsilico.io import checksums
from finsilico.io.download import download


def main(url: str, checksum: str | None, sheet: Path, file: Path, note: Path) -> None:
    download(url, file, checksum, sheet)
    note.write_text(checksums.checksum(file))
