"""How good the clusters are, as the Markdown tables of docs/clustering.md.

    python quality.py papers FOLDER    the papers' figures beside ours and k-means'
    python quality.py choice FOLDER    the automatic k beside HDBSCAN

For `papers`, FOLDER holds tables such as iris.csv, with a header and a last column
named `label`; a missing one is named and skipped. For `choice`, it is a checkout of
gagolews/clustering-data-v1. Both need scikit-learn.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn import cluster, metrics  # type: ignore[import-not-found, import-untyped, unused-ignore]

Points = NDArray[np.float64]
Labels = NDArray[np.int64]

# The paper's ARI and NMI, and the values of k to show; None is the automatic one.
MKNNG = {
    "jain": (0.9607, 0.9408, (7, 15, None)),
    "compound": (0.8990, 0.8623, (7, 15, None)),
}
# k, and the least M known, from 1,000 searches that each ended with Weiszfeld's method.
TISSUE = {
    "iris": (3, 96.6555),
    "wine": (3, 16292.1846),
    "glass": (6, 210.0010),
    "cancer": (2, 2964.3870),
    "cmc": (3, 5532.1847),
    "thyroid": (3, 1866.4662),
    "liver": (2, 9851.7214),
    "lung": (3, 125.5536),
    "vowel_deterding": (11, 1339.2906),
    "ad_5_2": (5, 326.4385),
    "data_9_2": (9, 590.6068),
    "square_4": (4, 2451.9566),
}
ROW = "0.2,0;0.4,0;0.6,0;0.8,0"
CORNER = "0.8,0;0.8,0.1;0.9,0;0.9,0.1;1,0;1,0.1"
# The sample, k, the starting λ, the starts, and the paper's final λ.
VALLEY = [
    ("valley_20_10", 2, 20, ROW, "15.7, 29.3"),
    ("valley_5_10_15_20", 4, 20, ROW, "29.7, 17.5, 11.9, 10.1"),
    ("valley_5_10_15_20", 4, 40, ROW, "84.4, 43.8, 30.0, 24.2"),
    ("valley_5_10_15_20", 4, 25, CORNER, "41.1, 23.4, 15.9, 13.3"),
]
# Sets for the valleys' defaults, of which the first eleven served to choose the rules.
VALLEY_SETS = (
    "s1 s3 r15 data_9_2 iris wine cancer thyroid yeast libras anuran a1 a3 d31 "
    "unbalance hepta tetra lsun engytime ecoli ionosphere sonar statlog"
)
# k, and the paper's Rand index for its own method and for k-means.
PREDATORS = {
    "wine": (3, 0.646, 0.659),
    "glass": (7, 0.609, 0.506),
    "yeast": (10, 0.621, 0.627),
    "libras": (15, 0.857, 0.807),
    "s1": (15, 0.872, 0.935),
    "s2": (15, 0.869, 0.924),
    "s3": (15, 0.841, 0.896),
    "s4": (15, 0.876, 0.875),
    "anuran": (10, 0.683, 0.472),
}
BATTERIES = ("fcps", "graves", "other", "sipu", "uci", "wut")
MOST_POINTS = 10_000
# Results on these were known before the sets were split.
SEEN = ("compound", "jain", "r15", "spiral")


@dataclass
class Sample:
    """A labelled table, and how to cluster it."""

    path: Path
    points: Points
    truth: Labels
    binary: str
    seeds: range

    def run(self, *flags: object) -> Any:
        """Give the JSON of `vesicle cluster`."""
        command = [self.binary, "cluster", str(self.path), "--json", *map(str, flags)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return json.loads(done.stdout)

    def runs(self, method: str, k: int, *flags: str) -> list[Any]:
        """Run a method once for each seed."""
        flags = ("--method", method, "-k", str(k), *flags)
        return [self.run("--seed", seed, *flags) for seed in self.seeds]

    def k_means(self, k: int) -> list[Any]:
        """Fit k-means from one random start for each seed."""
        models = (
            cluster.KMeans(k, init="random", n_init=1, random_state=seed)
            for seed in self.seeds
        )
        return [model.fit(self.points) for model in models]

    def k_means_score(self, k: int, score: Any) -> float:
        """Give the mean score of k-means."""
        return mean(float(score(self.truth, fit.labels_)) for fit in self.k_means(k))


def row(*cells: object) -> None:
    """Print a row of a table."""
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def heading(*cells: str) -> None:
    """Start a table."""
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def papers(folder: Path, binary: str, seeds: range) -> None:
    """Print one table for each paper."""
    missing: set[str] = set()

    def samples(*names: str) -> Iterator[tuple[str, Sample]]:
        for name in names:
            path = folder / f"{name}.csv"
            if not path.is_file():
                missing.add(path.name)
                continue
            cells = np.loadtxt(path, str, delimiter=",", skiprows=1)
            truth = np.unique(cells[:, -1], return_inverse=True)[1]
            yield name, Sample(path, cells[:, :-1].astype(float), truth, binary, seeds)

    ari, nmi = metrics.adjusted_rand_score, metrics.normalized_mutual_info_score
    heading("Data", "Clustered by", "Clusters", "ARI", "NMI")
    for name, sample in samples(*MKNNG):
        paper_ari, paper_nmi, ks = MKNNG[name]
        row(name, "the paper", "", f"{paper_ari:.4f}", f"{paper_nmi:.4f}")
        for k in ks:
            found = sample.run(*(("-k", k) if k else ()))
            scores = (f"{found[score]:.4f}" for score in ("ari", "nmi"))
            how = f"`-k {k}`" if k else f"automatic k = {found['k']}"
            row("", how, found["clusters"], *scores)
        k = len(set(sample.truth))
        row(
            "", "k-means", k, *(f"{sample.k_means_score(k, s):.4f}" for s in (ari, nmi))
        )

    heading("Data (k)", "Best known M", "Default", "`--as-published`", "k-means")
    for name, sample in samples(*TISSUE):
        k, best = TISSUE[name]
        ours = (sample.runs("tissue", k, *flag) for flag in ((), ("--as-published",)))
        measures = [[found["measure"] for found in runs] for runs in ours]
        apart = (
            cdist(sample.points, fit.cluster_centers_) for fit in sample.k_means(k)
        )
        measures.append([distances.min(axis=1).sum() for distances in apart])
        excess = (max(0.0, median(each) / best - 1) for each in measures)
        row(f"{name} ({k})", f"{best:.2f}", *(f"+{share:.2%}" for share in excess))

    heading("Group sizes", "Start", "Paper's λ", "Our λ", "Our ARI", "k-means' ARI")
    for name, k, vigilance, starts, paper in VALLEY:
        for _, sample in samples(name):
            settings = ("--set", f"lambda={vigilance}", "--set", f"starts={starts}")
            found = sample.run("--method", "valley", "-k", k, *settings)
            winners = sorted((v["cluster"], v["lambda"]) for v in found["valleys"])
            final = ", ".join(f"{value:.1f}" for label, value in winners if label >= 0)
            sizes = ", ".join(map(str, np.bincount(sample.truth)))
            start = f"{len(winners)} valleys, λ = {vigilance}"
            row(sizes, start, paper, final, found["ari"], sample.k_means_score(k, ari))

    heading("Data (k)", "Default", "`time=10`", "Its starts", "k-means")
    for name, sample in samples(*VALLEY_SETS.split()):
        k = len(np.unique(sample.truth))
        timings = ((), ("--set", "time=10"), ("--set", "time=1e-9"))
        ours = (sample.runs("valley", k, *flags) for flags in timings)
        means = [mean(run["ari"] for run in runs) for runs in ours]
        row(f"{name} ({k})", *means, sample.k_means_score(k, ari))

    ours_headings = ("Our Rand", "Our ARI", "Filled")
    theirs = ("Paper's k-means' Rand", "k-means' Rand", "k-means' ARI")
    heading("Data (k)", "Paper's Rand", *ours_headings, *theirs)
    for name, sample in samples(*PREDATORS):
        k, paper_rand, paper_k_means = PREDATORS[name]
        runs = sample.runs("predators", k)
        means = [mean(run[key] for run in runs) for key in ("rand", "ari", "filled")]
        k_means = (
            sample.k_means_score(k, score) for score in (metrics.rand_score, ari)
        )
        filled = f"{means[2]:.0%}"
        row(f"{name} ({k})", paper_rand, *means[:2], filled, paper_k_means, *k_means)
    if missing:
        print(f"\nnot in {folder}: {', '.join(sorted(missing))}")


def compare(sample: Sample) -> tuple[float, ...]:
    """Score the automatic k and HDBSCAN in both ways, and then the best k."""
    ours = np.array(sample.run()["labels"])
    theirs = cluster.HDBSCAN(copy=True).fit_predict(sample.points)
    alone = [np.where(x < 0, -1 - np.arange(len(x)), x) for x in (ours, theirs)]
    scores = (
        metrics.adjusted_rand_score(sample.truth, x) for x in (ours, theirs, *alone)
    )
    return *scores, max(each["ari"] for each in sample.run("--sweep")["sweep"])


def choice(folder: Path, binary: str, seeds: range) -> None:
    """Split the sets by their order alone, and print the mean ARI of each half."""
    halves: dict[str, list[tuple[float, ...]]] = {"Tuning": [], "Held out": []}
    files = (path for name in BATTERIES for path in (folder / name).glob("*.data.gz"))
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "set.csv")
        for path in sorted(files, key=str):
            name = path.name.removesuffix(".data.gz")
            truth = np.loadtxt(path.with_name(f"{name}.labels0.gz"), np.int64)
            if len(truth) > MOST_POINTS:
                continue
            points = np.loadtxt(path, ndmin=2)
            header = "".join(f"x{axis}," for axis in range(points.shape[1])) + "label"
            np.savetxt(
                table, np.c_[points, truth], "%s", ",", header=header, comments=""
            )
            is_tuning = sum(map(len, halves.values())) % 2 == 0 or name in SEEN
            scores = compare(Sample(table, points, truth, binary, seeds))
            halves["Tuning" if is_tuning else "Held out"].append(scores)
    if not all(halves.values()):
        raise SystemExit(f"{folder} has too few sets such as fcps/atom.data.gz")
    alone = ("Automatic k, outliers apart", "HDBSCAN, outliers apart")
    heading("Sets", "Automatic k", "HDBSCAN", *alone, "Best k", "Won", "Lost")
    for half, results in halves.items():
        leads = [ours - theirs for ours, theirs, *_ in results]
        tally = (sum(sign * lead > 0.01 for lead in leads) for sign in (1, -1))
        row(f"{half} ({len(results)})", *np.mean(results, axis=0), *tally)


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=("papers", "choice"))
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--binary", default="vesicle", help="default: the installed one"
    )
    parser.add_argument("--seeds", type=int, default=10, help="default: 10")
    args = parser.parse_args()
    job = papers if args.job == "papers" else choice
    job(args.folder, args.binary, range(args.seeds))


if __name__ == "__main__":
    main()
