"""Puts every problem to every classifier, and collects the answers in tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import sklearn
from sklearn.utils.parallel import Parallel, delayed

from finsilico.classify.classifiers import CLASSIFIERS, PROFILE, SVM
from finsilico.classify.interpretation import importance, learning_curve, predict_unlabelled, separation
from finsilico.classify.problems import Problem
from finsilico.classify.results import Classification, OfClassifier
from finsilico.classify.validation import Validation, validate
from finsilico.config.larvae import CrossValidationSettings
from finsilico.core.findings import Findings
from finsilico.stats.design import confounding
from finsilico.stats.findings import OfDesign

_Rows = Iterator[tuple[str, dict[str, Any]]]  # each with the name of its table


def _scores(problem: Problem, cautions: Findings, settings: CrossValidationSettings, seed: int) -> _Rows:
    plates = problem.labelled["plate"].nunique()
    notes = cautions + (OfClassifier.INCOMPLETE.finding(count=problem.left_out),) * bool(problem.left_out)
    counts = {"larvae": len(problem.labelled), "plates": plates, "groups": len(problem.groups)}
    validations: list[Validation] = ["k-fold", "plates"] if plates > 1 else ["k-fold"]
    for validation, classifier in product(validations, CLASSIFIERS):
        row = {"classifier": classifier.name, "validation": validation, **counts}
        if problem.obstacle:
            yield "accuracy", row | {"findings": (problem.obstacle,)}
            continue
        sample = problem.sample(classifier.feature_set)
        score = validate(classifier, sample, validation, settings, problem.random(seed, validation))
        if score is None:
            yield "accuracy", row | {"findings": (OfClassifier.NO_PLATE_TO_SPARE.finding(), *notes)}
            continue
        yield "accuracy", row | vars(score) | {"findings": notes}
        for (group, predicted), larvae in zip(product(problem.groups, repeat=2), score.confusion.flat, strict=True):
            yield "confusion", row | {"group": group, "predicted": predicted, "larvae": larvae}


def _interpretations(problem: Problem, cautions: Findings, folds: int, seed: int) -> _Rows:
    for classifier in (SVM, PROFILE):
        sample, row = problem.sample(classifier.feature_set), {"classifier": classifier.name}
        lost = importance(classifier, sample, folds, problem.random(seed, "importance"))
        for name, share, loss in zip(problem.features[classifier.feature_set], separation(sample), lost, strict=True):
            yield "importance", row | {"feature": name, "separation": share, "accuracy_lost": loss}
        if problem.whole:
            curve = learning_curve(classifier, sample, folds, problem.random(seed, "learning"))
            yield from (("learning", row | point) for point in curve)
    for larva in predict_unlabelled(problem).to_dict("records") if problem.whole else ():
        yield "predictions", larva | {"classifier": PROFILE.name, "findings": larva["findings"] + cautions}


def _solve(problem: Problem, factor: str, settings: CrossValidationSettings, seed: int) -> Classification:
    places = problem.labelled.rename(columns={"group": factor, "row": "plate row", "column": "plate column"})
    cautions = tuple(confounding(places, factor, ["plate", "plate row", "plate column"]))
    confounded = any(one.kind is OfDesign.CONFOUNDED for one in cautions)
    identity = {"age": problem.age, "problem": problem.name, "window": problem.window, "confounded": confounded}
    rows, tables = list(_scores(problem, cautions, settings, seed)), defaultdict(list)
    if not problem.obstacle:
        rows += _interpretations(problem, cautions, settings.folds, seed)
    for name, row in rows:
        tables[name].append(row | identity)
    return Classification.of(**tables)


def classify(
    problems: Iterable[Problem], factor: str, settings: CrossValidationSettings, seed: int, threads: int = 1
) -> Classification:
    """Cross-validate every classifier on every problem, and interpret the two main ones."""
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):  # the checks outlast the fits
        tasks = [delayed(_solve)(problem, factor, settings, seed) for problem in problems]
        # Workers must start afresh, as they do by default: a fork hangs if its parent has used OpenMP.
        return Classification.joined(Parallel(min(threads, len(tasks)))(tasks))
