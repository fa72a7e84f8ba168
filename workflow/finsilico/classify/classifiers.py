"""The four classifiers of Gao et al. 2016, and one that holds up better on a new plate.

Each takes standardised features and groups numbered from 0. Their pipeline standardises, by the training larvae alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


class MixturePerGroup(ClassifierMixin, BaseEstimator):
    """A mixture of two Gaussians with diagonal covariance for each group, fitted by expectation-maximisation."""

    def fit(self, features: np.ndarray, groups: np.ndarray) -> Self:
        # Bout counts tie, and a component would collapse onto them without the floor on its variance.
        options = {"covariance_type": "diag", "reg_covar": 0.01, "tol": 0.01, "init_params": "k-means++"}
        self.log_shares_ = np.log(np.bincount(groups) / len(groups))
        self.mixtures_ = [
            GaussianMixture(2, random_state=0, **options).fit(features[groups == group]) for group in np.unique(groups)
        ]
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        log_density = np.column_stack([mixture.score_samples(features) for mixture in self.mixtures_])
        return np.argmax(log_density + self.log_shares_, axis=1)


class ProfileDiscriminant(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis of the response profile, with Ledoit-Wolf shrinkage and equal priors.

    The last feature, the larva's overall level, is what differs most between plates. It is used only if the training
    larvae need it: if it lowers the leave-one-out error of a ridge regression by more than that error's standard error.
    """

    def fit(self, features: np.ndarray, groups: np.ndarray) -> Self:
        members = np.eye(groups.max() + 1)[groups]
        without, with_level = (_left_out_errors(columns, members) for columns in (features[:, :-1], features))
        needed = without.mean() - with_level.mean() > without.std() / np.sqrt(len(without))
        self.used_ = slice(None if needed else -1)
        chosen = features[:, self.used_]
        residuals = chosen - members @ (members.T @ chosen / members.sum(axis=0)[:, None])
        shrinkage = float(np.clip(ledoit_wolf_shrinkage(residuals, assume_centered=True), 0, 1))
        equal = np.full(members.shape[1], 1 / members.shape[1])
        self.discriminant_ = LinearDiscriminantAnalysis("lsqr", shrinkage=shrinkage, priors=equal).fit(chosen, groups)
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.discriminant_.predict(features[:, self.used_])

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        return self.discriminant_.predict_proba(features[:, self.used_])


def _left_out_errors(features: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each larva's squared error when left out, at the best penalty; scikit-learn has it in closed form."""
    errors = RidgeCV(alphas=(1.0, 10.0, 100.0), store_cv_results=True).fit(features, members).cv_results_.sum(axis=1)
    return errors[:, errors.mean(axis=0).argmin()]


@dataclass(frozen=True)
class Classifier:
    """A kind of model, and the set of features that it sees."""

    name: str
    feature_set: str
    build: Callable[[], BaseEstimator]

    def pipeline(self) -> Pipeline:
        """Make an unfitted model that first standardises its features."""
        return make_pipeline(StandardScaler(), self.build())


SVM = Classifier("svm", "paper", lambda: SVC(kernel="rbf", C=2.0, gamma=0.125))  # section S1.2
PROFILE = Classifier("profile", "profile", ProfileDiscriminant)
CLASSIFIERS = (
    Classifier("3nn", "paper", lambda: KNeighborsClassifier(3, algorithm="brute")),
    Classifier("naive-bayes", "paper", GaussianNB),
    SVM,
    Classifier("gmm", "paper", MixturePerGroup),
    PROFILE,
)
