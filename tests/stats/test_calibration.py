import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import chisquare
from sklearn.isotonic import IsotonicRegression

from equipoise.disclosure.rule import SmallCounts
from equipoise.stats.calibration import calibration_line, fit_isotonic, hosmer_lemeshow

RNG = np.random.default_rng(0)
SCORE = RNG.normal(size=4000)
Y = RNG.random(4000) < expit(SCORE - 1)
ROWS = np.arange(4000)


def test_isotonic_steps_are_scikit_learns():
    score, weights = SCORE.round().clip(-2, 2) + ROWS % 3 / 10, 1.0 + ROWS % 2
    ours, peer = (
        fit_isotonic(score, Y, ROWS, SmallCounts(5), weights),
        IsotonicRegression().fit(score, Y, weights),
    )
    np.testing.assert_allclose(ours.risks, np.unique(peer.y_thresholds_))


def test_no_knot_is_one_patients_score_and_no_risk_is_certain():
    score, patients = np.sort(SCORE[:200]), np.arange(200) // 4
    calibration = fit_isotonic(score, np.arange(200) >= 196, patients, SmallCounts(5))
    assert calibration.scores[-1] <= score[-17:].mean()
    assert 0 < calibration.risks[0] < calibration.risks[-1] < 1


def test_small_groups_join_their_neighbours():
    groups, patients = np.array([0, 0, 1, 2, 2, 3]), np.array([7, 7, 8, 1, 2, 3])
    assert SmallCounts(2).steps(groups, patients).tolist() == [0, 0, 0, 1, 1, 1]


def test_slope_and_intercept_agree_with_statsmodels():
    risk = expit(2 * SCORE)
    line = calibration_line(risk, Y, ROWS)
    slope = sm.Logit(Y, sm.add_constant(logit(risk))).fit(disp=0).params[1]
    intercept = sm.Logit(Y, np.ones(4000), offset=logit(risk)).fit(disp=0).params[0]
    assert (line["calibration_slope"], line["calibration_intercept"]) == pytest.approx(
        (slope, intercept), abs=1e-4
    )
    assert line["calibration_slope_low"] < 0.5 < line["calibration_slope_high"]


def test_hosmer_lemeshow_is_pearsons_test_on_deciles():
    risk, deciles = expit(SCORE - 1), np.argsort(SCORE).reshape(10, -1)
    cells = [np.append(v[deciles].sum(axis=1), (1 - v)[deciles].sum(axis=1)) for v in (Y * 1, risk)]
    assert hosmer_lemeshow(risk, Y, 10) == pytest.approx(tuple(chisquare(*cells, ddof=9)))
