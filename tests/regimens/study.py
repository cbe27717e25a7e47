"""Runs the pipeline's own nodes in memory."""

from equipoise.errors import TooFewDataError
from equipoise.parameters import flatten, load_parameters
from equipoise.pipelines.treatment_variation import create_pipeline
from equipoise.report.section import ReportContext, Section

TABLES = ("admissions", "diagnoses", "treatments", "procedures", "measurements")


def run_study(canonical, overrides=None, env="base", until=None):
    """Every dataset by name, and under "declined" the reasons why steps gave up."""
    parameters = load_parameters({"treatment_variation": overrides or {}}, env)
    data = {f"params:{name}": value for name, value in flatten(parameters)}
    data |= {name: getattr(canonical, name) for name in TABLES}
    sites = tuple(sorted(data["admissions"]["site"].unique()))
    data |= {"report_context": ReportContext(sites, False, parameters.min_count), "declined": []}
    pipeline = create_pipeline()
    for node in (pipeline.to_outputs(*until) if until else pipeline).nodes:
        if all(name in data for name in node.inputs):
            try:
                data |= node.run({name: data[name] for name in node.inputs})
            except TooFewDataError as error:
                data["declined"].append(str(error))
    return data


def sections(data):
    return {name: value for name, value in data.items() if isinstance(value, Section)}


def exhibit(data, name):
    """An exhibit's table as it would be saved."""
    found = [e for section in sections(data).values() for e in section.exhibits if e.name == name]
    return found[0].shareable(data["report_context"].min_count)
