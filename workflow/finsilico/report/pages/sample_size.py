"""How many animals an experiment needs."""

from collections.abc import Iterator

from finsilico.config.experiment import Experiment
from finsilico.power.sample_size import PowerCurves, SampleSizes
from finsilico.report.pages.page import Bullets, Element, Fold, HtmlTable, Paragraph, Section, Subheading, strata, table
from finsilico.report.pages.results import Results
from finsilico.report.text.phrases import counted, in_words, listed, needed, percent, varying, when

OPEN_SCENARIOS = 3


def _headline(sizes: SampleSizes, power: PowerCurves) -> str:
    deciding = sizes[sizes["decides"] & (sizes["effect"] != 0)]
    if deciding.empty:
        rates = power[power["contrast"] == "any arm"] if (power["contrast"] == "any arm").any() else power
        return (
            f"The arms do not differ, so every finding is a false alarm. The tests raised one in "
            f"{varying(100 * rates['power'], 2)}% of experiments, where α allows {varying(100 * sizes['alpha'])}%."
        )
    animals = deciding["animals_with_exclusions"].dropna()
    if animals.empty:
        return f"No size up to {varying(deciding['largest'])} per arm is enough."
    if len(deciding) == 1:
        return f"The experiment needs {counted(animals.iloc[0], 'animal')}."
    beyond = len(deciding) - len(animals)
    rest = when(beyond, f" In {counted(beyond, 'scenario')}, no size that was tried is enough.")
    return f"The experiment needs {varying(animals)} animals, depending on the scenario.{rest}"


def _sizes(rows: SampleSizes) -> HtmlTable:
    columns = {
        "Comparison": rows["contrast"],
        "Per arm": map(needed, rows["tanks_per_arm"], rows["largest"]),
        "Animals": rows["animals"],
        "Allowing for exclusions": rows["animals_with_exclusions"],
        "Per arm, trusting the pilot": map(needed, rows["plug_in"], rows["largest"]),
        "Per arm, textbook": rows["textbook"],
    }
    caption = "Sizes per arm are in tanks, or for larvae in wells. The last two ignore the error of a small pilot."
    return table(caption, strata(rows) | columns)


def answer(results: Results) -> list[Element]:
    """Say how many animals are needed, in a headline and for each comparison."""
    sizes = results.table("sample-size")
    effects, several = sizes[sizes["effect"] != 0], sizes["scenario"].nunique() > 1
    sentences = Bullets([when(several, f"With {row.scenario}. ") + row.answer for row in effects.itertuples()])
    lead = Paragraph(_headline(sizes, results.table("power")), "lead")
    return [lead, _sizes(effects), Fold("Each size in words", [sentences])] if several else [lead, sentences]


def details(results: Results) -> list[Element]:
    """Tabulate the power at each size, and the size that each other measure would need."""
    rows = results.table("power")
    columns = {
        "Comparison": rows["contrast"],
        "Per arm": rows["tanks_per_arm"],
        "Animals": rows["animals"],
        "Power": map(percent, rows["power"]),
        "Power with assurance": map(percent, rows["assured_power"]),
    }
    power = table("Power at each size.", strata(rows) | columns)
    return [Fold("Power as a table", [power]), Fold("Which measure needs the fewest animals", _measures(results))]


def _measures(results: Results) -> list[Element]:
    if (rows := results.table("measures"))["primary"].all():
        return []
    columns = {
        "Measure": map(in_words, rows["measure"]),
        "Comparison": rows["contrast"],
        "Tanks per arm": map(needed, rows["tanks_per_arm"], rows["largest"]),
    }
    caption = "Exploratory: how a change shows in other measures is the model's prediction alone."
    return [table(caption, strata(rows) | columns)]


def ethics_section(results: Results) -> Section:
    """Make the section with each scenario's paragraph for an ethics application, or why it has none."""
    ethics = results.table("ethics")
    written = ethics[ethics["paragraph"] != ""]
    elements: list[Element] = [Paragraph(refusal) for refusal in ethics["refusal"].unique()]
    for place, row in enumerate(written.itertuples()):
        paragraph = Paragraph(row.paragraph, "quote")
        if place >= OPEN_SCENARIOS:
            elements.append(Fold(row.scenario, [paragraph]))
        else:
            elements += [Subheading(row.scenario), paragraph] if len(ethics) > 1 else [paragraph]
    return Section("For an ethics application", elements)


def methods(results: Results, experiment: Experiment, larval: bool) -> Iterator[str]:
    """Say how the power and the size were found."""
    settings = [swept.scenario for swept in experiment.scenarios]
    alphas = results.table("sample-size")["alpha"]
    pool = "the pilot's wells, within plates" if larval else "those tanks"
    yield (
        f"Power for {listed(in_words(str(one.measure)) for one in settings)} was found by applying the planned "
        f"two-sided test at α = {listed(f'{alpha:g}' for alpha in alphas)} to "
        f"{varying(one.resamples for one in settings)} experiments resampled from {pool}. The size given is the least "
        f"that has {varying(round(100 * one.power) for one in settings)}% power with "
        f"{varying(round(100 * one.assurance) for one in settings)}% assurance, which allows for what a pilot of this "
        "size leaves unknown."
    )
