import csv

import numpy as np
import pytest

from finsilico.errors import UnusableRecording
from finsilico.io.readers.exports import ReadOptions
from finsilico.io.registry import matching_files, recognise
from tests.io.reading import read


def index(real_data):
    with (real_data / "formats" / "index.tsv").open() as file:
        return [(real_data / "formats" / row["file"], row) for row in csv.DictReader(file, delimiter="\t")]


def test_every_sample_is_read_to_its_indexed_values(real_data):
    for path, row in index(real_data):
        options = ReadOptions(point=row["point"] or None, min_confidence=0)
        if row["note"].startswith("REFUSE"):
            with pytest.raises(UnusableRecording, match="Y column"):
                read(row["format"], path, options)
            continue
        raw = read(row["format"], path, options)
        seen = raw.positions[np.isfinite(raw.positions).all(axis=-1)]
        counts = (*raw.positions.shape[:2], len(seen))
        assert counts == tuple(int(row[name]) for name in ("animals", "frames", "positions")), path
        assert seen.mean(axis=0) == pytest.approx([float(row["mean_x"]), float(row["mean_y"])], abs=0.006), path
        assert raw.unit == row["unit"].split(",")[0], path


def test_every_sample_is_recognised(real_data):
    for path, row in index(real_data):
        assert recognise(matching_files(path)[0]) == row["format"], path


def test_landmarks_are_not_followed(real_data):
    path = real_data / "formats" / "deeplabcut" / "landmarks.csv"
    centre = read("deeplabcut", path, ReadOptions(point="bodycentre")).positions
    np.testing.assert_array_equal(read("deeplabcut", path).positions, centre)
