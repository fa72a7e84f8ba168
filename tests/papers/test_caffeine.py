"""The claims on made-up tables with known effects, and the recognition of the public trials."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from finsilico.core.measurements import TrialValues
from finsilico.core.shipped import ROOT
from finsilico.fitting.published.exclusions import Exclusions, OfFit
from finsilico.io.study import load_study
from finsilico.models.parameters import FREEZING, TURNING
from finsilico.papers import caffeine
from finsilico.papers.dose_sweep import DoseTrials
from finsilico.papers.parameters import parameter_statistics
from finsilico.papers.public import public_checksums
from finsilico.papers.verdicts import judge_claims, read_claims
from finsilico.report.text.claims import SHORTFALLS
from finsilico.report.text.findings import sentences

STUDY = load_study(ROOT / "config" / "studies" / "caffeine.yaml")
CLAIMS = [one for one in read_claims(ROOT / "resources" / "claims.tsv") if one.paper == "Tuqan 2021"]
SOCIAL = ("polarization", "relative_polarization", "treated_distance", "untreated_distance")


def rows(keys, random):
    """Attraction among untreated fish is low at 25 mg/L, and polarization low at 50; nothing else differs."""
    planted = {(("attraction", "UU"), "25"): -5, ("polarization", "50"): -5}
    return pd.DataFrame(
        {"key": key, "recording": name, "level": dose, "value": random.normal(planted.get((key, dose), 0))}
        for key in keys
        for name, dose in ((name, row["dose"]) for name, row in STUDY.labels.items())
    )


@pytest.fixture(scope="module")
def trials():
    gains = [(gain, who) for gain in ("attraction", "alignment") for who in ("TU", "UT", "UU")]
    own = [(name, "focal") for name in (*FREEZING, *TURNING, "speed_growth", "speed_noise")]
    table = rows(gains + own, np.random.default_rng(0))
    return table.assign(parameter=table["key"].str[0], subjects=table["key"].str[1], environment="group", fish=1)


@pytest.fixture(scope="module")
def evidence(trials):
    tanks, *sweeps = (
        rows(SOCIAL, np.random.default_rng(seed))
        .rename(columns={"key": "metric"})
        .assign(source="published", replicate=0)
        for seed in range(3)
    )
    reasons = [(), (OfFit.LITTLE_SWIMMING.finding(),), (OfFit.AT_A_BOUND.finding(),)]
    found = parameter_statistics(trials, Exclusions.of({"recording": list("abc"), "findings": reasons}), STUDY.design)
    return caffeine.CaffeineTables(found, TrialValues.of(tanks), [DoseTrials.of(sweep) for sweep in sweeps])


def test_every_claim_about_the_groups_is_tested_and_planted_effects_decide_it(trials, evidence, monkeypatch):
    monkeypatch.setattr(caffeine, "matches", lambda path, checksum: True)
    claims = [one for one in CLAIMS if one.key and one.about == "fish"]
    found = judge_claims(claims, caffeine.of_caffeine(STUDY, evidence)).set_axis([one.key for one in claims])
    assert "not testable" not in set(found["verdict"])
    assert found.at["attraction UU 0 25", "verdict"] == "reproduced"
    assert found.at["polarization recorded 0 50", "verdict"] == "differs"  # planted the other way round
    assert list(found.loc[["polarization dose", "polarization recorded 0 50"], "seeds"]) == [2, 1]
    assert list(found.loc[["short trials", "bounded trials"], "ours"]) == [1, 1]
    groups = trials.query("parameter == 'attraction' and subjects == 'UU'").groupby("level")["value"].agg(list)
    assert list(found.loc["attraction UU dose", ["ours", "p"]]) == pytest.approx(stats.f_oneway(*groups))


def test_files_that_only_bear_the_public_names_test_nothing(evidence, tmp_path):
    recordings = {
        name: row.model_copy(update={"file": tmp_path / row.file.name}) for name, row in STUDY.recordings.items()
    }
    for row in recordings.values():
        row.file.write_text("1,1,0,0\n")
    assert caffeine.of_caffeine(STUDY.model_copy(update={"recordings": recordings}), evidence) == []


def test_a_study_is_the_papers_only_with_its_files_and_their_doses():
    assert len(public_checksums(STUDY)) == 37
    relabelled = STUDY.labels | {"dose0-group1": {"dose": "25"}}
    assert not public_checksums(STUDY.model_copy(update={"labels": relabelled}))
    assert not public_checksums(STUDY.model_copy(update={"simulated": True}))
    assert not public_checksums(load_study(ROOT / "config" / "studies" / "example-groups.yaml"))


def test_six_real_trials_are_recognised_as_a_subset(real_data, evidence):
    findings = caffeine.of_caffeine(load_study(real_data / "caffeine" / "study.yaml"), evidence)
    assert {sentences(one.shortfall, SHORTFALLS) for one in findings} == {
        "This study holds only 6 of the 37 public trials."
    }
    assert "reproduced" not in set(judge_claims(CLAIMS, findings)["verdict"])
