"""What stops a run ends it with one paragraph. Downloads come from a server on this computer."""

import hashlib

import pytest

from tests.io.server import Answer, serving
from tests.quality.studies import swimming, write_recording, write_study
from tests.workflow.project import Project

ROW = {"recording": "a", "file": "a.csv"}
QUALITY = "results/tiny/quality.parquet"


@pytest.fixture
def project_of(checkout, tmp_path):
    write_recording(tmp_path / "a.csv", swimming(seconds=10))
    return lambda row, **keys: Project(checkout, write_study(tmp_path, [ROW | row], **keys), tmp_path)


def test_a_missing_file_and_a_wrong_key_stop_the_run_before_any_job(project_of):
    project = project_of({"file": "b.csv"}, body_lenght=3)
    paragraph = project.stop()
    assert "b.csv, which does not exist" in paragraph
    assert "`body_lenght` is not a known key; the nearest known one is `body_length`" in paragraph
    assert not project.results.exists()


@pytest.mark.slow
def test_an_unknown_treated_id_stops_the_run_before_any_fit(project_of):
    project = project_of({"treated": "7"})
    assert "`treated` names fish '7'" in project.stop()
    assert not list(project.results.rglob("*.parquet"))


@pytest.mark.slow
def test_a_study_with_nothing_usable_stops_with_the_reason(project_of):
    paragraph = project_of({}, arena={"shape": "circle", "diameter": 9}).stop()
    assert "tiny: No recording of the study can be used" in paragraph
    assert "outside the arena" in paragraph


@pytest.mark.slow
def test_an_absent_file_is_downloaded_once_and_a_failure_leaves_nothing(project_of, tmp_path):
    body, target = (tmp_path / "a.csv").read_bytes(), tmp_path / "raw data" / "é (b).csv"
    with serving(Answer(status=404), Answer(status=503), Answer(body)) as (address, left):
        checksum = f"sha256:{hashlib.sha256(body).hexdigest()}"
        project = project_of({"file": target.relative_to(tmp_path), "url": f"{address}/b.csv", "checksum": checksum})
        paragraph = project.stop(QUALITY)
        assert f"{address}/b.csv could not be downloaded" in paragraph
        assert f"save it as {target}" in paragraph
        assert not list(target.parent.glob("*"))

        assert "100%|" in project.run(QUALITY)
        assert (target.read_bytes(), left) == (body, [])
        assert "Nothing to be done" in project.run(QUALITY)
