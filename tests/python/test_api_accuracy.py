"""AccuracyTally. scikit-learn and SciPy give the expected figures."""

import pickle

import ml_dtypes
import numpy as np
import pinnace
import pytest
from scipy.stats import binomtest
from sklearn import metrics

CLASSES = 7


@pytest.fixture(scope="module")
def samples():
    rng = np.random.default_rng(0)
    truths = rng.integers(CLASSES, size=400)
    return rng.normal(size=(400, CLASSES)) + np.eye(CLASSES)[truths], truths


def tally_of(scores, truths):
    tally = pinnace.AccuracyTally(CLASSES)
    tally.add_batch(scores, truths)
    return tally


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.9999])
def test_top_k_and_its_interval(samples, k, confidence):
    scores, truths = samples
    tally = tally_of(scores, truths)
    assert tally.accuracy(k) == metrics.top_k_accuracy_score(truths, scores, k=k)
    expected = binomtest(tally.hits(k), len(truths)).proportion_ci(confidence, method="wilson")
    assert tally.interval(k, confidence) == pytest.approx(tuple(expected), rel=1e-9)


@pytest.mark.parametrize("hits", [0, 3])
def test_the_interval_of_none_and_of_all(hits):
    tally = tally_of(np.eye(CLASSES)[[0] * 3], [0 if hits else 1] * 3)
    low, high = tally.interval()
    assert (low, high) == pytest.approx(tuple(binomtest(hits, 3).proportion_ci(method="wilson")))
    assert 0 <= low <= tally.accuracy() <= high <= 1


def test_classes_and_confusions(samples):
    scores, truths = samples
    tally = tally_of(scores, truths)
    matrix = metrics.confusion_matrix(truths, scores.argmax(1))
    assert tally.per_class() == list(
        zip(matrix.sum(1), matrix.diagonal(), matrix.sum(0), strict=True)
    )
    wrong = [(t, p, n) for (t, p), n in np.ndenumerate(matrix) if n and t != p]
    assert tally.confusions() == sorted(wrong, key=lambda confusion: -confusion[2])


@pytest.mark.parametrize("dtype", ["uint8", ">f2", ml_dtypes.bfloat16])
def test_ties_rank_as_in_a_stable_sort(samples, dtype):
    scores, truths = samples[0].round().clip(0), samples[1]
    ranks = (np.argsort(-scores, kind="stable") == truths[:, None]).argmax(1)
    tally = tally_of(np.asfortranarray(scores.astype(dtype)), truths)
    assert [tally.hits(k) for k in range(1, CLASSES + 1)] == np.bincount(ranks).cumsum().tolist()


def test_nan_and_several_truths():
    tally = pinnace.AccuracyTally(3)
    tally.add(np.array([[9, np.nan, 0]]), np.int64(0))
    tally.add(np.array([1, 2, 3]), {2, 1})
    assert (tally.samples, tally.nan_samples, tally.hits(3)) == (2, 1, 1)
    assert tally.per_class() == [(1, 0, 0), (1, 1, 0), (0, 0, 1)]


def test_pickled_parts_merge_into_the_whole(samples):
    scores, truths = samples
    merged, part = tally_of(scores[:150], truths[:150]), tally_of(scores[150:], truths[150:])
    part.skip(2)
    merged.merge(pickle.loads(pickle.dumps(part)))
    whole = tally_of(scores, truths)
    assert (merged.samples, merged.skipped) == (400, 2)
    assert (merged.per_class(3), merged.confusions()) == (whole.per_class(3), whole.confusions())


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda tally: tally.add(np.zeros(3), 0), r"2 classes, but got float64\[3\]"),
        (lambda tally: tally.add(np.zeros(2), -1), "truth: -1 is out of range"),
        (lambda tally: tally.add(np.zeros(2), 0.0), "expected an integer"),
        (lambda tally: tally.add(np.zeros(2), np.array([0, 1])), "expected an integer"),
        (lambda tally: tally.add(np.zeros(2), set()), "at least one true class"),
        (lambda tally: tally.add(np.zeros(2, complex), 0), "expected real numbers"),
        (lambda tally: tally.add_batch(np.zeros((2, 2)), np.eye(2, dtype=int)), "an integer"),
        (lambda tally: tally.add_batch(np.zeros((3, 2)), [0, 1]), "each of 2 truths"),
        (lambda tally: tally.add_batch(np.zeros((2, 2)), [0, 2]), "class 2 is not among the 2"),
    ],
)
def test_misuse_counts_nothing(misuse, cause):
    tally = pinnace.AccuracyTally(2)
    with pytest.raises(pinnace.InvalidArgumentError, match=cause):
        misuse(tally)
    assert tally.samples == 0
