"""A study with awkward names and an empty file is fitted once. Dry runs then show what each change would rerun."""

import pytest

from finsilico.tables import read_notes, read_table
from tests.quality.studies import swimming, write_recording, write_study
from tests.workflow.project import Project, edited

pytestmark = pytest.mark.slow

NAME, RECORDING, FILE = "Étude (1) & co", "Müller #1, 5%", "it's $(touch ran) `touch ran`;[1].csv"
FITS = (f"results/{NAME}/parameters.parquet", f"results/{NAME}/quality.parquet")


@pytest.fixture(scope="module")
def project(checkout, tmp_path_factory):
    top = tmp_path_factory.mktemp("lab")
    lab = top / "données $HOME [a]"
    write_recording(lab / FILE, swimming(seconds=30))
    (lab / "empty.csv").touch()
    rows = [{"recording": RECORDING, "file": FILE, "tank": "red"}, {"recording": "empty", "file": "empty.csv"}]
    return Project(checkout, write_study(lab, rows, name=NAME, method="published"), top / "où {écrire}")


@pytest.fixture(scope="module", autouse=True)
def output(project):
    return project.run(*FITS)


def test_awkward_names_stay_text_and_results_go_under_the_chosen_directory(project):
    assert set(read_table(project.folder / FITS[0])["recording"]) == {RECORDING}
    assert {path.name for path in project.folder.iterdir()} == {"results", ".snakemake"}
    assert {path.name for path in project.study.parent.iterdir()} == {FILE, "empty.csv", "sheet.tsv", "study.yaml"}
    assert list(read_notes(project.results / NAME / "tracks" / f"{RECORDING}.parquet")["inputs"]) == [FILE]


def test_a_recording_set_aside_is_printed_at_the_end_and_has_empty_tables(project, output):
    aside, where = output.splitlines()[-2:]
    assert aside.startswith(f"Set aside in {NAME}: empty. {project.study.parent / 'empty.csv'}: the file is empty.")
    assert where == f"Results: {project.results / NAME}"
    assert read_table(project.results / NAME / "tracks" / "empty.parquet").empty


def test_a_second_run_does_nothing_even_after_a_change_of_figure_setting_or_comment(project):
    with edited(
        project.checkout / "workflow/finsilico/fitting/published/turning.py", "\nimport", "\n# A remark.\nimport"
    ):
        output = project.run(*FITS, config=["figures={dpi: 60}"])
    assert "Nothing to be done" in output
    assert "Set aside" in output


def test_editing_the_likelihood_refits_but_reads_nothing_again(project):
    with edited(
        project.checkout / "workflow/finsilico/fitting/published/turning.py", "(2 * variance)", "(3 * variance)"
    ):
        assert project.plan(*FITS) == {"calibrate_recording": 2, "gather_parameters": 1}


def test_adding_a_recording_refits_no_other(project):
    with edited(project.study.with_name("sheet.tsv"), "empty\t", f"new\t{FILE}\tblue\nempty\t"):
        plan = project.plan(*FITS)
    assert (plan["read_recording"], plan["filter_recording"], plan["calibrate_recording"]) == (1, 1, 1)


def test_a_file_replaced_by_a_copy_that_is_no_newer_is_read_again(project):
    with edited(project.study.with_name("empty.csv"), "", "x,y\n1,2\n"):
        assert project.plan(*FITS)["read_recording"] == 1


@pytest.mark.parametrize(
    ("file", "old", "new", "rules"),
    [
        ("sheet.tsv", "red", "green", {"gather_parameters"}),
        ("study.yaml", "fps:", "calibration: {starts: 2}\nfps:", {"calibrate_recording", "gather_parameters"}),
    ],
    ids=["a factor", "a setting of the fit"],
)
def test_a_change_of_the_study_reruns_only_what_reads_it(project, file, old, new, rules):
    with edited(project.study.with_name(file), old, new):
        assert set(project.plan(*FITS)) == rules


def test_another_study_cannot_take_over_the_results(project):
    other = project.study.with_name("other.yaml")
    other.write_bytes(project.study.read_bytes())
    try:
        assert f"is taken by {project.study}" in Project(project.checkout, other, project.folder).stop()
    finally:
        other.unlink()
