"""Whether a factor can be told apart from where its larvae lay."""

import pandas as pd

from finsilico.stats.design import confounding

PLACES = {"plate": "plate", "row": "plate row", "column": "plate column"}


def confounded_with_place(larvae: pd.DataFrame, factor: str, name: str) -> pd.DataFrame:
    """`stats.design.confounding` of the column `factor`, which the notes call `name`."""
    places = {words: larvae[place].astype("str").fillna("") for place, words in PLACES.items()}
    return confounding(pd.DataFrame(places | {name: larvae[factor]}), name, places)
