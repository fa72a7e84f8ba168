import pytest

from finsilico.pipeline.check import check_study
from finsilico.quality.study import flagged, set_aside
from finsilico.report.text.quality import worded_quality


def quality_of(study):
    checked = check_study(study)
    assert not checked.problems
    return checked.quality


def test_two_cameras_set_aside_the_stuck_track_and_keep_the_other_three(real_data):
    quality = worded_quality(quality_of(real_data / "two-view" / "study.yaml")).set_index("recording", drop=False)
    assert quality["status"].to_dict() == {"fish03": "ok", "fish04": "ok", "fish06": "excluded", "fish07": "flagged"}
    assert "still in one view while it moves in the other" in quality.at["fish06", "reason"]
    assert quality.at["fish07", "lost_share"] == pytest.approx(0.12, abs=0.01)


def test_one_camera_flags_the_stuck_track_and_keeps_it(real_data, tmp_path):
    (tmp_path / "sheet.csv").write_text(f"recording,file\nfish06,{real_data / 'two-view' / 'fish06-ventral.txt'}\n")
    (tmp_path / "study.yaml").write_text(
        "name: ventral\nmodel: 2d\nrecordings: sheet.csv\nformat: ethovision\n"
        "arena: {shape: box, size: [18.5, 18.5], origin: [-7.2, -10.5]}\n"
    )
    [(status, reason)] = worded_quality(quality_of(tmp_path / "study.yaml"))[["status", "reason"]].to_numpy()
    assert status == "flagged"
    assert "the tracker may be stuck" in reason


def test_of_the_medaka_those_that_swap_are_flagged_and_those_that_rest_are_not(real_data):
    quality = quality_of(real_data / "medaka" / "study.yaml")
    swapping = set(quality.loc[quality["swaps"] > 0, "recording"])
    assert set(flagged(quality)[:15]) == swapping
    assert len(flagged(quality)) < 25 < 300 < (quality["longest_still"] >= 30).sum()


@pytest.mark.parametrize(
    ("study", "jumping"),
    [
        ("caffeine/study.yaml", [["dose25-group3", "1"]]),  # its tracker flickers between two spots 1.5 cm apart
        ("shoals3d/study.yaml", []),
        ("two-view/side-view.yaml", []),
    ],
)
def test_good_recordings_are_kept_without_false_alarms(real_data, study, jumping):
    quality = quality_of(real_data / study)
    assert not set_aside(quality)
    assert not quality[["swaps", "outside_share"]].any(axis=None)
    assert quality.loc[quality["jumps"] > 0, ["recording", "fish"]].to_numpy().tolist() == jumping
