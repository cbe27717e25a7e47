"""The saved models, with the methods, departures and TRIPOD items of this run."""

import pandas as pd

from equipoise.onset.export import portable_models
from equipoise.onset.labels import MODEL_LABELS
from equipoise.onset.models import Model
from equipoise.onset.sampling import Design
from equipoise.onset.settings import OnsetSettings
from equipoise.onset.terms import Features
from equipoise.parameters import flatten, load_parameters
from equipoise.report.formats import listing, plural
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

# Parameters to which the paper gives a value.
_STATED = (
    *("treatment", "horizons", "headline_horizon", "cohort.min_age", "cohort.min_hours"),
    *("cohort.max_hours", "cohort.washout", "cohort.untreated_deaths", "sampling.latest_share"),
    *("sampling.folds", "fitting.select", "interpretation.alpha"),
)


def models_section(
    models: list[Model],
    hourly_models: list[Model],
    design: Design,
    features: Features,
    settings: OnsetSettings,
    context: ReportContext,
) -> Section:
    files = portable_models(models, hourly_models, features, settings, context)
    listed = pd.DataFrame(
        [(name, m.trained_at, MODEL_LABELS[m.model], len(m.terms)) for name, m in files.items()],
        columns=["file", "site", "model", "variables"],
    )
    exhibit = Exhibit(
        name="models",
        title=f"The models for {design.headline} h before onset, as files",
        caption=(
            "Each file holds coefficients, calibration and cohort rules, and no patient data. "
            "Another hospital runs “equipoise validate FILE DATA_DIR” and sends back only "
            "aggregates. They are for research, not for decisions about patients."
        ),
        table=listed,
        counts={},
        view=lambda table: table.rename(columns=str.capitalize),
    )
    text = _paragraphs(design, features, settings)
    return Section(
        context,
        "Saved models",
        [exhibit],
        methods=[" ".join(text[key] for key in keys) for keys in _PARAGRAPHS],
        departures=_departures(settings),
        tripod=_tripod(text, design, context),
        files={name: model.model_dump_json(indent=1) + "\n" for name, model in files.items()},
    )


_PARAGRAPHS = (
    ("participants", "outcome", "sampling"),
    ("predictors", "missing", "fitting"),
    ("validation", "measures", "ward"),
)


def _paragraphs(design: Design, features: Features, settings: OnsetSettings) -> dict[str, str]:
    cohort, sampling, fitting = settings.cohort, settings.sampling, settings.fitting
    values, indicators = (
        int(features.columns(name).sum()) for name in ("physiologic", "indicators")
    )
    controls = {
        "matched": (
            f"For each case we drew {plural(sampling.controls_per_case, 'control')} from the "
            "stays at that site that were still untreated and under follow-up at the same time "
            "since admission."
        ),
        "published": (
            f"Each untreated stay ended at a random time between {cohort.washout:g} hours and "
            f"{sampling.latest_share:.0%} of its follow-up."
        ),
    }[settings.controls]
    rule = {"minimum": "least deviance", "one_standard_error": "the one-standard-error rule"}[
        fitting.rule
    ]
    selection = (
        f"a LASSO selected variables ({sampling.folds}-fold cross-validation by patient, {rule})"
        if fitting.select
        else "all variables were kept"
    )
    return {
        "participants": (
            f"We included stays of {cohort.min_hours:g} to {cohort.max_hours:g} hours by patients "
            f"aged {cohort.min_age:g} or more, without {settings.treatment} in the first "
            f"{cohort.washout:g} hours"
            + (f", with sites defined by {cohort.split_by}" if cohort.split_by else "")
            + ". Ward and ICU stays were kept apart, and sites with at least "
            f"{cohort.min_cases} cases were modelled."
        ),
        "outcome": (
            f"The outcome was the first record of {settings.treatment} before discharge, the end "
            "of records or a comfort-care order. Stays that ended in death without it were "
            "counted apart, and "
            + (
                "served as controls while at risk."
                if cohort.untreated_deaths == "control"
                else "excluded."
            )
        ),
        "sampling": (
            f"{controls} Predictions were made {listing(sorted(settings.horizons), 24)} hours "
            "before the onset or the control’s end, if that was at least "
            f"{sampling.min_history:g} h after admission."
        ),
        "predictors": (
            f"The {values + indicators} candidate variables were age and the latest of "
            f"{values // 2 - 1} vital signs and laboratory values, each with its square (about "
            f"{'the normal value' if settings.features.squares_about == 'normal' else 'zero'}), "
            f"and {indicators} indicators of measurement in the past hour, in the past 8 hours or "
            "ever. Only results available before the prediction time were used."
        ),
        "missing": "Values not yet measured were set to a fixed normal value.",
        "fitting": (
            "For each site, horizon and set of variables, with classes weighted by their inverse "
            f"frequency, {selection}, an unpenalised logistic regression was fitted (with Firth’s "
            "correction under separation), and isotonic regression calibrated it. The adjusted "
            "model is the combined model without its indicator terms, calibrated anew. Wald "
            "tests used patient-clustered sandwich errors."
        ),
        "validation": (
            f"Internal validity was measured on {sampling.folds} folds by patient, with selection "
            "(cross-validated over the remaining folds), refitting and calibration repeated "
            "without each fold. External validity applied each model unchanged at every other "
            "site, less any patients that the two share."
        ),
        "measures": (
            "We report AUROC and AUPRC of the raw score with patient-clustered 95% intervals, "
            "paired differences, PPV, the Brier score, calibration curves, slope and intercept, "
            "and the Hosmer-Lemeshow test. Out-of-fold AUROC compares rows within a fold, and "
            "its variance was raised by a factor of up to 2 for the training data that folds "
            "share."
        ),
        "ward": (
            f"The {design.headline}-hour models were also recalibrated at their own site to the "
            "hourly risk of onset, and scored at every whole hour at risk from hour "
            f"{design.first_hour}, for alert rates and net benefit."
        ),
    }


