"""Draws the README's picture from a finished study: python docs/picture.py results/STUDY RECORDING"""

import sys
from pathlib import Path

from finsilico.core.tracks import read_tracks
from finsilico.report.figures.likeness import draw_tracks
from finsilico.report.figures.style import panels

FOLDERS = {"recorded": "tracks", "refined": "twins/refined", "published": "twins/published"}

if __name__ == "__main__":
    figure, axes = panels(1, len(FOLDERS), height=2.5)
    for panel, (source, folder) in zip(axes[0], FOLDERS.items(), strict=True):
        draw_tracks(panel, read_tracks(Path(sys.argv[1], folder, f"{sys.argv[2]}.parquet")), source)
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=120)
