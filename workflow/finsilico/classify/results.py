"""The tables of a classification."""

from dataclasses import dataclass
from enum import auto

from finsilico.core.findings import Findings, Kind
from finsilico.stats.findings import OfDesign as OfDesign  # these tables hold its cautions too
from finsilico.tables import Table, Tables


class OfClassifier(Kind):
    """Why a problem was not tried, and what belongs beside an accuracy or a prediction."""

    ONE_GROUP = auto()
    FEW_BINS = auto()
    FEW_LARVAE = auto()
    ALL_ALIKE = auto()
    NO_PLATE_TO_SPARE = auto()
    INCOMPLETE = auto()
    STRANGE = auto()


class _OfProblem(Table):
    age: float
    problem: str
    window: float
    classifier: str


class Accuracies(_OfProblem):
    """Balanced accuracy with its 95% interval, beside that of shuffled labels. `groups` counts the problem's groups."""

    validation: str
    accuracy: float
    low: float
    high: float
    chance: float
    p: float
    larvae: int
    plates: int
    groups: int
    confounded: bool
    findings: Findings


class Confusions(_OfProblem):
    """How many held-out `larvae` of each `group` were taken for each other one, averaged over the repeats."""

    validation: str
    group: str
    predicted: str
    larvae: float


class Importances(_OfProblem):
    """Each feature's share of variance between groups, and the accuracy lost when it is shuffled."""

    feature: str
    separation: float
    accuracy_lost: float


class LearningCurves(_OfProblem):
    """Accuracy by the number of larvae that are learnt from, with its SD among the folds."""

    larvae_per_group: int
    accuracy: float
    sd: float


class _OfWell(Table):
    recording: str
    fish: str
    plate: str


class Predictions(_OfProblem, _OfWell):
    """The group that each unlabelled larva most resembles."""

    predicted: str
    probability: float
    findings: Findings


@dataclass(frozen=True)
class Classification(Tables):
    """All that the classifiers found in a study."""

    accuracy: Accuracies
    confusion: Confusions
    importance: Importances
    learning: LearningCurves
    predictions: Predictions
