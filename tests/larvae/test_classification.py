import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from finsilico.classify.accuracy import classify
from finsilico.classify.classifiers import CLASSIFIERS, PROFILE, SVM
from finsilico.classify.interpretation import importance, learning_curve, predict_unlabelled, separation
from finsilico.classify.validation import Sample, assign_folds, balanced_accuracy, held_out_predictions, validate
from finsilico.config.larvae import CrossValidationSettings
from finsilico.core.shipped import ROOT
from finsilico.errors import InputError
from finsilico.papers.gao import read_published
from finsilico.report.text.classification import WORDING
from finsilico.report.text.findings import worded
from finsilico.virtual.larvae import Strain

QUICK = CrossValidationSettings(folds=3, repeats=1, permutations=2)
CALM, JUMPY = Strain(light_rate=0.3, startle=0.05, dark_response=0.1), Strain(startle=3.0, dark_response=0.8)


def gaussian(seed, shift=0.0, size=60, plates=1):
    random, groups = np.random.default_rng(seed), np.arange(size) % 2
    features = random.normal(size=(size, 6))
    features[:, 0] += shift * groups
    return Sample(features, groups, np.arange(size) * plates // size), random


def mixed(study, name, gain=1.0, **overrides):
    return study.add(name, [CALM, JUMPY] * 12, ["calm", "jumpy"] * 12, gain, **overrides)


def test_the_svm_is_scikit_learns_with_the_papers_settings_scaled_inside_the_folds():
    sample, random = gaussian(0, shift=1.0, size=61)
    fold_of = assign_folds(sample, "k-fold", 5, random)
    reference = make_pipeline(StandardScaler(), SVC(C=2, gamma=0.125))
    expected = cross_val_predict(reference, sample.features, sample.groups, cv=PredefinedSplit(fold_of))
    assert held_out_predictions(SVM, sample, fold_of).tolist() == expected.tolist()
    accuracy = balanced_accuracy(expected == sample.groups, sample.groups)
    assert accuracy == pytest.approx(balanced_accuracy_score(sample.groups, expected))


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda classifier: classifier.name)
def test_accuracy_nears_the_bayes_rate_and_shuffled_labels_give_chance(classifier):
    sample, random = gaussian(1, shift=3.29, size=300)  # the Bayes rate is 95%
    score = validate(classifier, sample, "k-fold", CrossValidationSettings(repeats=1, permutations=6), random)
    assert 0.87 < score.accuracy < 0.98
    assert score.chance == pytest.approx(0.5, abs=0.05)
    assert score.p == 1 / 7
    assert score.confusion.sum(axis=1).tolist() == [150, 150]


@pytest.mark.slow
@pytest.mark.parametrize("validation", ["k-fold", "plates"])
def test_without_an_effect_the_interval_covers_chance(validation):
    settings = CrossValidationSettings(permutations=1)
    scores = [
        validate(SVM, *(drawn := gaussian(seed, plates=3))[:1], validation, settings, drawn[1]) for seed in range(100)
    ]
    assert np.mean([score.low <= 0.5 <= score.high for score in scores]) >= 0.93


def test_a_plate_is_never_on_both_sides():
    sample, random = gaussian(0, plates=12)
    fold_of = assign_folds(sample, "plates", 5, random)
    assert len(set(fold_of)) == 5
    assert all(len(set(fold_of[sample.plates == plate])) == 1 for plate in range(12))


def test_a_plate_effect_alone_fools_k_fold_but_not_held_out_plates():
    found = {"k-fold": [], "plates": []}
    for seed in range(12):
        random, plates = np.random.default_rng(seed), np.repeat(np.arange(10), 10)
        sample = Sample(random.normal(size=(100, 6)) + 2 * random.normal(size=(10, 6))[plates], plates % 2, plates)
        for validation, scores in found.items():
            scores.append(validate(SVM, sample, validation, CrossValidationSettings(repeats=1, permutations=1), random))
    assert np.mean([score.accuracy for score in found["k-fold"]]) > 0.9
    assert np.mean([score.chance for score in found["k-fold"]]) > 0.9
    assert np.mean([score.accuracy for score in found["plates"]]) == pytest.approx(0.5, abs=0.12)


