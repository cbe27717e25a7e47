"""Who and which hours the study of decisions covers."""

import pandas as pd

from equipoise.report.legacy import Exhibit, flow_exhibit
from equipoise.report.section import ReportContext, Section
from equipoise.representation.cohort import describe_entry
from equipoise.representation.estimates import percent_column, share_of
from equipoise.representation.labels import label, treatment_label
from equipoise.representation.settings import ActionRule, CohortSettings, StateSettings
from equipoise.representation.states import state_concepts


def cohort_section(
    cohort: pd.DataFrame,
    flow: pd.DataFrame,
    settings: CohortSettings,
    treatment: str,
    context: ReportContext,
) -> Section:
    entry = f" with {describe_entry(settings.entry)}" if settings.entry else ""
    departures = {
        "Hours before the first qualifying result are not studied, since entry would otherwise "
        "use the future.": settings.from_entry,
        "Hours after a recorded comfort-care order are not studied.": settings.until_comfort_care,
    }
    return Section(
        context,
        "The cohort",
        exhibits=[flow_exhibit(flow), *([_characteristics(cohort)] if len(cohort) else [])],
        methods=[
            f"We studied stays of patients aged {settings.min_age:g} to {settings.max_age:g}"
            f"{entry}, in hospitals that record {treatment_label(treatment)} treatment, up to "
            f"{settings.max_hours} hours after admission. A random {settings.test_share:.0%} of "
            "the patients were held out of every fit."
        ],
        departures=[text for text, applies in departures.items() if applies],
        metrics={"representation/stays": len(cohort)},
    )


def hours_section(
    states: pd.DataFrame,
    hours: pd.DataFrame,
    flow: pd.DataFrame,
    cohort: CohortSettings,
    settings: StateSettings,
    rule: ActionRule,
    window: int,
    gap: float,
    context: ReportContext,
) -> Section:
    wanted = state_concepts(settings, cohort.entry)
    measured = ", ".join(label(name).name for name in wanted if name in states)
    action = {
        "change": f"The action was whether an untreated patient was started, or a treated one "
        f"stopped, within the next {window} h. A pause of less than {gap:g} h was not a stop; "
        "hours that soon after the treatment ran were not studied.",
        "given": f"The action was whether the treatment ran within the next {window} h.",
    }
    departures = [
        "The state closes before the action's window opens. In the paper both share an hour, so "
        "the state can show the treatment's effect."
    ]
    if rule == "change" or window != 1:
        departures.append(f"{action[rule]} The paper asks whether it was given in that hour.")
    return Section(
        context,
        "Hours and actions",
        exhibits=[_hour_flow(flow), _actions(hours, window)],
        methods=[
            "The state at each whole hour held only what was known before it: hourly means "
            f"carried forward ({measured}), whether each was measured in the last "
            f"{settings.look_back} h, the treatment's history, age, sex and time since admission. "
            "Values never measured took the training hours' median. Long-tailed values were "
            f"log-transformed, and all were standardised. {action[rule]} Hours whose action could "
            "not be observed in full were left out, whatever happened in them."
        ],
        departures=departures,
        metrics={"representation/hours": len(hours)},
    )


def _characteristics(cohort: pd.DataFrame) -> Exhibit:
    parts = {
        "All": cohort,
        "Training": cohort[~cohort["held_out"]],
        "Held out": cohort[cohort["held_out"]],
    }
    if cohort["site"].nunique() > 1:
        parts |= {f"Site {site}": stays for site, stays in cohort.groupby("site")}
    table = pd.DataFrame([{"group": name} | _describe(stays) for name, stays in parts.items()])
    headings = {
        "group": "",
        "patients": "Patients",
        "stays": "Stays",
        "age": "Age, median (quartiles)",
        "female_percent": "Female (%)",
        "died_percent": "Died in hospital (%)",
    }

    def view(shown: pd.DataFrame) -> pd.DataFrame:
        ages = shown[["age_median", "age_q1", "age_q3"]].dropna()
        age = pd.Series(
            [f"{m:.0f} ({a:.0f} to {b:.0f})" for m, a, b in ages.to_numpy()], ages.index
        )
        return shown.assign(age=age)[list(headings)].rename(columns=headings)

    return Exhibit(
        "characteristics",
        "Who is in the cohort",
        "Training and held-out patients should look alike, since they were split at random. "
        "Ages and percentages are over stays.",
        table,
        counts={
            "patients": list(table.columns.drop(["group", "patients"])),
            "rarer_sex_patients": ["female_percent"],
            "rarer_outcome_patients": ["died_percent"],
        },
        view=view,
    )


def _describe(stays: pd.DataFrame) -> dict[str, float]:
    sexed, followed = stays.dropna(subset="sex"), stays.dropna(subset="died")
    female = share_of(sexed["sex"] == "F", sexed["patient"])
    died = share_of(followed["died"], followed["patient"])
    ages = stays["age"].astype(float).quantile([0.5, 0.25, 0.75])
    return {
        "patients": stays["patient"].nunique(),
        "stays": len(stays),
        **dict(zip(("age_median", "age_q1", "age_q3"), ages, strict=True)),
        "female_percent": 100 * female["share"],
        "died_percent": 100 * died["share"],
        "rarer_sex_patients": female["rarer_patients"],
        "rarer_outcome_patients": died["rarer_patients"],
    }


def _hour_flow(flow: pd.DataFrame) -> Exhibit:
    def view(shown: pd.DataFrame) -> pd.DataFrame:
        totals = shown.groupby(["step", "reason"])[["excluded", "remaining"]].sum().reset_index()
        return totals.drop(columns="step").set_axis(["", "Hours left out", "Hours left"], axis=1)

    return Exhibit(
        "hour_flow",
        "Which hours are studied",
        "All sites together; the CSV file has each site.",
        flow.drop(columns="patients"),
        counts={},
        view=view,
    )


def _actions(hours: pd.DataFrame, window: int) -> Exhibit:
    table = pd.DataFrame(
        {"decision": decision} | share_of(own["changed"], own["patient"])
        for decision, own in hours.groupby("decision")
    )

    def view(shown: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Decision": shown["decision"].str.capitalize(),
                "Patients": shown["patients"],
                "Hours": shown["hours"],
                f"Taken within {window} h (95% CI)": percent_column(shown),
            }
        )

    revealing = ["marked_hours", "share", "low", "high"]
    return Exhibit(
        "actions",
        "How often the treatment is started and stopped",
        "Each hour poses one decision: a first start if the patient has not been treated in this "
        "stay, a restart if they were, and a stop if they are being treated.",
        table,
        counts={"patients": ["hours", *revealing], "rarer_patients": revealing},
        view=view,
    )
