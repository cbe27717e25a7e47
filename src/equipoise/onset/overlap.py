"""Sites that share patients under ids that cannot be linked."""

from collections.abc import Sequence

import pandas as pd

from equipoise.errors import InputError

_SAME_HOSPITAL = ("mimic-iii", "mimic-iv")


def populations(
    sources: pd.Series, sites: pd.DataFrame, overlapping: Sequence[Sequence[str]]
) -> pd.Series:
    """A name that sources share if they may hold the same people under unlinked ids."""
    names = {site: site for site in sites["site"]}
    if unknown := sorted({site for group in overlapping for site in group} - set(names)):
        raise InputError(
            "Parameter onset_generalization.cohort.overlapping_sites names no site: "
            f"{', '.join(unknown)}."
        )
    mimic = list(sites.loc[sites["format"].isin(_SAME_HOSPITAL), "site"])
    for group in (mimic, *overlapping):
        joined = {names[site] for site in group}
        names = {site: min(joined) if name in joined else name for site, name in names.items()}
    return sources.map(names)


def validity(cohort: pd.DataFrame, train_sites: Sequence[str], test_site: str) -> str:
    """`internal`, `external`, or `overlapping` where shared patients cannot be taken out."""
    if test_site in train_sites:
        return "internal"
    origins = cohort.drop_duplicates("site").set_index("site")
    train, test = origins.loc[list(train_sites)], origins.loc[test_site]
    hidden = (train["population"] == test["population"]) & (train["source"] != test["source"])
    return "overlapping" if hidden.any() else "external"
