import pandas as pd
import pytest

from equipoise.report.formats import interval, number, p_value, percent, ratio


@pytest.mark.parametrize("form", [number, percent, ratio, p_value])
@pytest.mark.parametrize("blank", [None, float("nan"), pd.NA])
def test_a_blank_gives_no_text(form, blank):
    assert form(blank) == ""


def test_a_share_reads_as_none_or_all_only_if_it_is():
    shares = [0, 0.0004, 0.004, 0.25, 0.996, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "0.4%", "25%", "99.6%", ">99.9%", "100%"]


def test_numbers_keep_counts_whole():
    assert list(map(number, [12345, 1234.56, 0.012345, -2.5])) == [
        "12,345",
        "1,235",
        "0.0123",
        "−2.5",
    ]


def test_an_interval_takes_its_own_ends_before_the_plain_ones():
    row = {"auroc": 0.7, "low": 0.6, "high": 0.8, "ppv": 0.2, "ppv_low": 0.1, "ppv_high": 0.3}
    assert interval(row, "auroc", ci=True) == "0.70 (95% CI 0.60 to 0.80)"
    assert interval(row, "ppv", percent) == "20% (10% to 30%)"
