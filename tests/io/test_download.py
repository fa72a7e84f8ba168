import hashlib
import socket
from pathlib import Path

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
        (Answer(status=404), 1, "answered 404"),
        (Answer(missing=10**12), 1, "more than the limit"),
    ],
)
def test_a_failed_download_says_why_and_leaves_no_file(target, answer, attempts, cause):
    with serving(*[answer] * 5) as (address, left), pytest.raises(InputError, match=cause):
        download(address, target)
    assert len(left) == 5 - attempts
    assert not list(target.parent.iterdir())


def test_without_a_network_it_says_what_to_fetch_and_where_to_put_it(target):
    with socket.socket() as deaf, pytest.raises(InputError, match="no network") as error:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        download(address, target)
    assert all(part in str(error.value) for part in (f"{address}/trial.csv", str(target), "sheet.tsv"))
    assert not list(target.parent.iterdir())


def test_the_public_study_pins_all_37_trials_to_one_commit():
    rows = load_study(ROOT / "config" / "studies" / "caffeine.yaml").recordings.values()
    assert len({row.checksum for row in rows}) == 37
    assert all("/2c9d8c7b5003e8f9bb153498d6948e94bcf32cae/" in row.url for row in rows)
    assert all(row.url.endswith(f"/{row.file.name}") for row in rows)


def test_the_public_studys_checksums_are_those_of_the_real_files(real_data):
    rows = load_study(ROOT / "config" / "studies" / "caffeine.yaml").recordings
    six = load_study(real_data / "caffeine" / "study.yaml").recordings
    assert [matches(row.file, rows[name].checksum) for name, row in six.items()] == [True] * 6
