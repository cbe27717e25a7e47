"""The results in sentences and in MLflow's numbers, from the headline rows that may be shown."""

import numpy as np
import pandas as pd

from equipoise.onset.labels import MODEL_LABELS, interval
from equipoise.onset.models import BASELINE, MODELS
from equipoise.report.formats import listing, plural

HELP, HURT, UNCLEAR = "help", "hurt", "unclear"


def verdicts(differences: pd.DataFrame) -> pd.DataFrame:
    """What indicators add to the physiologic model's AUROC, for each pair of sites."""
    rows = differences[
        (differences["model"] == "combined") & (differences["reference"] == "physiologic")
    ]
    verdict = np.select([rows["auroc_low"] > 0, rows["auroc_high"] < 0], [HELP, HURT], UNCLEAR)
    return rows.assign(indicators=verdict)


def transfer_finding(main: pd.DataFrame, treatment: str, horizon: int) -> list[str]:
    combined = main[main["model"] == "combined"]
    internal, external = (
        combined[combined["validity"] == kind] for kind in ("internal", "external")
    )
    if internal.empty:
        return []
    sentence = (
        f"Predicting {treatment} {plural(horizon, 'hour')} ahead from values and measurement "
        f"indicators, the out-of-fold AUROC was {_span(internal, 'at {test_site}')}."
    )
    if len(external):
        sentence += f" At another site it was {_span(external, '{train_site} to {test_site}')}."
    return [sentence]


def indicator_finding(main: pd.DataFrame, judged: pd.DataFrame) -> list[str]:
    external = judged[judged["validity"] == "external"]
    if external.empty:
        return []
    counts = external["indicators"].value_counts()
    sentence = (
        f"In {plural(len(external), 'transfer')} between sites, measurement indicators helped in "
        f"{counts.get(HELP, 0)}, hurt in {counts.get(HURT, 0)} and left it unclear in "
        f"{counts.get(UNCLEAR, 0)} (paired 95% intervals)."
    )
    means = mean_aurocs(main).reindex(list(MODELS)).dropna()
    changes = [
        f"from {row.internal:.2f} to {row.external:.2f} for the {MODEL_LABELS[name].lower()} model"
        for name, row in means.iterrows()
    ]
    return [f"{sentence} Away from home, the mean AUROC went {listing(changes)}."]


def clock_finding(headline: pd.DataFrame) -> list[str]:
    """`headline` has both kinds of controls."""
    published = headline[
        (headline["controls"] == "published") & (headline["validity"] == "internal")
    ]
    clock = published[(published["model"] == BASELINE) & (published["auroc_low"] > 0.5)]
    if clock.empty:
        return []
    return [
        "With the paper’s controls, the time since admission alone predicts the outcome, which "
        f"can flatter any model: its AUROC was {_span(clock, 'at {test_site}')}. Matched controls "
        "remove that."
    ]


def transfer_limits(
    main: pd.DataFrame, pairs: pd.DataFrame, cases_per_variable: float
) -> list[str]:
    limits, models = [], main[main["model"].isin(MODELS) & (main["validity"] == "internal")]
    if pairs["test_site"].nunique() == 1:
        limits.append(
            "There is no second site with enough cases, so only internal validity is known."
        )
    if len(hidden := pairs[pairs["validity"] == "overlapping"]):
        limits.append(
            f"{listing(hidden['train_site'])} may share patients under different ids, so results "
            "between them are shown but are not external."
        )
    if len(lost := pairs[~pairs["evaluated"]]):
        limits.append(
            f"Too few cases remain at {listing(lost['test_site'])} without the patients shared "
            f"with a training site: {plural(len(lost), 'pair')} of sites could not be tested."
        )
    if len(few := models[models["few_cases"]]):
        sizes = [
            f"{row.train_site} ({row.train_case_patients} patients)" for row in few.itertuples()
        ]
        limits.append(
            f"Unstable models, with fewer than {cases_per_variable:g} cases per variable: "
            f"{listing(sizes)}."
        )
    if len(empty := models[models["empty"]]):
        names = [
            f"{site} ({', '.join(MODEL_LABELS[name].lower() for name in rows['model'])})"
            for site, rows in empty.groupby("train_site")
        ]
        limits.append(f"No variable was selected, so the model scores 0.5: {listing(names)}.")
    return limits


def mean_aurocs(rows: pd.DataFrame, by: str = "model") -> pd.DataFrame:
    means = rows.groupby([by, "validity"])["auroc"].mean().unstack()
    return means.reindex(columns=["internal", "external"])


def _span(rows: pd.DataFrame, where: str) -> str:
    """The lowest and the highest AUROC, each with its interval and place."""
    ends = rows.sort_values("auroc").iloc[[0, -1][: len(rows)]]
    texts = [
        f"{interval(row, 'auroc', ci='95% CI ' * (place == 0))[:-1]}; {where.format(**row)})"
        for place, (_, row) in enumerate(ends.iterrows())
    ]
    return ("between " if len(rows) > 2 else "") + " and ".join(texts)
