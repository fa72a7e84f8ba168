import errno
import hashlib
import socket
import ssl
from pathlib import Path
from unittest.mock import Mock

import pytest

from finsilico.core.shipped import ROOT
from finsilico.errors import InputError
from finsilico.io import download as downloading
from finsilico.io.checksums import matches
from finsilico.io.study import load_study
from tests.io.server import Answer, serving

BODY = b"hello\n"
GIT_HASH = "git-sha1:ce013625030ba8dba906f756967f9e9ca394464a"  # from `git hash-object`
GOOD, BROKEN_OFF, WRONG = Answer(BODY), Answer(BODY[:3], missing=3), Answer(b"other\n")


@pytest.fixture
def target(tmp_path, monkeypatch):
    monkeypatch.setattr(downloading, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "data" / "trial.csv"


@pytest.fixture
def deaf():
    """The address of a port of our own, on which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{port.getsockname()[1]}"


def download(address, target, checksum=GIT_HASH):
    downloading.download(f"{address}/trial.csv", target, checksum, Path("sheet.tsv"))


@pytest.mark.parametrize("checksum", [GIT_HASH, f"sha256:{hashlib.sha256(BODY).hexdigest()}", None])
def test_a_file_arrives_with_its_progress_shown(target, capsys, checksum):
    with serving(GOOD) as (address, _):
        download(address, target, checksum)
    assert target.read_bytes() == BODY
    assert "trial.csv: 100%" in capsys.readouterr().out


def test_a_busy_server_a_broken_connection_and_a_damaged_file_are_tried_again(target, capsys):
    with serving(Answer(status=503), BROKEN_OFF, WRONG, GOOD) as (address, _):
        download(address, target)
    assert list(target.parent.iterdir()) == [target]
    assert target.read_bytes() == BODY
    assert capsys.readouterr().out.count("Trying again") == 3


@pytest.mark.parametrize(
    ("answer", "attempts", "cause"),
    [
        (WRONG, 4, "does not match the sheet's checksum"),
        (BROKEN_OFF, 4, "broke off"),
        (Answer(status=404), 1, "answered 404 Not Found"),
        (Answer(status=503, headers=(("Retry-After", "3600"),)), 1, "wait of 3,600 s, over the limit of 120 s"),
        (Answer(missing=10**12), 1, "more than the limit"),
    ],
)
def test_a_failed_download_says_why_and_leaves_no_file(target, answer, attempts, cause):
    with serving(*[answer] * 5) as (address, left), pytest.raises(InputError, match=cause):
        download(address, target)
    assert len(left) == 5 - attempts
    assert not list(target.parent.iterdir())


def test_a_refusal_says_what_to_fetch_and_where_to_put_it(target, deaf):
    with pytest.raises(InputError, match=r"127\.0\.0\.1 refused the connection") as error:
        download(deaf, target)
    assert all(part in str(error.value) for part in (f"{deaf}/trial.csv", str(target), "sheet.tsv"))
    assert not list(target.parent.iterdir())


def test_a_proxy_that_refuses_is_blamed_and_not_the_server(target, deaf, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", deaf)
    with serving(GOOD) as (address, _), pytest.raises(InputError, match=r"the proxy .* refused"):
        download(address, target)


def untrusted():
    error = ssl.SSLCertVerificationError()
    error.verify_message = "certificate has expired"
    return error


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (socket.gaierror(socket.EAI_NONAME, "unknown"), "name of 127.0.0.1 could not be looked up"),
        (OSError(errno.ENETUNREACH, "Network is unreachable"), r"failed \(Network is unreachable\)"),
        (TimeoutError(), "sent nothing for 30 s"),
    ],
)
def test_a_connection_that_cannot_be_made_gives_its_cause(target, deaf, monkeypatch, error, cause):
    monkeypatch.setattr(socket, "getaddrinfo", Mock(side_effect=error))
    with pytest.raises(InputError, match=cause):
        download(deaf, target)


def test_a_bad_certificate_is_named_and_not_tried_again(target, monkeypatch):
    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", handshake := Mock(side_effect=untrusted()))
    with serving() as (address, _), pytest.raises(InputError, match=r"not trusted \(certificate has expired\)"):
        download(address.replace("http", "https"), target)
    assert handshake.call_count == 1


def test_a_silent_server_times_out(target, monkeypatch):
    monkeypatch.setattr(downloading, "TIMEOUT", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError, match="sent nothing"):
        download(f"http://127.0.0.1:{silent.getsockname()[1]}", target)


def test_a_full_disk_is_not_blamed_on_the_server(target, monkeypatch):
    monkeypatch.setattr(downloading, "_receive", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with serving(GOOD) as (address, _), pytest.raises(InputError, match=r"cannot be saved \(No space left"):
        download(address, target)


@pytest.mark.parametrize(
    ("asked", "waited"),
    [("17", 17), ("Sun, 06 Nov 1994 08:50:12 GMT", 42), ("Sun, 06 Nov 1994 08:00:00 GMT", 0), ("soon", 0)],
)
def test_the_pause_is_as_long_as_the_server_asks(target, monkeypatch, asked, waited):
    monkeypatch.setattr(downloading, "time", clock := Mock())
    busy = Answer(status=429, headers=(("Retry-After", asked), ("Date", "Sun, 06 Nov 1994 08:49:30 GMT")))
    with serving(busy, GOOD) as (address, _):
        download(address, target)
    clock.sleep.assert_called_once_with(waited)


@pytest.mark.parametrize(
    "page",
    [
        Answer(b"\xef\xbb\xbf\n<!DOCTYPE html>\n<p>Sign in"),
        Answer(b"<?xml version='1.0'?><!-- preview --><HTML lang='en'>"),
        Answer(b"<div>Sign in</div>", headers=(("Content-Type", "text/html; charset=utf-8"),)),
    ],
)
def test_a_web_page_is_not_kept_even_without_a_checksum(target, page):
    with serving(page) as (address, _), pytest.raises(InputError, match="a web page arrived"):
        download(address, target, None)
    assert not list(target.parent.iterdir())


def test_a_table_that_the_server_calls_html_is_kept(target):
    with serving(Answer(BODY, headers=(("Content-Type", "text/html"),))) as (address, _):
        download(address, target, None)
    assert target.read_bytes() == BODY


def test_the_public_study_pins_all_37_trials_to_one_commit():
    rows = load_study(ROOT / "config" / "studies" / "caffeine.yaml").recordings.values()
    assert len({row.checksum for row in rows}) == 37
    assert all("/2c9d8c7b5003e8f9bb153498d6948e94bcf32cae/" in row.url for row in rows)
    assert all(row.url.endswith(f"/{row.file.name}") for row in rows)


def test_the_public_studys_checksums_are_those_of_the_real_files(real_data):
    rows = load_study(ROOT / "config" / "studies" / "caffeine.yaml").recordings
    six = load_study(real_data / "caffeine" / "study.yaml").recordings
    assert [matches(row.file, rows[name].checksum) for name, row in six.items()] == [True] * 6
