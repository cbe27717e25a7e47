"""Whether the site matters for the choice of regimen."""

from functools import partial

from equipoise.disclosure.summary import Shared
from equipoise.regimens.naming import UNCERTAIN
from equipoise.regimens.report.figures.sites import draw_sites
from equipoise.regimens.report.tables import with_groups, with_q
from equipoise.report.formats import records
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section


def sites_section(shared: Shared, sizes: Shared, context: ReportContext) -> Section:
    table = with_groups(with_q(shared["site_variation"]), sizes, group_patients="patients")
    draw = partial(draw_sites, colors=context.site_colors(table["site"]))
    has_shares = table["adjusted_share"].gt(0).any()
    exhibit = Exhibit("site_variation", table, draw if has_shares else None)
    differing = set(table.loc[table["significant"], "group"])
    named = table[~table["label"].str.startswith(UNCERTAIN, na=True)]
    clear = named[named["group"].isin(differing)]
    clear = clear.dropna(subset="adjusted_share").sort_values("adjusted_share")
    shares = clear.groupby("group")["adjusted_share"]
    gaps = shares.max() - shares.min()
    widest = records(clear[clear["group"] == gaps.idxmax()]) if gaps.max() > 0 else []
    values = {"differing": len(differing), "widest": widest}
    metrics = {"regimens/regimens_differing_by_site": len(differing)}
    return write_section(__name__, context, [exhibit], values, metrics=metrics)
