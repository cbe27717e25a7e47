"""The headline models as files to hand to another hospital."""

import re

import numpy as np

from equipoise import __version__
from equipoise.onset.models import MODELS, Model
from equipoise.onset.portable import Knots, PortableModel, Study, WeightedTerm
from equipoise.onset.settings import OnsetSettings
from equipoise.onset.terms import Features
from equipoise.report.section import ReportContext
from equipoise.stats.calibration import Calibration


def portable_models(
    models: list[Model],
    hourly_models: list[Model],
    features: Features,
    settings: OnsetSettings,
    context: ReportContext,
) -> dict[str, PortableModel]:
    """By file name. A model of fewer cases than may be shown is not shared."""
    rules = dict(settings) | dict(settings.cohort) | dict(settings.sampling)
    by_key = {(m.sites, m.name, m.controls, m.horizon): m for m in models}
    files: dict[str, PortableModel] = {}
    for hourly in hourly_models:
        model = by_key[hourly.sites, hourly.name, hourly.controls, hourly.horizon]
        if model.name not in MODELS or model.case_patients < context.min_count:
            continue
        site = re.sub(r"[^a-z0-9]+", "_", model.sites[0].lower()).strip("_")[:60] or "site"
        while (name := f"models/{site}_{model.name}_{model.horizon}h.json") in files:
            site += "_"
        study = rules | {"horizon": model.horizon}
        files[name] = PortableModel(
            format_version=1,
            written_by=f"Equipoise {__version__}",
            model=model.name,
            trained_at=model.sites[0],
            simulated=context.simulated,
            case_patients=model.case_patients,
            study=Study(**{field: study[field] for field in Study.model_fields}),
            intercept=model.line.intercept,
            terms=[
                WeightedTerm(**dict(features.terms[column]), coefficient=model.line.slopes[column])
                for column in np.flatnonzero(model.line.slopes)
            ],
            sample_calibration=_knots(model.calibration),
            hourly_calibration=_knots(hourly.calibration),
        )
    return files


def _knots(calibration: Calibration) -> Knots:
    """Rounded, so that a risk cannot be read back as a fraction of small counts."""
    risks = [min(float(f"{risk:.3g}"), 0.999) for risk in calibration.risks]
    return Knots(scores=calibration.scores.round(3).tolist(), risks=risks)
