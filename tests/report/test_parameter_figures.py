import numpy as np
import pytest

from finsilico.report.figures.parameters import level_plots, table_2_plot
from finsilico.report.figures.series import jump_waits, pitch_jumps, speed_series
from tests.fitting.truth import SPATIAL, TANK, true_states
from tests.papers.test_parameters import MIXED, SINGLE, analysed, study


def test_only_panels_with_data_are_drawn_and_differences_are_marked():
    *tables, plan = study([MIXED, SINGLE], doses=("0", "50"))
    turning, gains = level_plots(analysed(*tables, plan), plan, planar=True, alpha=0.01)
    assert (turning.counterpart, gains.counterpart) == ("Tuqan 2021 Figure 5", "Tuqan 2021 Figure 6")
    assert len(gains.figure.axes) == 6
    noise, jumps = ([text.get_text() for text in axes.texts] for axes in turning.figure.axes)
    assert (noise, jumps) == (["*", "*"], ["a", "b", "a", "b"])


def test_the_counterpart_of_table_2_holds_the_study_beside_the_paper():
    table = table_2_plot(analysed(*study([SINGLE], doses=("0",)))).table.set_index("parameter")
    assert table.loc["jump_size", ["mean", "paper_mean", "paper_sd"]].tolist() == pytest.approx(
        [5, 3.27, 1.15], rel=0.1
    )


def test_a_jump_that_lasts_several_samples_counts_once():
    rate = np.array([0, 5, 6, 0, 0, -5, np.nan, 0, 5])
    assert jump_waits(rate, 3, 0.5).tolist() == [2.0, 1.0]


@pytest.mark.parametrize("draw", [pitch_jumps, speed_series])
def test_simulated_fish_can_be_shown_alone_and_their_density_sums_to_one(draw):
    table = draw({"published": true_states(TANK, SPATIAL, 200)[0]}).table
    density = table[table["quantity"].str.startswith("density")]
    assert set(table["source"]) == {"published"}
    assert density["y"].sum() * np.diff(density["x"]).mean() == pytest.approx(1)
