"""Where the files that come with finsilico lie, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# The folder that holds Snakefile, workflow/, config/, resources/, envs/ and profiles/
ROOT: Path = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
