"""Download one recording."""

from pathlib import Path

from finsilico.io.download import download
from finsilico.pipeline.jobs import run


def main(url: str, checksum: str | None, sheet: Path, file: Path) -> None:
    download(url, file, checksum, sheet)


if __name__ == "__main__":
    run(main)
