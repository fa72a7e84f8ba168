"""A study with awkward names and an empty file is fitted once. Copies of its results show what each change redoes."""

import shutil
from dataclasses import replace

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


@pytest.fixture
def copy(project, tmp_path):
    return replace(project, folder=shutil.copytree(project.folder, tmp_path / "copy"))


def dates(project):
    folder = project.results / NAME
    files = (path for part in ("tracks", "kinematics", "stages/published") for path in (folder / part).iterdir())
    return {(path.parent.name, path.stem): path.stat().st_mtime_ns for path in files}


def redone(project, *arguments):
    """The folder and recording of each file that a run writes anew."""
    before = dates(project)
    project.run(*FITS, *arguments)
    return {name for name, date in dates(project).items() if before.get(name) != date}


def all_of(recording):
    return {(folder, recording) for folder in ("tracks", "kinematics", "published")}


def test_editing_the_likelihood_refits_but_reads_nothing_again(copy):
    with edited(copy.checkout / "workflow/finsilico/fitting/published/turning.py", "(2 * variance)", "(3 * variance)"):
        assert redone(copy) == {("published", RECORDING), ("published", "empty")}


def test_a_new_recording_redoes_no_other_although_it_moves_them_to_other_batches(copy):
    with edited(copy.study.with_name("sheet.tsv"), "tank\n", f"tank\nnew\t{FILE}\tblue\n"):
        assert redone(copy) == all_of("new")


def test_a_file_that_changes_but_keeps_its_size_and_date_is_read_again(copy):
    file = copy.study.with_name(FILE)
    x = file.read_text().splitlines()[9].partition(",")[0]
    with edited(file, x, x[:-2] + str((int(x[-2]) + 5) % 10) + x[-1]):
        assert redone(copy) == all_of(RECORDING)


def test_a_forced_stage_is_really_redone_and_no_earlier_one(copy):
    assert redone(copy, "--forcerun", "calibrate_recording") == {("published", RECORDING), ("published", "empty")}


def test_a_deleted_file_is_made_again_and_can_be_asked_for_by_name(copy):
    file = f"results/{NAME}/kinematics/{RECORDING}.parquet"
    (copy.folder / file).unlink()
    assert redone(copy, file) == {("kinematics", RECORDING)}


def test_the_files_of_a_renamed_recording_go_and_no_other(copy):
    folder = copy.results / NAME
    shutil.copy(folder / "tracks" / "empty.parquet", folder / "tracks" / "my copy.parquet")
    with edited(copy.study.with_name("sheet.tsv"), "empty\t", "void\t"):
        assert redone(copy) == all_of("void")
    assert list(folder.rglob("empty.*")) == []
    assert (folder / "tracks" / "my copy.parquet").is_file()


def test_a_lock_from_another_computer_is_never_taken_over(copy):
    lock = copy.results / NAME / ".running"
    lock.write_text("999999\nanother-node\n")
    assert "Another run is writing" in copy.run(*FITS, "--forcerun", "gather_parameters", fails=True)
    assert lock.read_text() == "999999\nanother-node\n"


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
