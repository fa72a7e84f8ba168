"""The sentences at the top of a report say what the tables hold, the bad news included."""

from math import nan

import pandas as pd
import pytest

from finsilico.config.analysis import AnalysisSettings
from finsilico.core.design import Design
from finsilico.core.findings import Severity
from finsilico.quality.findings import OfFish
from finsilico.quality.study import Quality
from finsilico.report.pages.answer import assay_headline, classification_headline
from finsilico.report.pages.methods import units_in_words
from finsilico.report.pages.provenance import checksums
from finsilico.report.pages.quality import of_recordings
from finsilico.report.pages.twins import summary
from finsilico.stats.assay import DesignFindings
from finsilico.stats.design import described
from finsilico.stats.findings import OfDesign
from finsilico.tables import Provenance, write_table

GROUPS = pd.DataFrame({"metric": ["top_time"], "subjects": "all", "mean": 12.345, "unit": "s"})


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("5", 3, 0.2), ("10", -4, 0.01)], "Top time was lower for dose 10 than for 0."),
        ([("5", 3, 0.04), ("10", -4, 0.01)], "Top time was higher for dose 5 and lower for dose 10 than for 0."),
        ([("5", 3, 0.01), ("10", 9, nan)], "Top time was higher for dose 5 than for 0. 1 level could not be tested."),
        ([("5", 3, 0.05)], "No dose clearly differed from 0 in top time, which does not rule out an effect."),
        ([("5", 30, nan)], "This design cannot tell whether dose affects top time."),
        ([], "There are no groups to compare. Mean top time was 12.3 s."),
    ],
)
def test_the_headline_of_an_assay(rows, expected):
    pairs = pd.DataFrame(rows, columns=["level", "difference", "p"]).assign(factor="dose", control="0")
    assert assay_headline(GROUPS, pairs, 0.05) == expected


def test_the_headline_of_all_pairs_names_both_levels():
    rows = [("AB", "TL", 3, 0.01), ("AB", "WIK", 1, 0.4), ("TL", "WIK", -2, 0.03)]
    pairs = pd.DataFrame(rows, columns=["control", "level", "difference", "p"]).assign(factor="strain")
    expected = "By strain, top time was higher for TL than for AB and for TL than for WIK."
    assert assay_headline(GROUPS, pairs, 0.05) == expected


def test_the_headline_of_a_classification_is_the_sternest_test_and_not_the_best_score():
    rows = [("profile", "k-fold", 0.98), ("profile", "plates", 0.7), ("svm", "plates", 0.9)]
    accuracy = pd.DataFrame(rows, columns=["classifier", "validation", "accuracy"])
    headline = classification_headline(
        accuracy.assign(problem="a vs. b vs. c", larvae=90, groups=3, confounded=True), "strain"
    )
    assert headline.startswith("On unseen plates, strain was predicted with 70% accuracy, where guessing gives 33%.")
    assert "confounded" in headline


def test_recordings_that_were_set_aside_or_flagged_are_counted():
    statuses = ["flagged", "flagged", "ok", "excluded"]
    quality = Quality.of({"recording": list("aabc"), "fish": list("1211"), "status": statuses, "digest": list("1123")})
    quality["findings"] = [(OfFish.LOST.finding(Severity.CAUTION, figure=0.2),)] * 2 + [(), ()]
    assert of_recordings(quality).startswith("2 of 3 recordings could be used; c is set aside. 1 is flagged")


@pytest.mark.parametrize(
    ("plates", "unit", "nesting"),
    [
        ([2], "larva", []),
        ([6], "plate", ["Each plate held a single level of drug; n still counts subjects."]),
        ([2, 6], "larva", ["Where each plate held a single level of drug, it was the unit."]),
    ],
)
def test_the_methods_name_the_unit_of_the_tests_at_every_age(plates, unit, nesting):
    found = []
    for count in plates:
        trials = {str(at): {"drug": "ab"[at // 6], "plate": str(at * count // 12)} for at in range(12)}
        design = Design(trials=trials, levels={"drug": ("a", "b")}, blocks=("plate",))
        found += [OfDesign.PRIMARY.finding(term="dark_activity", named=True), *described(design)]
    table = DesignFindings.of({"findings": [(one,) for one in found]})
    first, *rest = units_in_words(table, AnalysisSettings(primary="dark_activity"), "larva")
    assert first == f"The {unit} was the unit of analysis, and the primary measure was dark activity."
    assert rest == nesting


def test_poor_twins_and_failed_fits_are_named():
    verdicts = pd.DataFrame({"recording": list("abc"), "method": "refined", "verdict": ["good", "poor", "failed"]})
    verdicts["score"] = [0.05, 0.2, float("nan")]
    found = summary(verdicts)
    assert found.tone == "caution"
    assert found.text.endswith("failed for 1 recording. Do not rely on those of c and b.")
    assert summary(verdicts.head(1)).tone == "plain"


def test_files_of_one_name_each_keep_their_checksum(tmp_path):
    for digits in "ab":
        write_table(GROUPS, tmp_path / digits, Provenance(inputs={"trajectories.h5": digits}))
    assert checksums([tmp_path / digits for digits in "aba"]) == [("trajectories.h5", "a"), ("trajectories.h5", "b")]
