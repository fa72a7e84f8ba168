"""One self-contained web page for each study or experiment, written from its results."""

from pathlib import Path

TEMPLATES = [Path(__file__).with_name(name) for name in ("page.html.j2", "page.css")]
