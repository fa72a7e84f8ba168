"""Downloads one file of a study, so that it appears whole and checked or not at all."""

import sys
import time
from pathlib import Path

import requests
from tqdm import tqdm

from finsilico.errors import InputError
from finsilico.io.checksums import matches
from finsilico.io.files.limits import MAX_BYTES, check_limit
from finsilico.tables import writing

PAUSES = (1, 3, 9)  # s before each further attempt
TIMEOUT = 30  # s without a byte
WORTH_RETRYING = (408, 425, 429)  # and every status from 500 up


class _Failed(Exception):
    def __init__(self, cause: str, *, final: bool = False) -> None:
        super().__init__(cause)
        self.final = final


def _receive(response: requests.Response, target: Path, partial: Path) -> None:
    size = int(response.headers.get("Content-Length", 0))
    check_limit(target, size, MAX_BYTES, "bytes")
    bar = tqdm(desc=target.name, total=size or None, unit="B", unit_scale=True, file=sys.stdout, mininterval=1)
    with bar, partial.open("wb") as file:
        for chunk in response.iter_content(2**16):
            bar.update(file.write(chunk))
            check_limit(target, file.tell(), MAX_BYTES, "bytes")


def _attempt(url: str, target: Path, checksum: str | None) -> None:
    try:
        with writing(target) as partial, requests.get(url, stream=True, timeout=TIMEOUT) as response:
            if (status := response.status_code) != 200:
                raise _Failed(f"the server answered {status}", final=status < 500 and status not in WORTH_RETRYING)
            _receive(response, target, partial)
            if checksum and not matches(partial, checksum):
                raise _Failed("what arrived does not match the sheet's checksum")
    except requests.exceptions.ChunkedEncodingError:
        raise _Failed("the connection broke off") from None
    except requests.RequestException:
        raise _Failed("the server cannot be reached; this computer may have no network") from None
    except OSError as error:
        raise _Failed(f"it cannot be saved: {error.strerror}", final=True) from None


def download(url: str, target: Path, checksum: str | None, sheet: Path) -> None:
    """Fetch `url` to `target`, and try again after a passing failure. Messages name the `sheet` that lists it."""
    for pause in (*PAUSES, None):
        try:
            _attempt(url, target, checksum)
            break
        except _Failed as failure:
            if failure.final or pause is None:
                raise InputError(
                    f"{url} could not be downloaded: {failure}. Run again later, or fetch it elsewhere and save it "
                    f"as {target.absolute()}. {sheet} gives the `url` and the place (`file`) of every recording; "
                    "files put there by hand are checked and used."
                ) from None
            print(f"{target.name}: {failure}. Trying again in {pause} s.", flush=True)
            time.sleep(pause)
