"""Where a report's results came from, and where to find them. It names files, but no folder of this computer."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from finsilico import __version__
from finsilico.report.pages.page import MOST_LISTED, Element, Fold, Paragraph, Section, table
from finsilico.report.pages.results import Results
from finsilico.tables import Provenance

LIBRARIES = ("numpy", "scipy", "pandas", "numba", "statsmodels", "scikit-learn", "matplotlib")
READ = "The files as they were read. Each table of results holds the checksums of its own inputs."
FILES = {
    "assay.xlsx": "Every value and test, for Excel, Prism or R.",
    "parameters.parquet": "The fitted parameters. Keep it: experiments can be run from it alone.",
    "measurements.parquet": "Each animal's value of each measure, with its subject.",
    "metrics.parquet": "The same by bin of time, and for any twins.",
    "accuracy.parquet": "The accuracy of each classifier.",
    "quality.parquet": "The figures of each check.",
    "answer.txt": "The answer as plain text.",
    "power.parquet": "Power at each sample size.",
    "trials.parquet": "The measures of every virtual tank.",
    "virtual-tracks": "Virtual trials as CSV files and animations.",
    "claims.parquet": "The paper's claims, tested on these recordings.",
    "figures": "Every figure at journal size, with the table behind it.",
}


def checksums(tables: Iterable[Path]) -> list[tuple[str, str]]:
    """Return the name and checksum of each file from which these tables were made."""
    inputs = (Provenance.read(each).inputs for each in tables)
    return list(dict.fromkeys((Path(path).name, digits) for own in inputs for path, digits in own.items()))


def provenance_section(
    results: Results, origin: str, seed: int, settings: Mapping[str, Any], inputs: Iterable[tuple[str, str]]
) -> Section:
    """Make the section of versions, links, settings and inputs. `origin` names the study or experiment file."""
    libraries, files = ", ".join(f"{name} {version(name)}" for name in LIBRARIES), list(inputs)
    typed = yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None, allow_unicode=True)
    columns = {"File": [name for name, _ in files], "Checksum": [digits for _, digits in files]}
    elements: list[Element] = [
        Paragraph(f"Made from {origin} by finsilico {__version__} with seed {seed}, using {libraries}."),
        results.links(FILES.items()),
        Fold("Settings", [Paragraph(typed, "code")]),
        Fold("Input files", [table(READ, columns, most=MOST_LISTED)]),
    ]
    return Section("Provenance", elements)
