import pytest

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.design import amounts, design_of, rising
from finsilico.errors import InputError


def plan(settings=None, **columns):
    rows = zip(*(cells.split("|") for cells in columns.values()), strict=True)
    design = {f"r{at}": dict(zip(columns, row, strict=True)) for at, row in enumerate(rows)}
    return design_of(design, AnalysisSettings(**settings or {}))


def test_with_no_settings_the_sheet_gives_factor_control_and_blocks():
    found = plan(Day="1|2|1|2|1|2", notes="a||a|||", weight="1|2|3|4|5|6", Dose="100|100|25|25|0|0")
    assert found.levels == {"Dose": ("0", "25", "100")} and found.blocks == ("Day",)


def test_spellings_of_one_level_are_one_level_but_alleles_are_not():
    assert plan(dose="0,5|0.50|Vehicle|vehicle ").levels == {"dose": ("Vehicle", "0,5")}
    assert len(plan(line="Tübingen|Tu\u0308bingen|AB|AB.").levels["line"]) == 2
    assert plan(genotype="AA|Aa|aa|aa").levels == {"genotype": ("AA", "Aa", "aa")}


def test_a_second_factor_is_guessed_only_if_it_is_crossed_with_the_first():
    found = plan(dose="0|0|5|5", label="none|none|low|low", line="mutant|WT|mutant|WT")
    assert found.factors == ("dose", "line") and list(found.groups) == ["0, WT", "0, mutant", "5, WT", "5, mutant"]


def test_a_blank_level_is_in_no_group_and_a_sheet_without_factors_is_one_group():
    assert plan(dose="0||5|5").groups == {"0": ["r0"], "5": ["r2", "r3"]}
    assert plan(notes="a|b").groups == {"all": ["r0", "r1"]}


def test_a_named_control_comes_first():
    assert plan({"control": 25.0, "factors": "DOSE"}, dose="0|25|50").levels == {"dose": ("25", "0", "50")}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"factors": ["dos"]}, "Did you mean `dose`"),
        ({"control": "sham"}, "levels of `dose` are: 0, 5"),
        ({"factors": ["dose"], "blocks": ["dose"]}, "as a factor and as a block"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        plan(settings, dose="0|5")


def test_doses_must_share_a_unit():
    assert amounts(["control", "10 mg/L", "2.5 mg/l"]) == {"control": 0, "10 mg/L": 10, "2.5 mg/l": 2.5}
    assert amounts(["0", "500 µg/L", "2 mg/L"]) == pytest.approx({"0": 0, "500 µg/L": 500, "2 mg/L": 2000})
    assert amounts(["0", "5 uM", "2 mg/L"]) is None


@pytest.mark.parametrize(
    "levels",
    [
        ["0.1% DMSO", "100 nM", "1 uM", "0.5 mM"],
        ["Negative control", "low", "Medium", "high dose"],
        ["0 mg/L", "2,5 mg/L", "10 mg/L"],
    ],
)
def test_doses_are_put_in_order_with_the_control_first(levels):
    assert rising(levels[::-1]) == levels
    assert plan(dose="|".join(levels[::-1])).levels == {"dose": tuple(levels)}


def test_text_levels_have_a_control_but_no_order():
    assert plan(drug="positive control|caffeine|0|0").levels == {"drug": ("0", "positive control", "caffeine")}
    assert plan(genotype="scn1lab-/-|scn1lab+/+").levels["genotype"][0] == "scn1lab+/+"
    assert rising(["control", "caffeine", "ethanol"]) is None


def test_a_new_control_leaves_the_measuring_settings_alone():
    assert AnalysisSettings(control="25", bin=30).measuring == AnalysisSettings(bin=30).measuring


def test_a_thousand_with_a_comma_never_joins_the_dose_of_one():
    with pytest.raises(InputError, match=r"could be 1\.000 or 1000"):
        plan(dose="0|1 mg/L|1,000 mg/L")
    assert plan(dose="6,25|3,125|0").levels == {"dose": ("0", "3,125", "6,25")}


def test_analysis_settings_may_be_typed_loosely():
    assert AnalysisSettings(alpha="0,01", wall_band="1,5", test="Rank") == AnalysisSettings(
        alpha=0.01, wall_band=1.5, test="rank"
    )
