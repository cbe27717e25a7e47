"""A saved model, validated on another hospital's records."""

from collections import defaultdict
from pathlib import Path

import ibis
import pandas as pd

from equipoise.errors import InputError, TooFewDataError
from equipoise.onset.cohort import select_cohort
from equipoise.onset.evaluation import by_group, has_both_outcomes
from equipoise.onset.groups import patient_groups
from equipoise.onset.habits import measurement_rates
from equipoise.onset.hourly import score_hours, ward_measures
from equipoise.onset.measures import Predictions, Row
from equipoise.onset.portable import PortableModel
from equipoise.onset.sampling import hours_at_risk, sample_times
from equipoise.onset.sections.external import external_section
from equipoise.onset.table_one import count_cohorts
from equipoise.onset.terms import measured_concepts, term_values
from equipoise.onset.units import suspect_units
from equipoise.overview.context import note_the_sites
from equipoise.parameters import Parameters, check_parameters, merge
from equipoise.report.section import Section
from equipoise.sources.dictionary import concept
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites


def validate_folder(model: PortableModel, folder: Path, parameters: Parameters) -> Section:
    """Read the sites in a folder, in any format, and validate the model at each."""
    sites = find_sites(folder, parameters.data_engineering)
    if not sites:
        raise InputError(f"{folder} holds no site in a known format.")
    read = harmonise(sites, parameters.data_engineering, known=set())
    tables = validate_model(
        model, read.stays, read.measurements, read.treatments, read.site_notes, parameters
    )
    context, _ = note_the_sites(sites, parameters.min_count)
    return external_section(model, tables, suspect_units(read.concept_profile), context)


def validate_model(
    model: PortableModel,
    stays: pd.DataFrame,
    measurements: ibis.Table,
    treatments: ibis.Table,
    site_notes: pd.DataFrame,
    parameters: Parameters,
) -> dict[str, pd.DataFrame]:
    """Aggregate tables by name. The cohort follows the model's rules, and nothing is refitted."""
    _check_units(model)
    study, min_count = model.study, parameters.min_count
    settings = _under_rules_of(model, parameters).onset_generalization
    cohort, flow = select_cohort(stays, treatments, site_notes, study.treatment, settings.cohort)
    if not flow.loc[flow["step"] == 1, "remaining"].any():
        raise TooFewDataError(
            f"0 stays have a record of {study.treatment}. Has it another name here?"
        )
    design = sample_times(
        *(cohort, study.controls, [study.horizon], study.horizon),
        *(settings.cohort, settings.sampling, parameters.seed),
    )
    main, judged = design.rows[design.main_rows()], settings.evaluation
    groups = patient_groups(design.stays, judged.age_limits, min_count).set_axis(
        design.stays["stay"]
    )
    found: dict[str, list[Row]] = defaultdict(list)
    for site, rows in main.groupby("site"):
        own = design.stays[design.stays["site"] == site]
        person = pd.factorize(own["patient"])[0]
        place = pd.Index(own["stay"]).get_indexer(rows["stay"])
        score = model.line.score(
            term_values(model.terms, measurements, own, place, rows["hour"].to_numpy())
        )
        made = Predictions(
            score, model.sample_calibration(score), rows["case"].to_numpy(), person[place]
        )
        tables = {
            "performance": [made.summary(judged)],
            "calibration": made.calibration_curve(judged.calibration_groups, min_count),
            "subgroups": by_group(made, groups.loc[rows["stay"]]),
        }

        place, hour, y = hours_at_risk(own, study.horizon, design.first_hour)
        if has_both_outcomes(y, person[place]):
            scorers = [lambda x, _: model.line.score(x)]
            score = score_hours(scorers, model.terms, measurements, own, place, hour)[0]
            made = Predictions(score, model.hourly_calibration(score), y, person[place])
            ward = ward_measures(made, place, judged, min_count)
            tables |= {f"hourly_{name}": table for name, table in ward.items()}

        keys = {
            "train_site": model.trained_at,
            "test_site": site,
            "model": model.model,
            "horizon": study.horizon,
        }
        for name, table in tables.items():
            found[name] += [keys | row for row in table]
    return {
        "flow": flow,
        "cohorts": count_cohorts(cohort, flow["site"]),
        "measurement_rates": measurement_rates(design.stays, model.terms, measurements),
        **{name: pd.DataFrame(rows) for name, rows in found.items() if rows},
    }


def _under_rules_of(model: PortableModel, parameters: Parameters) -> Parameters:
    current, rules = parameters.onset_generalization, dict(model.study)
    overrides = {
        group: {name: rules[name] for name in dict(getattr(current, group)) if name in rules}
        for group in ("cohort", "sampling")
    }
    return check_parameters(merge(parameters.model_dump(), {"onset_generalization": overrides}))


def _check_units(model: PortableModel) -> None:
    measured = measured_concepts(model.terms)
    for term in model.terms:
        unit = concept(term.concept).unit
        if term.kind != "indicator" and term.concept in measured and term.unit != unit:
            raise InputError(
                f"The model expects {term.concept} in {term.unit!r}, but this version of "
                f"Equipoise holds it in {unit!r}."
            )
