import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from equipoise.stats.discrimination import Ranking
from equipoise.stats.estimate import proportion

RNG = np.random.default_rng(0)
Y = RNG.random(900) < 0.25
SCORE = np.round(Y + RNG.normal(size=900), 1)  # with ties
ROWS = np.arange(900)


def error(estimate):
    return np.linalg.norm(estimate.influence)


def test_areas_and_ppv_agree_with_scikit_learn():
    ranking = Ranking(SCORE, Y, ROWS)
    assert ranking.auroc().value == pytest.approx(roc_auc_score(Y, SCORE))
    assert ranking.auprc().value == pytest.approx(average_precision_score(Y, SCORE))
    precision, recall, _ = precision_recall_curve(Y, SCORE)
    assert Y[ranking.flagged(0.8)].mean() == pytest.approx(precision[recall >= 0.8][-1])


def test_the_auroc_variance_is_delongs():
    wins = (np.sign(SCORE[Y][:, None] - SCORE[~Y]) + 1) / 2
    variance = wins.mean(axis=1).var() / Y.sum() + wins.mean(axis=0).var() / (~Y).sum()
    assert error(Ranking(SCORE, Y, ROWS).auroc()) ** 2 == pytest.approx(variance)


def test_errors_and_paired_differences_agree_with_the_bootstrap():
    other, rng = SCORE + RNG.normal(size=900), np.random.default_rng(1)
    draws = [rng.integers(900, size=900) for _ in range(500)]
    for area in (Ranking.auroc, Ranking.auprc):
        first, second = (area(Ranking(score, Y, ROWS)) for score in (SCORE, other))
        values = np.array(
            [[area(Ranking(s[i], Y[i], ROWS)).value for s in (SCORE, other)] for i in draws]
        )
        assert error(first) == pytest.approx(values[:, 0].std(), rel=0.1)
        _, low, high = first.minus(second)
        assert (high - low) / 3.92 == pytest.approx(np.diff(values).std(), rel=0.1)


def test_repeating_a_patients_rows_adds_no_certainty():
    once, thrice = (Ranking(*(column.repeat(n) for column in (SCORE, Y, ROWS))) for n in (1, 3))
    assert thrice.auroc().interval() == pytest.approx(once.auroc().interval())
    assert thrice.auprc().interval() == pytest.approx(once.auprc().interval())


def test_strata_compare_only_their_own_rows():
    strata = ROWS % 3
    each = [roc_auc_score(Y[strata == k], SCORE[strata == k]) for k in range(3)]
    estimate = Ranking(SCORE + 5 * strata, Y, ROWS).auroc(strata)
    assert estimate.value == pytest.approx(np.average(each, weights=np.bincount(strata[Y])))
    assert error(estimate) == pytest.approx(error(Ranking(SCORE, Y, ROWS).auroc()), rel=0.05)


def test_a_perfect_score_on_few_cases_is_not_certain():
    y = np.arange(100) < 8
    assert Ranking(y * 1.0, y, np.arange(100)).auroc().interval()[0] < 0.7


def test_a_proportion_has_wilsons_interval():
    expected = proportion_confint(Y.sum(), 900, method="wilson")
    assert proportion(Y, ROWS).interval() == pytest.approx(expected, abs=2e-4)
