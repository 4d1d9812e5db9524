"""What a user of NumPy and SciPy would run in place of Vesicle.

    python baselines.py JOB TABLE.csv K

Prints the answer and the seconds that the work took, which leave out imports and reading.
The table has a header, and a last column named `label` is ignored.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

Points = NDArray[np.float64]
EVALUATIONS = 52_000


def replay(points: Points, k: int) -> int:
    """Make MkNNG-P's own count updates on integer points, vectorised; count the edges."""
    n = len(points)
    distance = np.zeros((n, n), np.int64)
    for column in points.astype(np.int64).T:
        own = np.repeat(column[:, None], n, axis=1)
        other = own.T.copy()
        common = np.minimum(own, other)
        own -= common
        other -= common
        distance += own
        distance += other
    picked = np.eye(n, dtype=bool)
    wanted = np.full(n, k)
    while wanted.any():
        for i, j in zip(*np.nonzero((distance == 0) & ~picked), strict=True):
            if wanted[i]:
                wanted[i] -= 1
                picked[i, j] = True
        present = distance > 0
        least = distance.min(axis=1, where=present, initial=np.iinfo(np.int64).max)
        shrink = (least * (wanted > 0))[:, None]
        np.subtract(distance, shrink, out=distance, where=present)
    return int((picked & picked.T).sum() - n) // 2


def direct(points: Points, k: int) -> int:
    """Count the components of the mutual k-nearest-neighbour graph, on all cores."""
    n = len(points)
    found = np.asarray(cKDTree(points).query(points, k + 1, p=1, workers=-1)[1])
    entries = (np.ones(n * k, bool), found[:, 1:].ravel(), np.arange(n + 1) * k)
    graph = csr_matrix(entries, (n, n))
    return int(connected_components(graph.multiply(graph.T), directed=False)[0])


def measure(points: Points, k: int) -> float:
    """Score as many candidates as a default run of the tissue loop, and no more."""
    rng = np.random.default_rng(0)
    shape = (EVALUATIONS, k, points.shape[1])
    candidates = rng.uniform(points.min(axis=0), points.max(axis=0), shape)
    squares = (cdist(z, points, "sqeuclidean").min(axis=0) for z in candidates)
    return min(float(np.sqrt(nearest).sum()) for nearest in squares)


JOBS: dict[str, Callable[[Points, int], float]] = {
    "replay": replay,
    "direct": direct,
    "measure": measure,
}


def main() -> None:
    """Run the job that the command line names."""
    job, table, k = sys.argv[1:]
    with Path(table).open() as lines:
        header = next(lines).strip().split(",")
        columns = range(len(header) - (header[-1] == "label"))
        points = np.loadtxt(lines, delimiter=",", usecols=columns, ndmin=2)
    start = time.perf_counter()
    answer = JOBS[job](points, int(k))
    print(json.dumps({"answer": answer, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