def test_one_strain_per_plate_is_said_beside_the_result(simulated_study):
    study = simulated_study().add("one", [CALM] * 24, ["a"] * 24).add("two", [CALM] * 24, ["b"] * 24, gain=4)
    accuracy = classify(study.problems(), "strain", QUICK, seed=1).accuracy
    assert accuracy["confounded"].all()
    assert worded(accuracy, WORDING)["note"].str.contains("strain is confounded with plate:").all()
    assert accuracy.query("validation == 'plates'")["accuracy"].isna().tolist() == [True] * 5


@pytest.mark.parametrize(("strain", "name"), [(CALM, "calm"), (JUMPY, "jumpy")])
def test_a_new_plate_of_one_strain_is_not_normalised_into_two(simulated_study, strain, name):
    study = mixed(mixed(simulated_study(), "one"), "two").add("new", [strain] * 24, [""] * 24, gain=2.5)
    predicted = predict_unlabelled(study.problems()[0])
    assert set(predicted["recording"]) == {"new"}
    assert (predicted["predicted"] == name).mean() >= 0.9


def test_the_profile_method_uses_the_overall_level_only_when_the_shape_does_not_tell():
    sample, _ = gaussian(2, shift=3.0, size=200)
    assert PROFILE.fit(sample.features, sample.groups).model.discriminant.n_features_in_ == 5
    assert PROFILE.fit(sample.features[:, ::-1], sample.groups).model.discriminant.n_features_in_ == 6


def test_the_telling_feature_is_found_and_more_larvae_help():
    sample, random = gaussian(3, shift=2.0, size=200)
    assert separation(sample) == pytest.approx([0.5, 0, 0, 0, 0, 0], abs=0.08)
    assert importance(PROFILE, sample, 5, random) == pytest.approx([0.34, 0, 0, 0, 0, 0], abs=0.06)
    first, *_, last = learning_curve(PROFILE, sample, 5, random)
    assert last["accuracy"] > first["accuracy"] + 0.05


def test_a_larva_recorded_twice_counts_once_and_each_age_is_apart(simulated_study):
    study = simulated_study()
    for name, age in (("morning", 5), ("evening", 5), ("later", 6)):
        mixed(study, name, plate="the plate", age=age)
    assert [(problem.age, len(problem.sample("paper").groups)) for problem in study.problems()] == [(5, 24), (6, 24)]


def test_a_larva_with_two_strains_stops_the_run(simulated_study):
    study = mixed(simulated_study(), "one", plate="p").add("two", [CALM] * 24, ["calm"] * 24, plate="p")
    with pytest.raises(InputError, match="two levels of `strain`"):
        study.cohort()


def test_every_pair_and_all_together_are_tried_and_a_small_group_gets_no_number(simulated_study):
    labels = np.random.default_rng(0).permutation([*"a" * 15, *"b" * 15, *"c" * 15, *"d" * 3])
    found = simulated_study().add("one", [CALM] * 48, labels).problems()
    assert sorted("".join(sorted(p.groups)) for p in found if not p.obstacle) == ["ab", "abc", "ac", "bc"]
    refused = classify([problem for problem in found if problem.obstacle], "strain", QUICK, seed=1).accuracy
    assert len(refused) == 15
    assert refused["accuracy"].isna().all()
    assert worded(refused, WORDING)["note"].str.contains("usable larvae of d").all()


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_cores(simulated_study):
    study = mixed(mixed(simulated_study(), "one", age=5), "two", age=6)
    one, two = (classify(study.problems(), "strain", QUICK, 1, threads).accuracy for threads in (1, 2))
    assert one.equals(two)


def test_the_published_tables_are_whole():
    published = read_published(ROOT / "resources" / "gao2016-accuracies.tsv")
    assert published.groupby(["window", "age", "classifier"]).size().tolist() == [4] * (2 * 7 * 4)
    assert published["accuracy"].max() == pytest.approx(0.9061)
