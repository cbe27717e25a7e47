"""One set of ethnic groups for all databases, so that a group is not merely a site's spelling."""

import pandas as pd

from equipoise.sources.names import vocabulary


def with_common_ethnicity(people: pd.DataFrame) -> pd.DataFrame:
    if "ethnicity" not in people:
        return people
    labels = people["ethnicity"].astype("str").str.strip().str.lower()
    groups = labels.where(labels.isna(), "Other")
    for group, beginnings in vocabulary("ethnicity").items():
        groups = groups.mask(labels.str.startswith(tuple(beginnings)), group)
    return people.assign(ethnicity=groups.mask(groups == "unrecorded"))
