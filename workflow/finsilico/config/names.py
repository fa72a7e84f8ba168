"""Keeps two study or experiment files from writing into one folder under results/."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from finsilico.config.document import read_document, validated
from finsilico.config.run import Config
from finsilico.core.shipped import ROOT
from finsilico.errors import InputError

RESULTS = Path("results")
OWNER = ".made-from"
RESERVED = ("throughput", "claims.parquet", "counterparts.parquet", "report.html", "logs")


def local(path: Path) -> Path:
    """Relative to the working folder if it lies within that, so that a whole project can be moved or copied."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _name_in(path: Path) -> str | None:
    try:
        return str(read_document(path).get("name")).casefold()
    except InputError:
        return None


def _earlier_owners(name: str) -> list[Path]:
    records = (record for record in RESULTS.glob(f"*/{OWNER}") if record.parent.name.casefold() == name.casefold())
    return [Path(record.read_text(encoding="utf-8")) for record in records]


@cache
def _default_job_files() -> list[Path]:
    shipped = ROOT / "config" / "config.yaml"
    config = validated(Config, read_document(shipped), shipped)
    return [ROOT / path for path in (*config.studies, *config.experiments)]


def name_problems(name: str, path: Path, others: Iterable[Path] = ()) -> Iterator[str]:
    """Say if `name` is taken by the default job, one of the `others`, or the file that made results/`name`."""
    if name.casefold() in RESERVED:
        yield f"{path}: finsilico uses results/{name} itself; choose another `name`."
    for other in (*_default_job_files(), *others, *_earlier_owners(name)):
        if _name_in(other) == name.casefold() and not (path.exists() and other.samefile(path)):
            yield (
                f"{path}: the name '{name}' is taken by {other.resolve()}, whose results it would replace; "
                "choose another `name`."
            )


def claim(name: str, path: Path) -> None:
    """Record which file results/`name` comes from."""
    (RESULTS / name).mkdir(parents=True, exist_ok=True)
    (RESULTS / name / OWNER).write_text(str(local(path)), "utf-8")
