"""Downloads one file of a study, so that it appears whole and checked or not at all."""

import re
import socket
import ssl
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses
from math import ceil
from pathlib import Path
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from finsilico.errors import InputError
from finsilico.io.checksums import matches
from finsilico.io.files.limits import MAX_BYTES, check_limit
from finsilico.tables import writing

PAUSES = (1, 3, 9)  # s before each further attempt
LONGEST_PAUSE = 120  # s that a server may ask for
TIMEOUT = 30  # s without a byte
WORTH_RETRYING = (408, 425, 429)  # and every status from 500 up
HTML = re.compile(rb"<(!doctype\s+html|html|head|body|meta|script|title)[\s>]", re.IGNORECASE)


class _Failed(Exception):
    """An attempt failed. No other follows a `final` failure, and none within the `pause` that the server asked for."""

    def __init__(self, cause: str, *, final: bool = False, pause: int = 0) -> None:
        super().__init__(cause)
        self.final, self.pause = final, pause


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _asked_pause(response: requests.Response) -> int:
    """Return the seconds of `Retry-After`. A date counts from the server's own clock, since ours may differ."""
    asked = response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return int(asked)
    until, now = _date(asked), _date(response.headers.get("Date", "")) or datetime.now(UTC)
    return ceil((until - now).total_seconds()) if until else 0


def _bad_status(response: requests.Response) -> _Failed:
    status, pause = response.status_code, _asked_pause(response)
    cause = f"the {'proxy' if status == 407 else 'server'} answered {status} {responses.get(status, '')}".strip()
    if status < 500 and status not in WORTH_RETRYING and not (status == 403 and pause > 0):  # some limit rates by 403
        return _Failed(cause, final=True)
    if pause > LONGEST_PAUSE:
        return _Failed(f"{cause} and asks for a wait of {pause:,} s, over the limit of {LONGEST_PAUSE} s", final=True)
    return _Failed(cause, pause=pause)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _bad_connection(error: requests.RequestException, url: str) -> _Failed:
    """Name the cause, which requests wraps in several errors of its own."""
    if isinstance(error, requests.TooManyRedirects):
        return _Failed("the server redirects without end", final=True)
    if isinstance(error, ValueError):
        return _Failed(f"the address cannot be used ({error})", final=True)
    host = urlsplit(getattr(error.request, "url", url)).hostname  # after any redirects
    peer = "the proxy (see HTTPS_PROXY and HTTP_PROXY)" if isinstance(error, requests.exceptions.ProxyError) else host
    causes = list(_chain(error))
    for cause in causes:
        match cause:
            case ssl.SSLCertVerificationError():
                fix = "if your institution inspects traffic, set REQUESTS_CA_BUNDLE to its certificate"
                return _Failed(f"the certificate of {peer} is not trusted ({cause.verify_message}); {fix}", final=True)
            case ssl.SSLError():
                return _Failed(f"no secure connection to {peer} could be kept ({cause.reason})")
            case socket.gaierror():
                return _Failed(f"the name of {peer} could not be looked up; it is misspelt, or there is no network")
            case ConnectionRefusedError():
                return _Failed(f"{peer} refused the connection")
            case TimeoutError():
                return _Failed(f"{peer} sent nothing for {TIMEOUT} s")
    if isinstance(error, requests.exceptions.ChunkedEncodingError) or isinstance(causes[-1], ConnectionError):
        return _Failed(f"the connection to {peer} broke off")
    return _Failed(f"the connection to {peer} failed ({getattr(causes[-1], 'strerror', None) or causes[-1]})")


def _is_web_page(response: requests.Response, file: Path) -> bool:
    """Judge by how the file starts, since servers also call tables HTML, and pages plain text."""
    with file.open("rb") as opened:
        start = opened.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    return start.startswith(b"<") and bool(HTML.search(start) or "html" in response.headers.get("Content-Type", ""))


def _receive(response: requests.Response, target: Path, partial: Path) -> None:
    length = response.headers.get("Content-Length", "")
    size = int(length) if length.isdecimal() else 0
    check_limit(target, size, MAX_BYTES, "bytes")
    bar = tqdm(desc=target.name, total=size or None, unit="B", unit_scale=True, file=sys.stdout, mininterval=1)
    with bar, partial.open("wb") as file:
        for chunk in response.iter_content(2**16):
            bar.update(file.write(chunk))
            check_limit(target, file.tell(), MAX_BYTES, "bytes")


def _attempt(url: str, target: Path, checksum: str | None) -> None:
    try:
        with writing(target) as partial, requests.get(url, stream=True, timeout=TIMEOUT) as response:
            if response.status_code != 200:
                raise _bad_status(response)
            _receive(response, target, partial)
            if _is_web_page(response, partial):
                fix = "the `url` must lead to the file itself, with no preview or sign-in before it"
                raise _Failed(f"a web page arrived instead of a recording; {fix}", final=True)
            if checksum and not matches(partial, checksum):
                raise _Failed("what arrived does not match the sheet's checksum")
    except requests.RequestException as error:
        raise _bad_connection(error, url) from None
    except OSError as error:  # one without a number is from requests, about a missing file of certificates
        raise _Failed(f"it cannot be saved ({error.strerror})" if error.errno else str(error), final=True) from None


def download(url: str, target: Path, checksum: str | None, sheet: Path) -> None:
    """Fetch `url` to `target`, and try again after a passing failure. Messages name the `sheet` that lists it."""
    for pause in (*PAUSES, None):
        try:
            _attempt(url, target, checksum)
            break
        except _Failed as failure:
            if failure.final or pause is None:
                raise InputError(
                    f"{url} could not be downloaded: {failure}. Run again, or fetch it elsewhere and save it "
                    f"as {target.absolute()}. {sheet} gives the `url` and the place (`file`) of every recording; "
                    "files put there by hand are checked and used."
                ) from None
            wait = max(pause, failure.pause)
            print(f"{target.name}: {failure}. Trying again in {wait} s.", flush=True)
            time.sleep(wait)
