"""The clustering methods as scikit-learn estimators.

A parameter that is None takes the method's default. For the same data, parameters and seed, the
labels are those of `vesicle cluster`: from 0 in order of first appearance, and -1 for an outlier.
"""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from vesicle import _native
from vesicle._errors import warn
from vesicle._values import optional, whole

__all__ = ["MkNNG", "Predators", "TissueLoop", "Valley"]

Seed = int | np.random.RandomState | np.random.Generator | None


def _seed(state: Seed) -> int:
    if isinstance(state, Integral):
        return whole("random_state", state)
    if isinstance(state, np.random.Generator):
        return int(state.integers(2**53))
    return int(check_random_state(state).randint(2**53, dtype=np.int64))


def _threads(jobs: int | None) -> int | None:
    if jobs is None:
        return None
    return int(effective_n_jobs(whole("n_jobs", jobs, -1024, 1024)))


def _spell(value: object) -> str:
    """As `--set` takes it."""
    if np.ndim(np.asarray(value)) == 2:
        return ";".join(",".join(map(str, row)) for row in np.asarray(value, float))
    return str(value)


class _Method(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    _name: ClassVar[str]
    _least_samples: ClassVar[int] = 1
    labels_: NDArray[np.int64]

    def _points(self, X: ArrayLike, **checks: Any) -> NDArray[np.float64]:
        return np.asarray(validate_data(self, X, dtype=np.float64, order="C", **checks))

    def _keep(self, found: dict[str, Any]) -> None:
        self.labels_ = found["labels"]

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Clusters the rows of X, and sets `labels_`. y is ignored."""
        given = self.get_params()
        if "n_clusters" in given:
            k: int | None = whole("n_clusters", given.pop("n_clusters"), 1, 2**32)
        else:
            k = optional("n_neighbors", given.pop("n_neighbors"), 1, 2**32)
        published = given.pop("as_published", False)
        if not isinstance(published, bool | np.bool_):
            raise TypeError(f"as_published must be True or False, not {published!r}")
        name = self._name + (" as published" if published else "")
        seed, threads = (
            _seed(given.pop("random_state", 0)),
            _threads(given.pop("n_jobs")),
        )
        parameters = [
            ("lambda" if key == "lam" else key, _spell(value))
            for key, value in given.items()
            if value is not None
        ]
        points = self._points(X, ensure_min_samples=self._least_samples)
        found = _native.cluster(name, points, k, seed, parameters, threads)
        self._keep(found)
        for text in found["warnings"]:
            warn(text)
        return self


class _Centred(_Method):
    cluster_centers_: NDArray[np.float64]

    def _keep(self, found: dict[str, Any]) -> None:
        super()._keep(found)
        none: Any = np.empty((0, self.n_features_in_)), []
        self.cluster_centers_, self._sides = found.get("territories", none)

    def _assign(self, X: ArrayLike) -> tuple[NDArray[np.int64], float]:
        check_is_fitted(self, "cluster_centers_")
        points = self._points(X, reset=False)
        if len(self.cluster_centers_) == 0:
            return np.full(len(points), -1, np.int64), np.inf
        centres = np.ascontiguousarray(self.cluster_centers_, np.float64)
        return _native.assign((centres, self._sides), points)

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """The cluster that would take each row of X."""
        return self._assign(X)[0]

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the sum of the rows' distances to their centres; for `Valley`, in its unit cube."""
        return -self._assign(X)[1]


class MkNNG(_Method):
    """Joins rows that are among each other's nearest by Manhattan distance.

    It finds groups of any shape, their number, and outliers.

    Parameters
    ----------
    n_neighbors : int, optional
        k. By default it is chosen from the data.
    min_size : int, optional
        The rows of a smaller component are outliers.
    n_jobs : int, optional
        The number of threads; by default one a core.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_neighbors_ : int
        The k that was given or chosen.
    """

    _name = "mknng"
    _least_samples = 2

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        min_size: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.min_size = min_size
        self.n_jobs = n_jobs

    def _keep(self, found: dict[str, Any]) -> None:
        super()._keep(found)
        self.n_neighbors_: int = found["k"]


class TissueLoop(_Centred):
    """A ring of cells evolves centres that minimise the sum of the rows' distances to them.

    Parameters
    ----------
    n_clusters : int
    random_state : int, RandomState or Generator, optional
        An int is the command line's `--seed`.
    as_published : bool
        Starts from the paper's settings: one ring of 300 steps, without `polish` or `centre`.
    rings, q, m, r, T : int, optional
        The rings, the cells of each, a cell's objects, its migrants, and the steps.
    pc, pm : float, optional
        The chances of crossover and of mutation.
    polish, centre : bool, optional
        Whether offspring take a Weiszfeld step, and whether the data are centred first.
    n_jobs : int, optional
        The number of threads; by default one a core.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        Without any centre that took no row.
    measure_ : float
        M, the sum of the distances.
    """

    _name = "tissue"

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        random_state: Seed = None,
        as_published: bool = False,
        rings: int | None = None,
        q: int | None = None,
        m: int | None = None,
        r: int | None = None,
        T: int | None = None,
        pc: float | None = None,
        pm: float | None = None,
        polish: bool | None = None,
        centre: bool | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.random_state = n_clusters, random_state
        self.as_published, self.polish, self.centre = as_published, polish, centre
        self.rings, self.q, self.m, self.r, self.T = rings, q, m, r, T
        self.pc, self.pm, self.n_jobs = pc, pm, n_jobs

    def _keep(self, found: dict[str, Any]) -> None:
        super()._keep(found)
        self.measure_: float = found["measure"]


class Valley(_Centred):
    """Lets competing valleys settle on compact groups.

    Parameters
    ----------
    n_clusters : int
    random_state : int, RandomState or Generator, optional
        An int is the command line's `--seed`.
    rho, lam, gamma : float, optional
        The weight of competition, the first vigilance (`lambda`), and the total depth sought.
    valleys : int, optional
    starts : {"means", "farthest", "points", "uniform"} or array, optional
    vigilance : {"gradient", "printed"}, optional
    time, solver, rtol, atol : optional
        How far and how the equations are integrated.
    n_jobs : int, optional
        The number of threads; by default one a core.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_winners, n_features)
        The valleys that won and took a row, which may be fewer than `n_clusters`.
    """

    _name = "valley"

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        random_state: Seed = None,
        rho: float | None = None,
        lam: float | None = None,
        gamma: float | None = None,
        valleys: int | None = None,
        starts: str | ArrayLike | None = None,
        vigilance: str | None = None,
        time: float | None = None,
        solver: str | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.random_state = n_clusters, random_state
        self.rho, self.lam, self.gamma = rho, lam, gamma
        self.valleys, self.starts, self.vigilance = valleys, starts, vigilance
        self.time, self.solver, self.rtol, self.atol = time, solver, rtol, atol
        self.n_jobs = n_jobs


class Predators(_Method):
    """Lets predators mark their territories, which a vote among neighbours then corrects.

    Parameters
    ----------
    n_clusters : int
    random_state : int, RandomState or Generator, optional
        An int is the command line's `--seed`.
    starts, t_search, m0, s, b, fade, cap, prey : optional
        How the predators start, jump and mark.
    t_correct, alpha, corrections, vote : optional
        How the marks are corrected.
    n_jobs : int, optional
        The number of threads; by default one a core.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    """

    _name = "predators"

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        random_state: Seed = None,
        starts: str | None = None,
        t_search: float | None = None,
        m0: float | None = None,
        s: float | None = None,
        b: float | None = None,
        fade: float | None = None,
        cap: float | None = None,
        prey: str | None = None,
        t_correct: float | None = None,
        alpha: float | None = None,
        corrections: int | None = None,
        vote: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.random_state = n_clusters, random_state
        self.t_search, self.m0, self.s, self.b = t_search, m0, s, b
        self.fade, self.cap, self.prey = fade, cap, prey
        self.starts, self.t_correct, self.alpha = starts, t_correct, alpha
        self.corrections, self.vote, self.n_jobs = corrections, vote, n_jobs