def _departures(settings: OnsetSettings) -> list[str]:
    used = dict(flatten(settings))
    papers = dict(flatten(load_parameters(env="published").onset_generalization))
    departures = [
        *["Controls are matched on time since admission; the paper ends them at a random time."]
        * (settings.controls == "matched"),
        *["Squares are taken about the normal value, so that one term can be U-shaped."]
        * (settings.features.squares_about == "normal"),
        "Internal validity is out of fold; the paper’s in-sample figure has its own column.",
        f"Follow-up stops at a comfort-care order, or {settings.cohort.silence:g} h after "
        "measurements end.",
        "Standard errors are clustered by patient, and separated fits use Firth’s correction.",
        "Isotonic steps are joined by straight lines, and the adjusted model has its own "
        "calibration.",
        "The paper’s supplement was not available: the lists of variables and normal values are "
        "ours.",
    ]
    changed = [
        f"{name} is {used[name]} (paper: {papers[name]})"
        for name in _STATED
        if used[name] != papers[name]
    ]
    return [*departures, *[f"Other settings: {'; '.join(changed)}."] * bool(changed)]


def _tripod(text: dict[str, str], design: Design, context: ReportContext) -> dict[str, str]:
    sites = design.stays["site"].unique()
    source = "Simulated records" if context.simulated else "Retrospective hospital records"
    return {
        "4a Source of data": f"{source} from {plural(len(sites), 'site')}: {listing(sites, 24)}.",
        "5b Eligibility": text["participants"],
        "6a Outcome": text["outcome"],
        "6b, 7b Blinding": "Outcome and predictors were derived from the records by fixed rules.",
        "7a Predictors": text["predictors"],
        "8 Sample size": f"All {len(design.stays):,} eligible stays; no size was planned.",
        "9 Missing data": text["missing"],
        "10a, 10b Model building": text["fitting"],
        "10c Validation": text["validation"],
        "10d Measures": text["measures"],
        "10e, 17 Model updating": "None: no model was refitted or recalibrated at a test site.",
        "12, 13c Differences between sites": "See table_one.csv and measurement_rates.csv.",
        "13a, 13b Participants": "See flow.csv, cohorts.csv and table_one.csv.",
        "14a Numbers analysed": "See samples.csv.",
        "15a, 15b Full model and its use": "See coefficients.csv and the files under models/.",
        "16 Performance": "See performance.csv and hourly_performance.csv.",
    }
