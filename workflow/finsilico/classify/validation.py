"""Cross-validation of one classifier: its accuracy, how sure that is, and what chance alone would give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import stats
from sklearn.metrics import confusion_matrix
from sklearn.metrics.cluster import contingency_matrix
from sklearn.model_selection import StratifiedKFold
from statsmodels.stats.proportion import proportion_confint

from finsilico.classify.classifiers import Classifier
from finsilico.config.larvae import CrossValidationSettings

Validation = Literal["k-fold", "plates"]
FEWEST_TO_TRAIN = 3  # larvae per group


@dataclass(frozen=True)
class Sample:
    """The larvae to classify, one row each, so none is on both sides of a split. Groups and plates count from 0."""

    features: np.ndarray
    groups: np.ndarray
    plates: np.ndarray

    @cached_property
    def counts(self) -> np.ndarray:
        """Count the larvae, as [plate, group]."""
        return contingency_matrix(self.plates, self.groups)

    @property
    def one_group_per_plate(self) -> bool:
        """Say whether every plate holds one group only."""
        return bool(((self.counts > 0).sum(axis=1) == 1).all())


@dataclass(frozen=True)
class Accuracy:
    """Balanced accuracy with its 95% interval. `confusion` is [true, predicted], in larvae, averaged over repeats."""

    accuracy: float
    low: float
    high: float
    chance: float
    p: float
    confusion: np.ndarray


def assign_folds(sample: Sample, validation: Validation, folds: int, random: np.random.Generator) -> np.ndarray:
    """Choose the fold in which each larva is tested."""
    if validation == "plates":
        # Plates are dealt out in order of their main group, so that each group's plates fall in different folds.
        order = np.argsort(sample.counts.argmax(axis=1), kind="stable")
        return np.argsort(order)[sample.plates] % folds
    fewest = np.bincount(sample.groups).min()
    splitter = StratifiedKFold(min(folds, fewest), shuffle=True, random_state=int(random.integers(2**32)))
    fold_of = np.empty(len(sample.groups), int)
    for fold, (_, test) in enumerate(splitter.split(sample.features, sample.groups)):
        fold_of[test] = fold
    return fold_of


def trainable(sample: Sample, fold_of: np.ndarray) -> bool:
    """Say whether every fold leaves enough larvae of every group to learn from."""
    size = sample.groups.max() + 1
    left = [np.bincount(sample.groups[fold_of != fold], minlength=size) for fold in np.unique(fold_of)]
    return bool(np.min(left) >= FEWEST_TO_TRAIN)


def held_out_predictions(classifier: Classifier, sample: Sample, fold_of: np.ndarray) -> np.ndarray:
    """Predict the larvae of each fold from those of the other folds."""
    predicted = np.empty_like(sample.groups)
    for fold in np.unique(fold_of):
        test = fold_of == fold
        predicted[test] = classifier.fit(sample.features[~test], sample.groups[~test]).predict(sample.features[test])
    return predicted


def balanced_accuracy(correct: np.ndarray, groups: np.ndarray) -> float:
    """Average, over the groups, the share of larvae called correctly."""
    return float(np.mean(np.bincount(groups, correct) / np.bincount(groups)))


def shuffled(sample: Sample, random: np.random.Generator) -> Sample:
    """Shuffle the labels as the design allows: within each plate, or among plates if each holds one group.

    Whatever the plate alone gives away then stays in the chance level.
    """
    if sample.one_group_per_plate:
        return Sample(sample.features, random.permutation(sample.counts.argmax(axis=1))[sample.plates], sample.plates)
    groups = sample.groups.copy()
    for plate in np.unique(sample.plates):
        groups[sample.plates == plate] = random.permutation(groups[sample.plates == plate])
    return Sample(sample.features, groups, sample.plates)


def interval(correct: np.ndarray, sample: Sample, validation: Validation) -> tuple[float, float]:
    """Return Wilson's 95% interval; with plates held out, widened to the t interval of the spread among plates."""
    sizes = np.bincount(sample.groups)
    accuracy = balanced_accuracy(correct, sample.groups)
    # Each larva serves both to train and to test, which can double the variance of a binomial share.
    larvae = len(sizes) ** 2 / (1 / sizes).sum() / 2
    low, high = proportion_confint(accuracy * larvae, larvae, method="wilson")
    if validation == "plates":
        recall = np.bincount(sample.groups, correct) / sizes
        influence = np.bincount(sample.plates, (correct - recall[sample.groups]) / (len(sizes) * sizes[sample.groups]))
        freedom = len(influence) - (len(sizes) if sample.one_group_per_plate else 1)
        half = stats.t.ppf(0.975, freedom) * np.sqrt((influence**2).sum() * len(influence) / freedom)
        low, high = min(low, accuracy - half), max(high, accuracy + half)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))


def validate(
    classifier: Classifier,
    sample: Sample,
    validation: Validation,
    settings: CrossValidationSettings,
    random: np.random.Generator,
) -> Accuracy | None:
    """Cross-validate a classifier. Return None if a fold would leave too few larvae of some group to learn from."""

    def predictions(labelled: Sample, folds: int = settings.folds) -> np.ndarray | None:
        fold_of = assign_folds(labelled, validation, folds, random)
        return held_out_predictions(classifier, labelled, fold_of) if trainable(labelled, fold_of) else None

    rounds = [predictions(sample) for _ in range(settings.repeats if validation == "k-fold" else 1)]
    if any(predicted is None for predicted in rounds):
        return None
    predicted = np.array(rounds)
    correct = (predicted == sample.groups).mean(axis=0)
    accuracy = balanced_accuracy(correct, sample.groups)
    confusion = confusion_matrix(np.tile(sample.groups, len(rounds)), predicted.ravel()) / len(rounds)

    # Labels that were shuffled within plates leave little to learn, so two folds test each larva as well as five do.
    null, folds = [], 2 if validation == "k-fold" and not sample.one_group_per_plate else settings.folds
    for _ in range(settings.permutations):
        relabelled = shuffled(sample, random)
        if (guessed := predictions(relabelled, folds)) is not None:
            null.append(balanced_accuracy(guessed == relabelled.groups, relabelled.groups))
    p = (1 + sum(value >= accuracy - 1e-12 for value in null)) / (1 + len(null))
    chance = float(np.mean(null)) if null else np.nan
    return Accuracy(accuracy, *interval(correct, sample, validation), chance, p, confusion)
