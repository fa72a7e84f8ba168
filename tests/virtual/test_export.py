import pandas as pd

from finsilico.virtual.export import write_index


def test_no_name_of_an_arm_becomes_a_formula(tmp_path):
    names = ["=1+1", "+/+", "-20% speed", "@home", "-1", "control"]
    arms = pd.DataFrame({"arm": names, "tracks": "file", "scenario": "as stated"})
    write_index(arms.assign(length=1, width=1, depth=1, treated=0), tmp_path / "index.csv")
    assert list(pd.read_csv(tmp_path / "index.csv")["arm"]) == [*(f"'{name}" for name in names[:4]), *names[4:]]
