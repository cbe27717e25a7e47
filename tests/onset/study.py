"""Made-up canonical rows, and the pipeline's own nodes run in memory."""

import ibis
import numpy as np
import pandas as pd

from equipoise.errors import TooFewDataError
from equipoise.onset.cohort import select_cohort
from equipoise.onset.sampling import sample_times
from equipoise.parameters import flatten, load_parameters
from equipoise.pipelines.onset_generalization import create_pipeline
from equipoise.report.section import ReportContext


def settings(**overrides):
    return load_parameters({"onset_generalization": overrides}).onset_generalization


def stays_table(count, **columns):
    """Stays of 48 hours that begin at hour 100. `onset` is in hours since admission."""
    keys = np.arange(count)
    stays = pd.DataFrame({"stay": keys, "patient": keys, "site": "a", "length": 48.0, "age": 60.0})
    stays = stays.assign(sex="F", died=False, comfort_care=np.nan, records_infusions=True)
    stays = stays.assign(admitted=100.0, onset=np.nan).assign(**columns)
    derived = {"follow_up": stays["length"], "patient_id": "p" + stays["patient"].astype(str)}
    return stays.assign(discharged=100 + stays["length"], **{**derived, **columns})


def inputs(stays, results=None, formats=None):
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
    sites = sorted(stays["site"].unique())
    return {
        "stays": stays.drop(columns=["onset", "length"]),
        "treatments": ibis.memtable(treatments),
        "measurements": ibis.memtable(results),
        "site_notes": pd.DataFrame({"site": sites, "format": formats or "plain"}),
        "report_context": ReportContext(tuple(sites), False, 5),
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
    tables = (data["stays"], data["treatments"], data["site_notes"])
    return select_cohort(*tables, chosen.treatment, chosen.cohort)


def design_of(data, chosen, seed=0):
    when = (chosen.controls, chosen.horizons, chosen.headline_horizon)
    return sample_times(cohort_of(data, chosen)[0], *when, chosen.cohort, chosen.sampling, seed)


def run_study(data, until=(), **overrides):
    """All datasets by name; only those needed for `until`, if given. `declined` has the reasons."""
    parameters = load_parameters({"onset_generalization": {"horizons": [4], **overrides}})
    data = (
        data | {f"params:{name}": value for name, value in flatten(parameters)} | {"declined": []}
    )
    pipeline = create_pipeline().to_outputs(*until) if until else create_pipeline()
    for node in pipeline.nodes:
        if all(name in data for name in node.inputs):
            try:
                data |= node.run({name: data[name] for name in node.inputs})
            except TooFewDataError as error:
                data["declined"].append(str(error))
    return data


def canonical_inputs(read, folder, simulated=False):
    """The pipeline's inputs from harmonised tables, with the events stored once."""
    data = read._asdict()
    for name in ("measurements", "treatments"):
        data[name].to_parquet(folder / f"{name}.parquet")
        data[name] = ibis.read_parquet(folder / f"{name}.parquet")
    return data | {"report_context": ReportContext(tuple(read.site_notes["site"]), simulated, 5)}
