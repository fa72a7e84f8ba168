"""Puts every problem to every classifier, and collects the answers in tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sklearn
from sklearn.utils.parallel import Parallel, delayed

from finsilico.classify.classifiers import CLASSIFIERS, PROFILE, SVM
from finsilico.classify.interpretation import importance, learning_curve, predict_unlabelled, separation
from finsilico.classify.problems import Problem
from finsilico.classify.validation import Validation, validate
from finsilico.config.larvae import CrossValidationSettings
from finsilico.report.text.findings import sentence
from finsilico.report.text.statistics import STATISTICS
from finsilico.stats.design import confounding
from finsilico.stats.findings import OfDesign
from finsilico.tables import typed_table

_PROBLEM = {"age": "float64", "problem": "str", "window": "float64", "classifier": "str"}
COLUMNS = {
    "accuracy": _PROBLEM
    | {"validation": "str"}
    | dict.fromkeys(("accuracy", "low", "high", "chance", "p"), "float64")
    | {"larvae": "int64", "plates": "int64", "confounded": "bool", "note": "str"},
    "confusion": _PROBLEM | {"validation": "str", "group": "str", "predicted": "str", "larvae": "float64"},
    "importance": _PROBLEM | {"feature": "str", "separation": "float64", "accuracy_lost": "float64"},
    "learning": _PROBLEM | {"larvae_per_group": "int64", "accuracy": "float64", "sd": "float64"},
    "predictions": dict.fromkeys(("recording", "fish", "plate"), "str")
    | _PROBLEM
    | {"predicted": "str", "probability": "float64", "note": "str"},
}
NO_PLATE_TO_SPARE = "Plates cannot be held out: some group would have too few larvae left to learn from."


@dataclass(frozen=True)
class Classification:
    """Each table has the `COLUMNS` of its name."""

    accuracy: pd.DataFrame
    confusion: pd.DataFrame
    importance: pd.DataFrame
    learning: pd.DataFrame
    predictions: pd.DataFrame


def classify(
    problems: Iterable[Problem], factor: str, settings: CrossValidationSettings, seed: int, threads: int = 1
) -> Classification:
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):  # the checks outlast the fits
        tasks = [delayed(_solve)(problem, factor, settings, seed) for problem in problems]
        # Workers must start afresh, as they do by default: a fork hangs if its parent has used OpenMP.
        solved = Parallel(min(threads, len(tasks)))(tasks)
    parts = [part for answers in solved for part in answers]
    return Classification(
        **{
            name: pd.concat([typed_table([], columns), *(t for of, t in parts if of == name)], ignore_index=True)
            for name, columns in COLUMNS.items()
        }
    )


def _solve(
    problem: Problem, factor: str, settings: CrossValidationSettings, seed: int
) -> list[tuple[str, pd.DataFrame]]:
    """Pieces of the tables, each with its table's name."""
    places = problem.labelled.rename(columns={"group": factor, "row": "plate row", "column": "plate column"})
    design = confounding(places, factor, ["plate", "plate row", "plate column"])
    warnings = [f"Caution: {note}" for note in (sentence(one, STATISTICS) for one in design)]
    parts = list(_scores(problem, warnings, settings, seed))
    if not problem.obstacle:
        parts += _insights(problem, warnings, settings, seed)
    identity: dict[str, object] = {"age": problem.age, "problem": problem.name, "window": problem.window}
    identity["confounded"] = any(one.kind is OfDesign.CONFOUNDED for one in design)
    return [(name, typed_table(table.assign(**identity), COLUMNS[name])) for name, table in parts]


def _scores(
    problem: Problem, warnings: list[str], settings: CrossValidationSettings, seed: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    plates = problem.labelled["plate"].nunique()
    notes = [problem.obstacle] if problem.obstacle else list(warnings)
    if problem.left_out and not problem.obstacle:
        notes.append(f"Left out for lack of a complete trial in this window: {problem.left_out} of the larvae.")
    counts = {"larvae": len(problem.labelled), "plates": plates}
    validations: list[Validation] = ["k-fold", "plates"] if plates > 1 else ["k-fold"]
    for validation in validations:
        for classifier in CLASSIFIERS:
            row = {"classifier": classifier.name, "validation": validation}
            if problem.obstacle:
                yield "accuracy", pd.DataFrame([row | counts | {"note": problem.obstacle}])
                continue
            sample = problem.sample(classifier.feature_set)
            score = validate(classifier, sample, validation, settings, problem.random(seed, validation))
            if score is None:
                yield "accuracy", pd.DataFrame([row | counts | {"note": " ".join([NO_PLATE_TO_SPARE, *notes])}])
                continue
            yield "accuracy", pd.DataFrame([row | counts | vars(score) | {"note": " ".join(notes)}])
            cells = pd.MultiIndex.from_product([problem.groups] * 2, names=["group", "predicted"]).to_frame(index=False)
            yield "confusion", cells.assign(larvae=np.ravel(score.confusion), **row)


def _insights(
    problem: Problem, warnings: list[str], settings: CrossValidationSettings, seed: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    for classifier in (SVM, PROFILE):
        sample = problem.sample(classifier.feature_set)
        features = {
            "feature": problem.features[classifier.feature_set].columns,
            "separation": separation(sample),
            "accuracy_lost": importance(classifier, sample, settings.folds, problem.random(seed, "importance")),
        }
        yield "importance", pd.DataFrame(features).assign(classifier=classifier.name)
        if problem.whole:
            curve = learning_curve(classifier, sample, settings.folds, problem.random(seed, "learning"))
            yield "learning", curve.assign(classifier=classifier.name)
    if problem.whole and len(predicted := predict_unlabelled(problem)):
        notes = [" ".join([note, *warnings]).strip() for note in predicted["note"]]
        yield "predictions", predicted.assign(classifier=PROFILE.name, note=notes)
