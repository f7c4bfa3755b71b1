"""The command that makes a map."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.groups import with_options
from app.cli.options import JsonOption, Whom, exporting
from app.cli.output import note, progress, report
from core import phrasing
from core.errors import UserError

Names = list[str] | None


@with_options(whom=Whom)
def draw_map(
    whom: Whom,
    projection: Annotated[
        Literal["pca", "lda", "lda2", "umap"],
        typer.Option(help="PC1 by PC2, PC1 by the discriminant, the first two discriminants, or UMAP."),
    ] = "pca",
    out: Annotated[Path | None, typer.Option(help="A CSV file for each person's place.")] = None,
    factors: Annotated[Names, typer.Option(help="The columns to use. Default: the predictors.")] = None,
    without: Annotated[Names, typer.Option(help="Columns to leave out.")] = None,
    weight: Annotated[Names, typer.Option(help="How hard a column pulls, as in bmi=2. Repeatable.")] = None,
    refit: Annotated[bool, typer.Option("--refit", help="Fit the axes on the cohort alone.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Give a map's anchors and its cross-validated error."""
    from app.cli.columns import pairs, split
    from core.analysis import embedding, map_quality
    from core.analysis.designs import designed
    from core.analysis.plane import places, plane
    from core.analysis.selection import members
    from core.analysis.variables import chosen_variables
    from core.data.cohort import EVERYONE
    from core.data.conditions import parse_number
    from core.data.exporting import write_table
    from core.projections.anchors import anchors_of

    study, cohort = whom.open()
    schema = study.schema
    names = [column.name for column in schema.columns]
    weights = {column.name: 1.0 for column in chosen_variables(schema, split(factors, names))}
    for column, text in pairs(weight, names, "bmi=2"):
        weights[schema.column(column).name] = parse_number(text, "A weight")
    for column in split(without, names):
        weights.pop(schema.column(column).name, None)
    if not weights:
        raise UserError("That leaves no column to make a map of.")
    design = designed(study, projection, weights, cohort if refit else EVERYONE)
    embedding.make(study, design, progress)
    flat = plane(study, design)
    if out is not None:
        exporting(study, "places on the map", out)
        write_table(places(study, design)[members(study, cohort)], out)
    anchors = sorted(anchors_of(flat.fitted), key=lambda anchor: -anchor.strength)
    told = flat.fitted and map_quality.explained(study, design)
    lines, checked = [told.sentence] if told else [], None
    try:
        checked = map_quality.map_validation(study, cohort, design)
        lines.append(
            f"Cross-validated on {phrasing.people(checked.people)}, "
            f"{'the separator' if told else 'a vote of neighbours on the map'} gets "
            f"{phrasing.percent(checked.error)} wrong (AUROC {checked.auroc:.3f}). "
            f"Giving everyone the commoner answer gets {phrasing.percent(checked.baseline_error)} wrong."
        )
    except UserError as error:
        note(f"The map's error cannot be measured. {error}")
    header = ("Anchor", "Horizontal weight", "Vertical weight")
    rows = [(anchor.label, *(f"{weight:+.3f}" for weight in anchor.weights)) for anchor in anchors]
    if not told:
        header = ("Region", "x", "y")
        rows = [("; ".join(part.marks), f"{part.x:.2f}", f"{part.y:.2f}") for part in flat.districts]
    report(
        {
            "projection": projection,
            "radius": flat.radius,
            "anchors": [
                anchor.model_dump() | dict(zip("xy", anchor.on(flat.rim()), strict=True))
                for anchor in anchors
            ],
            "regions": [part.model_dump() for part in flat.districts],
            "explained": [told.across, told.up] if told else None,
            "cv_error": checked and checked.error,
            "cv_auroc": checked and checked.auroc,
            "cv_people": checked and checked.people,
        },
        as_json,
        lines,
        header,
        rows,
    )
