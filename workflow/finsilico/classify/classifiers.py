"""The four classifiers of Gao et al. 2016, and one that holds up better on a new plate.

Each takes standardised features and groups numbered from 0. `fit` standardises, by the training larvae alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC


class MixturePerGroup:
    """A mixture of two Gaussians with diagonal covariance for each group, fitted by expectation-maximisation."""

    def fit(self, features: np.ndarray, groups: np.ndarray) -> Self:
        """Fit each group's mixture."""
        # Bout counts tie, and a component would collapse onto them without the floor on its variance.
        options = {"covariance_type": "diag", "reg_covar": 0.01, "tol": 0.01, "init_params": "k-means++"}
        self.log_shares = np.log(np.bincount(groups) / len(groups))
        self.mixtures = [
            GaussianMixture(2, random_state=0, **options).fit(features[groups == group]) for group in np.unique(groups)
        ]
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Predict each larva's likeliest group."""
        log_density = np.column_stack([mixture.score_samples(features) for mixture in self.mixtures])
        return np.argmax(log_density + self.log_shares, axis=1)


class ProfileDiscriminant:
    """Linear discriminant analysis of the response profile, with Ledoit-Wolf shrinkage and equal priors.

    The last feature, the larva's overall level, is what differs most between plates. It is used only if the training
    larvae need it: if it lowers the leave-one-out error of a ridge regression by more than that error's standard error.
    """

    def fit(self, features: np.ndarray, groups: np.ndarray) -> Self:
        """Choose whether to use the overall level, and fit the discriminant."""
        members = np.eye(groups.max() + 1)[groups]
        without, with_level = (_left_out_errors(columns, members) for columns in (features[:, :-1], features))
        needed = without.mean() - with_level.mean() > without.std() / np.sqrt(len(without))
        self.used = slice(None if needed else -1)
        chosen = features[:, self.used]
        residuals = chosen - members @ (members.T @ chosen / members.sum(axis=0)[:, None])
        shrinkage = float(np.clip(ledoit_wolf_shrinkage(residuals, assume_centered=True), 0, 1))
        equal = np.full(members.shape[1], 1 / members.shape[1])
        self.discriminant = LinearDiscriminantAnalysis("lsqr", shrinkage=shrinkage, priors=equal).fit(chosen, groups)
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Predict each larva's likeliest group."""
        return self.discriminant.predict(features[:, self.used])

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        """Return each larva's probability of each group."""
        return self.discriminant.predict_proba(features[:, self.used])


def _left_out_errors(features: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return each larva's squared error when left out, at the best penalty; scikit-learn has it in closed form."""
    errors = RidgeCV(alphas=(1.0, 10.0, 100.0), store_cv_results=True).fit(features, members).cv_results_.sum(axis=1)
    return errors[:, errors.mean(axis=0).argmin()]


@dataclass(frozen=True)
class FittedClassifier:
    """A fitted `model`, with the `mean` and `sd` of its training larvae.

    A scikit-learn pipeline gives the same predictions, but its checks take as long as the thousands of small fits.
    """

    mean: np.ndarray
    sd: np.ndarray
    model: Any

    def standardised(self, features: np.ndarray) -> np.ndarray:
        """Express features in standard deviations from the training larvae's mean."""
        return (features - self.mean) / self.sd

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Predict each larva's group from its raw features."""
        return self.model.predict(self.standardised(features))


@dataclass(frozen=True)
class Classifier:
    """A kind of model, and the set of features that it sees."""

    name: str
    feature_set: str
    build: Callable[[], Any]

    def fit(self, features: np.ndarray, groups: np.ndarray) -> FittedClassifier:
        """Standardise the features and fit a new model to them."""
        mean, sd = features.mean(axis=0), np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), 1.0)
        return FittedClassifier(mean, sd, self.build().fit((features - mean) / sd, groups))


SVM = Classifier("svm", "paper", lambda: SVC(kernel="rbf", C=2.0, gamma=0.125))  # section S1.2
PROFILE = Classifier("profile", "profile", ProfileDiscriminant)
CLASSIFIERS = (
    Classifier("3nn", "paper", lambda: KNeighborsClassifier(3, algorithm="brute")),
    Classifier("naive-bayes", "paper", GaussianNB),
    SVM,
    Classifier("gmm", "paper", MixturePerGroup),
    PROFILE,
)
