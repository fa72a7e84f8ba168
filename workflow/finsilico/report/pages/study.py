"""The report of a study."""

from finsilico.config.study import LarvalStudy, Study, SwimmingStudy
from finsilico.fitting.stored import FittedStudy
from finsilico.papers.verdicts import Verdicts
from finsilico.report.pages import quality, twins
from finsilico.report.pages.answer import answer
from finsilico.report.pages.claims import claims_section, tally
from finsilico.report.pages.classification import classification_section
from finsilico.report.pages.methods import larval_methods, recordings_in_words, swimming_methods, wells_in_words
from finsilico.report.pages.page import Fold, Page, Section, Text
from finsilico.report.pages.parameters import parameters_section
from finsilico.report.pages.provenance import checksums, provenance_section
from finsilico.report.pages.results import Results
from finsilico.report.pages.statistics import statistics
from finsilico.report.text.claims import shortfalls
from finsilico.report.text.phrases import when

KIND = "finsilico study report"
SIMULATED = "Simulated data: no real animal made these recordings, so nothing here is evidence about real fish."


def _provenance(results: Results, study: Study, seed: int, stage: str) -> Section:
    settings = study.model_dump(
        mode="json", exclude={"path", "sheet", "recordings", "labels", "setting_columns"}, exclude_none=True
    )
    if isinstance(study, LarvalStudy):
        settings["analysis"] = study.analysis.comparing.model_dump(mode="json", exclude_none=True)
    read = (results.folder / stage / f"{name}.parquet" for name in study.recordings)
    return provenance_section(results, f"{study.path.name} and {study.sheet.name}", seed, settings, checksums(read))


def _swimming(results: Results, study: SwimmingStudy, seed: int) -> Page:
    fitted, checks = FittedStudy.read(results.folder / "parameters.parquet"), quality.read_quality(results, study)
    claims = [Verdicts.read(results.folder / "stages/claims.parquet")] if results.has("claims.parquet") else []
    first = [
        *answer(results, study.analysis.alpha),
        *(
            Text(" ".join([f"The claims of Tuqan and Porfiri 2021 got {tally(each)}.", *shortfalls(each)]))
            for each in claims
        ),
        Text(quality.of_recordings(checks)),
        twins.summary(twins.final_verdicts(results)),
        *results.figures("assay", "primary"),
    ]
    tests = [
        *statistics(results, study.analysis.alpha, "subjects"),
        *results.figures("assay", but=["primary", "measures*", "tracks", "occupancy"]),
        Fold("Every measure by group", results.figures("assay", "measures*")),
        Fold("Where the fish swam", [*results.figures("assay", "tracks"), *results.figures("assay", "occupancy")]),
    ]
    sections = [
        Section("The answer", first),
        quality.recordings_section(results, checks),
        twins.twins_section(results),
        parameters_section(results),
        Section("Statistics", tests),
        *map(claims_section, claims),
        swimming_methods(results, study, fitted, seed),
        _provenance(results, study, seed, "tracks"),
    ]
    return Page(KIND, study.name, f"{recordings_in_words(fitted)}.", when(study.simulated, SIMULATED), sections)


def _larval(results: Results, study: LarvalStudy, seed: int) -> Page:
    wells, primary = quality.read_quality(results, study), results.figures("assay", "primary*")
    one_age = wells["age"].nunique() < 2
    first = [*answer(results, study.analysis.alpha, study.classify), Text(quality.of_wells(wells))]
    tests = [
        *([] if one_age else primary),
        *statistics(results, study.analysis.alpha, "larvae"),
        Fold("Every measure by group", results.figures("assay", but=["primary*"])),
    ]
    sections = [
        Section("The answer", [*first, *primary] if one_age else first),
        quality.wells_section(results, wells),
        Section("Activity", results.figures("activity", most=14)),
        *([classification_section(results)] if study.classify else []),
        Section("Statistics", tests),
        larval_methods(results, study, seed),
        _provenance(results, study, seed, "activity"),
    ]
    return Page(KIND, study.name, f"{wells_in_words(wells)}.", when(study.simulated, SIMULATED), sections)


def study_page(results: Results, study: Study, seed: int) -> Page:
    return _larval(results, study, seed) if isinstance(study, LarvalStudy) else _swimming(results, study, seed)
