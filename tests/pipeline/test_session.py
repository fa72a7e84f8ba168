import os

from finsilico.core.shipped import ROOT
from finsilico.pipeline.scope import load_run
from finsilico.pipeline.session import Session


def test_a_report_that_is_older_than_the_results_is_not_offered(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    session = Session(load_run({"experiment": "config/experiments/validation.yaml"}, ROOT), lambda: False, calm=True)
    session.succeeded, folder = True, tmp_path / "results" / "validation"
    folder.mkdir(parents=True)
    for name in ("trials.parquet", "report.html"):
        (folder / name).touch()
    session.close()
    os.utime(folder / "report.html", (0, 0))
    session.close()
    assert capsys.readouterr().out.split() == ["Report:", str(folder / "report.html"), "Results:", str(folder)]
