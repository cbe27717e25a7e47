"""The evidence for the number of groups and for the clustering method."""

from functools import partial

import pandas as pd

from equipoise.regimens.figures.clustering import draw_k_means, draw_projection, draw_rule
from equipoise.regimens.levels import Levels
from equipoise.regimens.methods import MethodComparison
from equipoise.regimens.sections.wording import headed
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

_HEADINGS = {
    "method": "Method",
    "groups": "Groups",
    "noise_share": "Share called noise",
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "agreement": "Adjusted Rand index with Ward",
}


def clustering_section(
    curve: pd.DataFrame, comparison: MethodComparison, levels: Levels, context: ReportContext
) -> Section:
    scores = levels.scores.drop(columns=["uncertainty", "uncertain_patients"])
    sample = f"{comparison.admissions:,} admissions"
    if comparison.admissions < len(levels.members[levels.chosen]):
        sample = f"a random sample of {sample}"
    exhibits = [
        Exhibit(
            "recommendation",
            "How the level was recommended",
            "Described is the share of admissions that were treated as their group's label says, "
            "in a large and stable group. The score takes off a cost for each group, and its peak "
            "is the recommended level. Match is the share that keep their label from the elbow.",
            scores.assign(recommended=scores["level"] == levels.recommended),
            counts={},
            draw=draw_rule,
        ),
        Exhibit(
            "k_means",
            "Error and silhouette of k-means",
            "The elbow, where more groups stop lowering the error much, is the paper's data-driven "
            f"level. A higher silhouette means better separated groups; it is from {sample}.",
            curve,
            counts={},
            draw=draw_k_means,
        ),
        Exhibit(
            "methods",
            "Six clustering methods",
            f"All were scored on {sample}, with noise as one group. Higher silhouette and "
            "Calinski-Harabasz and lower Davies-Bouldin are better. Ward, k-means and the mixture "
            "have the chosen number of groups; the others find their own.",
            comparison.scores,
            counts={},
            view=partial(headed, headings=_HEADINGS),
        ),
        Exhibit(
            "projection",
            "The methods' groups on two principal components",
            "Each circle holds the admissions of one group in one cell of a grid, and its area is "
            "their number. Colours tell groups apart within a panel, and repeat beyond twelve; "
            "grey is noise. Circles of too few patients are left out.",
            comparison.cells[comparison.cells["patients"] >= context.min_count],
            counts={"patients": ["admissions", "pc1", "pc2"]},
            draw=partial(draw_projection, methods=list(comparison.scores["method"])),
        ),
    ]
    methods = (
        "Ward's method was compared with k-means, a Gaussian mixture, DBSCAN, OPTICS and affinity "
        f"propagation on {sample}, by silhouette and the Calinski-Harabasz and Davies-Bouldin "
        "indices. DBSCAN and OPTICS were tuned for the highest silhouette."
    )
    silhouette = comparison.scores["silhouette"].iloc[0]
    return Section(
        context,
        "Choice of level and method",
        exhibits,
        methods=[methods],
        metrics={"regimens/silhouette": silhouette},
    )
