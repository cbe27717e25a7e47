"""Made-up canonical rows, and the pipeline's own nodes run in memory."""

import ibis
import numpy as np
import pandas as pd
from benchmarks.in_memory import run_nodes

from equipoise.onset.cohort import select_cohort
from equipoise.onset.sampling import sample_times
from equipoise.parameters import load_parameters
from equipoise.pipelines.onset_generalization import create_pipeline
from equipoise.sources.people import overlapping_sites


def settings(**overrides):
    return load_parameters({"onset_generalization": overrides}).onset_generalization


def stays_table(count, **columns):
    """Stays of 48 hours that begin at hour 100. `onset` is in hours since admission."""
    keys = np.arange(count)
    stays = pd.DataFrame({"stay": keys, "person": keys, "site": "a", "length": 48.0, "age": 60.0})
    stays = stays.assign(sex="F", died=False, comfort_care=np.nan, records_infusions=True)
    stays = stays.assign(admitted=100.0, onset=np.nan).assign(**columns)
    derived = {"follow_up": stays["length"], "patient": stays["stay"]}
    return stays.assign(discharged=100 + stays["length"], **{**derived, **columns})


def inputs(stays, results=None, overlapping=()):
    """The pipeline's inputs. `results` has `stay, concept, time, value`, perhaps `available`."""
    treated = stays.dropna(subset="onset")
    treatments = pd.DataFrame({"stay": treated["stay"], "start": 100 + treated["onset"]}).assign(
        end=lambda rows: rows["start"] + 1,
        treatment="norepinephrine",
        treatment_class="vasopressor",
        kind="given",
        dose=1.0,
        norepinephrine_rate=0.1,
    )
    if results is None:
        results = pd.DataFrame({"stay": [0], "concept": "sodium", "time": 0.0, "value": 140.0})
    results = results.assign(
        available=100.0 + results.get("available", results["time"]), time=100.0 + results["time"]
    )
    overlaps = overlapping_sites(dict.fromkeys(sorted(stays["site"]), "plain"), overlapping)
    return {
        "stays": stays.drop(columns=["onset", "length"]),
        "treatments": ibis.memtable(treatments),
        "measurements": ibis.memtable(results),
        "site_notes": pd.DataFrame(overlaps.items(), columns=["site", "overlaps"]),
    }


def ward(count, seed=0, **columns):
    """Stays of varied lengths, a fifth with an onset, and a lactate that is higher for those."""
    rng = np.random.default_rng(seed)
    length, case = rng.uniform(10, 90, count), rng.random(count) < 0.2
    onset = np.where(case, rng.uniform(7, length), np.nan)
    people = {"age": rng.uniform(20, 90, count), "sex": rng.choice(["F", "M"], count)}
    stays = stays_table(count, length=length, onset=onset, **people | columns)
    lactate = rng.lognormal(0.9 * case, 0.4)
    return stays, pd.DataFrame(
        {"stay": stays["stay"], "concept": "lactate", "time": 0.5, "value": lactate}
    )


def cohort_of(data, chosen):
    return select_cohort(data["stays"], data["treatments"], chosen.treatment, chosen.cohort)


def design_of(data, chosen, seed=0):
    cohort, when = cohort_of(data, chosen)[0], (chosen.horizons, chosen.headline_horizon)
    rules = (chosen.cohort, chosen.sampling)
    return sample_times(cohort, data["site_notes"], chosen.controls, *when, *rules, seed)


def run_study(data, until=(), min_count=5, **overrides):
    """All datasets by name; only those needed for `until`, if given."""
    own = {"onset_generalization": {"horizons": [4], **overrides}, "min_count": min_count}
    return run_nodes(create_pipeline(), data, load_parameters(own), until)


# For tests that are not about the selection of variables.
QUICK = {
    "sampling": {"folds": 3},
    "fitting": {"penalties": 10},
    "features": {"values": ["lactate"], "past_hour": [], "past_8_hours": ["lactate"], "ever": []},
}
