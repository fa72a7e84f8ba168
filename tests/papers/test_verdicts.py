from math import nan

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from finsilico.core.shipped import ROOT
from finsilico.papers.replications import of_printed_accuracies
from finsilico.papers.verdicts import Claim, OfClaim, Replication, judge_claims, read_claims
from finsilico.report.text.claims import worded_claims

RESOURCES = ROOT / "resources"
CLAIMS = read_claims(RESOURCES / "claims.tsv")
FEW = (OfClaim.FEW_TRIALS.finding(used=6, public=37),)
EXPECTATIONS = ("value", "count", "rise", "fall", "effect", "no effect")


def claim(expect, published=20.0, about="model"):
    return Claim(paper="P", place="1", about=about, claim="c", expect=expect, published=published, key="k", lacking="x")


def seeds(*values, p=nan, **others):
    return [Replication("k", value, p, **others) for value in values]


def resource(name):
    return pd.read_csv(RESOURCES / f"{name}.tsv", sep="\t", comment="#")


@pytest.mark.parametrize(
    ("stated", "findings", "expected"),
    [
        (claim("value"), seeds(21.9), "reproduced"),
        (claim("value"), seeds(22.1), "differs"),
        (claim("value"), seeds(19, 30, 31), "reproduced"),
        (claim("value"), seeds(21, 30, 31), "differs"),
        (claim("count"), seeds(20), "reproduced"),
        (claim("count"), seeds(21), "differs"),
        (claim("rise"), seeds(21, p=0.01), "reproduced"),
        (claim("rise"), seeds(200, p=0.01), "same direction"),
        (claim("rise"), seeds(20, p=0.01, sign=-1), "differs"),
        (claim("rise"), seeds(20, p=0.06), "differs"),
        (claim("rise"), seeds(20, p=0.01) + seeds(20, 20, p=0.2), "differs"),
        (claim("rise", nan), seeds(3), "reproduced"),
        (claim("fall", nan), seeds(3), "differs"),
        (claim("fall", nan), seeds(-3, p=0.01), "reproduced"),
        (claim("effect"), seeds(5, p=0.01), "same direction"),
        (claim("no effect", 0.5), seeds(1.5, p=0.3), "same direction"),
        (claim("no effect", 0.5), seeds(9, p=0.001), "differs"),
        (claim("effect"), seeds(nan), "not testable"),
        (claim("effect"), [], "not testable"),
        (claim("effect"), seeds(20, p=0.01, shortfall=FEW), "same direction"),
        (claim("effect"), seeds(1, p=0.4, shortfall=FEW), "not testable"),
        (claim("no effect"), seeds(1, p=0.4, shortfall=FEW), "not testable"),
        (claim("no effect"), seeds(9, p=0.01, shortfall=FEW), "differs"),
        (claim("count"), seeds(20, shortfall=FEW), "not testable"),
    ],
)
def test_the_rule_is_that_of_the_manual(stated, findings, expected):
    assert list(judge_claims([stated], findings)["verdict"]) == [expected]


@given(st.sampled_from(EXPECTATIONS), st.floats(0, 1))
def test_simulated_recordings_never_test_a_claim_about_real_fish(expect, p):
    (row,) = worded_claims(judge_claims([claim(expect, about="fish")], seeds(20, p=p, simulated=True))).itertuples()
    assert (row.verdict, row.reason, row.seeds) == ("not testable", "Lacking: x", 0)
    assert pd.isna(row.ours)


def test_each_reading_has_a_row_with_the_median_and_range_over_its_seeds():
    found = judge_claims([claim("value")], seeds(1, 2, 9, reading="a") + seeds(20, reading="b"))
    found = worded_claims(found).set_index("claim")
    assert list(found.loc["c (a)", ["ours", "low", "high", "seeds", "verdict"]]) == [2, 1, 9, 3, "differs"]
    assert found.loc["c (b)", "verdict"] == "reproduced"


def test_every_claim_is_distinct_and_can_be_tested_or_says_what_is_lacking():
    assert len({(one.paper, one.claim) for one in CLAIMS}) == len(CLAIMS)
    assert all(one.place and (one.lacking if one.about == "fish" else one.key) for one in CLAIMS)


def test_each_printed_statistic_fits_its_printed_p_unless_a_remark_says_otherwise():
    """This catches a number that was copied wrongly."""
    unfit = []
    for one in (one for one in CLAIMS if one.quantity.startswith(("F(", "χ²("))):
        degrees = map(int, one.quantity.partition("(")[2].rstrip(")").split(","))
        p = (stats.f if one.quantity[0] == "F" else stats.chi2).sf(one.published, *degrees)
        printed = float(one.published_p.lstrip("< "))
        assert (printed < 0.05) == (one.expect != "no effect")
        if not (p < printed if "<" in one.published_p else abs(p - printed) < 0.02) and not one.remark:
            unfit.append((one.claim, p))
    assert not unfit


def test_the_claims_agree_with_the_tables_that_the_figures_use():
    published = {one.key or one.claim: one.published for one in CLAIMS}
    for row in resource("mwaffo2017-regressions").itertuples():
        key = f"{row.data} {row.predictor}" + f" {row.aspect_ratio:g}" * (row.predictor == "width")
        assert (published[f"{key} F"], published[f"{key} dispersion"]) == (row.statistic, row.dispersion)
    means = resource("gao2016-accuracies").groupby("table")[["3nn", "naive-bayes", "svm", "gmm"]].mean()
    stated = [one.published for one in CLAIMS if one.quantity == "%"]
    assert stated == pytest.approx(means.to_numpy().ravel(), abs=0.005)


def test_the_svm_loses_two_rows_of_table_s1_and_three_of_s2():
    found = of_printed_accuracies(RESOURCES / "gao2016-accuracies.tsv")
    assert [one.value for one in found] == [26 - 2, 25 - 3]


def test_every_numbered_item_of_the_papers_is_listed():
    def numbered(kind, count):
        return [f"{kind}{number}" for number in range(1, count + 1)]

    assert resource("counterparts").groupby("paper")["item"].agg(sorted).to_dict() == {
        "Mwaffo 2017": sorted(numbered("Figure ", 12) + numbered("Table ", 2)),
        "Tuqan 2021": sorted(numbered("Figure ", 9) + numbered("Table S", 7)),
        "Gao 2016": sorted(numbered("Figure S", 7) + numbered("Table S", 2)),
    }
