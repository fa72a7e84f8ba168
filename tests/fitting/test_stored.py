from pathlib import Path

import numpy as np
from finsilico.fitting.catalogue import gather, read_catalogue, write_parameters

from finsilico.models.estimates import Estimate, estimates_table, read_estimates, school_of, write_estimates
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate
from tests.fitting.truth import GROUP


def test_a_stored_version_1_table_of_simulated_fish_still_makes_twins():
    path = Path(__file__).with_name("simulated-parameters-v1.parquet")  # never regenerate this file
    catalogue, table = read_catalogue(path), read_estimates(path)
    entry = catalogue.recordings["pair"]
    assert (catalogue.simulated, entry.factors, entry.scene.treated) == (True, {"dose": "25"}, ("1",))
    tracks = simulate(Trial(entry.scene, entry.duration), school_of(table, entry.scene.fish), tank_keys(1, 1))
    assert tracks.positions.shape == (1, 2, 300, 2)
    assert np.ptp(tracks.positions) > 10


def test_both_methods_are_gathered_and_a_recording_set_aside_is_absent(tmp_path):
    kept, aside, refined = (tmp_path / name for name in ("published/a.1.parquet", "b.parquet", "refined/a.1.parquet"))
    rows = [Estimate(None, "jump_rate", 1.0)]
    write_estimates(estimates_table("a.1", "published", rows), kept, scene=GROUP.model_dump(), duration=9, fps=40)
    write_estimates(estimates_table("b", "published", []), aside)
    write_estimates(estimates_table("a.1", "refined", rows), refined)
    path = tmp_path / "parameters.parquet"
    write_parameters(*gather([kept, aside], [refined], {"a.1": {"dose": "0"}, "b": {"dose": "1"}}, False), path)
    table, catalogue = read_estimates(path), read_catalogue(path)
    assert table["method"].tolist() == ["published", "refined"]
    assert table["fish"].isna().all()
    assert {name: (entry.scene, entry.factors) for name, entry in catalogue.recordings.items()} == {
        "a.1": (GROUP, {"dose": "0"})
    }
