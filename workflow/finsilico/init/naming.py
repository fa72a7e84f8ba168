"""What the names of files say: which belong to one recording, what to call it, and which camera filmed it."""

import glob
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from finsilico.io.registry import TRACKERS

# What trackers add to a video's name, and the names that they give to every video's files
ADDED = re.compile(
    r"(DLC_|DeepCut_|DeepLabCut_).*|(\.mp4|\.avi)?(\.predictions)?\.analysis$|^Track-|^Raw data-|^session_"
)
GENERIC = re.compile(
    r"(trajectories|with_gaps|without_gaps|validated|tracking(_realspace)?)(_(csv|tidy|wo_gaps|nogaps|\d+))*|data|tracks",
    re.I,
)
VIEWS = {"top": "top|above|overhead|dorsal|ventral|below|bottom", "side": "side|lateral|front"}


def safe_name(text: str) -> str:
    """Make text fit to be the name of a recording, and so of a file."""
    name = re.sub(r"[^\w.+]+", "-", unicodedata.normalize("NFC", text)).strip("-_.+")
    return name.encode()[-140:].decode(errors="ignore").strip("-_.+") or "recording"


def patterns(format: str, files: Sequence[Path]) -> dict[Path, list[Path]]:
    """Map each recording's `file` for the sheet to the files behind it: several, where each animal has its own."""
    animal = getattr(TRACKERS[format], "ANIMAL_IN_NAME", None)
    groups: dict[Path, list[Path]] = {}
    for path in files:
        found = animal and animal.search(path.stem)
        shared = path.with_name(f"{glob.escape(path.stem[: found.start(1)])}*{path.suffix}") if found else path
        groups.setdefault(shared, []).append(path)
    return {pattern if len(own) > 1 else own[0]: own for pattern, own in groups.items()}


def name_parts(pattern: Path, folder: Path) -> list[str]:
    """List the folders and the stem that lead to a recording, without the words that every recording has."""
    stem = re.sub(r"[-_](id|fish)?\*$|-Subject 1$", "", pattern.stem)
    parts = [ADDED.sub("", part) for part in (*pattern.parent.relative_to(folder).parts, stem)]
    return [part for part in parts if part and not GENERIC.fullmatch(part)] or [folder.name]


def distinct_names(paths: Sequence[Sequence[str]]) -> list[str]:
    """Name each path by its last part, with as many folders as it takes to tell them apart, or else a number."""
    for depth in range(1, max(map(len, paths)) + 1):
        names = [safe_name("-".join(parts[-depth:])) for parts in paths]
        if len({name.casefold() for name in names}) == len(names):
            return names
    counts = Counter(name.casefold() for name in names)
    return [name if counts[name.casefold()] == 1 else f"{name}-{row}" for row, name in enumerate(names, start=1)]


def view_of(parts: Sequence[str]) -> tuple[str | None, tuple[str, ...]]:
    """Return the view that a name mentions, and the name without that word."""
    for view, words in VIEWS.items():
        word = re.compile(rf"[-_ .]*(?<![a-z])({words})([-_ ]?(view|cam|camera))?(?![a-z])", re.I)
        if any(map(word.search, parts)):
            return view, tuple(filter(None, (word.sub("", part) for part in parts))) or ("recording",)
    return None, tuple(parts)
