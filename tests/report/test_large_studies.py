"""What is drawn and listed stays bounded, and has the worst cases in it. The tables are made up."""

import numpy as np
import pandas as pd
import pytest

from finsilico.config.figures import FigureSettings
from finsilico.core.findings import Severity
from finsilico.fitting.refined.likeness import Likeness
from finsilico.quality.findings import OfFish, OfRecording
from finsilico.quality.inspection import FishQuality
from finsilico.report.figures.likeness import likeness_plots
from finsilico.report.figures.quality import quality_plots, worth_drawing
from finsilico.report.figures.style import Plot, evenly_spaced, panels, save, styled
from finsilico.report.pages import twins
from finsilico.report.pages.page import MOST_LISTED, Fold, HtmlTable, Paragraph
from finsilico.report.pages.provenance import provenance_section
from finsilico.report.pages.quality import quality_section
from finsilico.report.pages.results import Results
from finsilico.report.text.fitting import typical_and_worst, worded_verdicts
from finsilico.report.text.quality import worded_quality
from finsilico.tables import write_table


def checks(count, swapped=(), short=()):
    def row(number):
        usual = {"recording": f"r{number}", "fish": "1", "status": "ok", "swaps": 0, "lost_share": number / count / 20}
        if number in short:
            cut = OfRecording.TOO_SHORT.finding(Severity.EXCLUSION, duration=1.0)
            return usual | {"status": "excluded", "findings": (cut,)}
        swap = OfFish.SWAPS.finding(Severity.CAUTION, fish="1", figure=2, first=3.0)
        return usual | ({"status": "flagged", "swaps": 2, "findings": (swap,)} if number in swapped else {})

    return FishQuality.of(pd.DataFrame(map(row, range(count))))


def likeness(count, refined=0):
    """Published twins that are all poor, and good refined ones of the first recordings. Later ones are less alike."""
    rows = [(f"r{at}", "published", 0.2 + at / count / 2, "poor") for at in range(count)]
    rows += [(f"r{at}", "refined", 0.03 + at / refined / 25, "good") for at in range(refined)]
    verdicts = pd.DataFrame(rows, columns=["recording", "method", "score", "verdict"]).assign(halves=0.05)
    scores = verdicts.rename(columns={"method": "source", "score": "distance"}).assign(observable="score", scored=False)
    return Likeness.of(verdicts=verdicts, distances=scores)


def tables(elements):
    for element in elements:
        if isinstance(element, Fold):
            yield from tables(element.elements)
        elif isinstance(element, HtmlTable):
            yield element


def test_tracks_are_drawn_for_all_of_a_small_study_and_for_the_worst_of_a_large_one():
    assert worth_drawing(checks(8, swapped=[5])) == [f"r{number}" for number in (5, 0, 1, 2, 3, 4, 6, 7)]
    drawn = worth_drawing(checks(400, swapped=range(100, 140), short=[399]))
    assert len(drawn) == 6 and drawn[0] == "r399" and all(100 <= int(name[1:]) < 140 for name in drawn[1:])
    assert worth_drawing(checks(400)) == ["r0", "r1"]


def test_one_small_figure_shows_the_checks_of_thousands_and_keeps_a_lone_fault():
    (plot,) = quality_plots(checks(4000, swapped=[3777]), {})
    lost, swaps = (np.concatenate([line.get_xdata() for line in axes.lines]) for axes in plot.figure.axes)
    assert len(plot.table) == 4000 and plot.figure.get_figheight() < 4
    assert len(lost) < 400 and 2 in swaps


def test_many_findings_are_counted_by_kind_with_the_gravest_first():
    quality = checks(400, swapped=range(100, 140), short=[399])
    worded = worded_quality(quality).assign(findings=quality["findings"])
    kinds, cases = tables(quality_section("", worded, "Fish", []).elements)
    assert [(row[0], row[3]) for row in kinds.rows] == [("too short", "1"), ("likely identity swaps", "40")]
    assert len(cases.rows) == MOST_LISTED and cases.rows[0][0] == "r399" and "of 41 rows" in cases.caption


def test_the_median_twins_and_the_least_alike_are_drawn_and_refined_ones_are_preferred():
    assert typical_and_worst(likeness(401).verdicts) == ["r200", "r400", "r399", "r398"]
    assert typical_and_worst(likeness(401, refined=3).verdicts) == ["r1", "r2", "r0"]


def test_the_scores_of_many_twins_are_one_small_figure():
    (plot,) = likeness_plots([], likeness(400, refined=4))
    assert plot.figure.get_figheight() < 4 and len(plot.table) == 404


def test_the_opening_speaks_of_the_refined_twins_and_their_section_of_the_published_ones(tmp_path, monkeypatch):
    found = likeness(400, refined=4)
    opening = twins.summary(found.verdicts)
    assert "4 of the 400" in opening.text and "good for 4 recordings" in opening.text
    assert "poor" not in opening.text and opening.tone == "plain"
    write_table(worded_verdicts(found.verdicts), tmp_path / "statistics/twin-verdicts.parquet")
    write_table(found.distances, tmp_path / "likeness.parquet")
    monkeypatch.setattr(twins, "read_tracks", lambda path: None)
    elements = twins.twins_section(Results(tmp_path, [])).elements
    assert any(isinstance(one, Paragraph) and "poor for 400 recordings" in one.text for one in elements)
    (scores,) = tables(elements)
    assert len(scores.rows) == MOST_LISTED
    assert [row[0] for row in scores.rows[:5]] == ["r3", "r2", "r1", "r0", "r399"]


def test_with_no_refined_twins_the_opening_warns_of_the_worst_first():
    opening = twins.summary(likeness(400).verdicts)
    assert opening.tone == "caution" and "those of r399, r398" in opening.text and "393 more" in opening.text


def test_the_list_of_inputs_is_bounded(tmp_path):
    inputs = [(f"{number}.csv", "abc") for number in range(400)]
    (files,) = tables(provenance_section(Results(tmp_path, []), "study.yaml", 1, {}, inputs).elements)
    assert len(files.rows) == MOST_LISTED and "of 400 rows" in files.caption


@pytest.mark.parametrize(("most", "chosen"), [(3, "beh"), (1, "e"), (20, "abcdefghi")])
def test_an_even_choice_favours_neither_end(most, chosen):
    assert evenly_spaced("abcdefghi", most) == list(chosen)


@styled()
def test_a_figure_is_laid_out_and_drawn_once_for_each_file_with_its_font_embedded(tmp_path):
    figure, [[axes]] = panels()
    drawings, before = [], axes.get_position().bounds
    figure.canvas.mpl_connect("draw_event", drawings.append)
    save([Plot("a", figure, pd.DataFrame({"x": [1]}), "")], tmp_path, FigureSettings())
    assert len(drawings) == 2 and axes.get_position().bounds != before
    assert b"/FontFile2" in (tmp_path / "a.pdf").read_bytes()
