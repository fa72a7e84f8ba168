"""What a report says of the quality checks: of fish in a swimming study, and of wells in a larval one."""

from pathlib import Path

from finsilico.config.study import Study
from finsilico.quality.study import Quality, copies, flagged, set_aside
from finsilico.report.pages.page import Badge, Element, Fold, HtmlTable, Paragraph, Section, table
from finsilico.report.pages.results import Results
from finsilico.report.text.phrases import counted, listed, when
from finsilico.report.text.quality import worded_quality

BADGES = {"excluded": Badge("set aside", "bad"), "flagged": Badge("flagged", "fair")}
OPEN_ROWS = 10  # a longer table of findings is folded away


def read_quality(results: Results, study: Study) -> Quality:
    """Read the checks with their findings and reasons. Reports get mailed, so a reason names no file's folder."""
    checks = Quality.read(results.folder / "stages" / "quality.parquet")
    quality = worded_quality(checks).assign(findings=checks["findings"])
    files = (value for row in study.recordings.values() for _, value in row if isinstance(value, Path))
    for folder in sorted({file.parent for file in files}, reverse=True):
        quality["reason"] = quality["reason"].str.replace(f"{folder}/", "")
    return quality


def _are(count: int) -> str:
    return "is" if count == 1 else "are"


def of_recordings(quality: Quality) -> str:
    """Say how many recordings could be used, were set aside or were flagged."""
    total, aside = quality["recording"].nunique(), set_aside(quality)
    count = len(flagged(quality))
    text = f"{total - len(aside)} of {counted(total, 'recording')} could be used"
    text += f"; {listed(aside)} {_are(len(aside))} set aside." if aside else "."
    if count:
        repeated = listed(copies(quality))
        kept = f", though no test counts the repeated tracks of {repeated}" if repeated else " in every result"
        return f"{text} {count} {_are(count)} flagged for you to look at, and kept{kept}."
    return text if aside else f"{text} No check found a fault."


def of_wells(quality: Quality) -> str:
    """Say how many wells could be used, were set aside or were flagged."""
    wells, aside = quality.dropna(subset="fish"), set_aside(quality)
    excluded, marked = ((wells["status"] == status).sum() for status in ("excluded", "flagged"))
    parts = [
        f"{len(wells) - excluded:,} of {counted(len(wells), 'well')} could be used.",
        when(excluded, f"{excluded} {_are(excluded)} set aside as empty, dead or unrecorded."),
        when(marked, f"{marked} {_are(marked)} flagged for you to look at, and kept in every result."),
        when(aside, f"Set aside as a whole: {listed(aside)}."),
    ]
    return " ".join(filter(None, parts))


def _findings(quality: Quality, animals: str) -> HtmlTable:
    found = quality[quality["status"] != "ok"].sort_values("status", kind="stable")
    alike = found.groupby(["recording", "status", "reason"], sort=False, as_index=False)
    rows = alike.agg(fish=("fish", lambda names: listed(names.dropna()) or "all"))
    columns = {"Recording": rows["recording"], animals: rows["fish"], "Status": rows["status"].map(BADGES)}
    return table("What the checks found.", columns | {"Reason": rows["reason"]})


def quality_section(summary: str, quality: Quality, animals: str, figures: list[Element]) -> Section:
    """Make the section on data quality. `animals` heads the column of fish or wells."""
    findings = _findings(quality, animals)
    shown = findings if len(findings.rows) <= OPEN_ROWS else Fold(f"All {len(findings.rows)} findings", [findings])
    return Section("Data quality", [Paragraph(summary), shown, *figures])
