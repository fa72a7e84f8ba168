"""Past the accuracy: which features carry a difference, how many larvae it takes, and what unlabelled larvae are."""

import numpy as np
import pandas as pd

from finsilico.classify.classifiers import PROFILE, Classifier
from finsilico.classify.problems import Problem
from finsilico.classify.results import OfClassifier, Predictions
from finsilico.classify.validation import FEWEST_TO_TRAIN, Sample, assign_folds, balanced_accuracy

SHUFFLES = 10
DRAWS = 2  # of the folds, for each point of a learning curve
STRANGE = 6.0  # standard deviations from the labelled larvae, in any feature


def separation(sample: Sample) -> np.ndarray:
    """Return the share of each feature's variance that lies between the groups, within plates if they share any."""
    values = pd.DataFrame(sample.features)
    values -= values.mean() if sample.one_group_per_plate else values.groupby(sample.plates).transform("mean")
    return (values.groupby(sample.groups).transform("mean").var() / values.var()).fillna(0.0).to_numpy()


def importance(classifier: Classifier, sample: Sample, folds: int, random: np.random.Generator) -> np.ndarray:
    """Measure the accuracy lost on held-out larvae when each feature in turn is shuffled among them."""
    fold_of, width = assign_folds(sample, "k-fold", folds, random), sample.features.shape[1]
    lost = np.zeros((width, len(fold_of)))
    for fold in np.unique(fold_of):
        test = fold_of == fold
        fitted = classifier.fit(sample.features[~test], sample.groups[~test])
        features, groups = sample.features[test], sample.groups[test]
        donors = sample.features[random.integers(len(fold_of), size=(SHUFFLES, len(groups)))]
        spoiled = np.where(np.eye(width, dtype=bool)[:, None, None], donors, features)  # [feature, shuffle, larva, :]
        guessed = fitted.predict(spoiled.reshape(-1, width)).reshape(width, SHUFFLES, -1)
        lost[:, test] = (fitted.predict(features) == groups) - (guessed == groups).mean(axis=1)
    return np.array([balanced_accuracy(each, sample.groups) for each in lost])


def learning_curve(
    classifier: Classifier, sample: Sample, folds: int, random: np.random.Generator
) -> list[dict[str, float]]:
    """Measure k-fold accuracy, and its SD among the folds, as the training larvae of each group grow in number."""
    members = [sample.groups == group for group in np.unique(sample.groups)]
    draws = [assign_folds(sample, "k-fold", folds, random) for _ in range(DRAWS)]
    tests = [fold_of == fold for fold_of in draws for fold in np.unique(fold_of)]
    most = min(np.bincount(sample.groups[~test]).min() for test in tests)
    rows: list[dict[str, float]] = []
    for size in np.unique(np.geomspace(FEWEST_TO_TRAIN, most, 6).round().astype(int)):
        scores = np.empty(len(tests))
        for number, test in enumerate(tests):
            train = np.concatenate([random.choice(np.flatnonzero(~test & own), size, replace=False) for own in members])
            guessed = classifier.fit(sample.features[train], sample.groups[train]).predict(sample.features[test])
            scores[number] = balanced_accuracy(guessed == sample.groups[test], sample.groups[test])
        rows.append({"larvae_per_group": size, "accuracy": scores.mean(), "sd": scores.std(ddof=1)})
    return rows


def predict_unlabelled(problem: Problem) -> Predictions:
    """Predict each unlabelled larva by itself, so that the make-up of its plate cannot sway the answer."""
    unlabelled = problem.larvae[problem.larvae["group"] == ""]
    if unlabelled.empty:
        return Predictions.of()
    sample, features = problem.sample(PROFILE.feature_set), problem.features[PROFILE.feature_set]
    fitted, values = PROFILE.fit(sample.features, sample.groups), features.loc[unlabelled.index].to_numpy()
    values = fitted.standardised(values)
    probabilities, strange = fitted.model.predict_proba(values), np.abs(values).max(axis=1) > STRANGE
    return unlabelled[["recording", "fish", "plate"]].assign(
        predicted=np.array(problem.groups)[probabilities.argmax(axis=1)],
        probability=probabilities.max(axis=1),
        findings=[(OfClassifier.STRANGE.finding(),) * int(each) for each in strange],
    )
