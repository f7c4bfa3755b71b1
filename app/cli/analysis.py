"""Commands that ask something of a study. Those that need risks train its model if it has none."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import files, sources
from app.cli.groups import with_options
from app.cli.models import performance_json
from app.cli.options import JsonOption, SchedulerOption, Whom, exporting
from app.cli.output import note, progress, report
from core import phrasing

if TYPE_CHECKING:
    from core.reading.options import Reading


@with_options(whom=Whom)
def train(whom: Whom, _scheduler: SchedulerOption = None, as_json: JsonOption = False) -> None:
    """Train the model and measure it on unseen people.

    The model always learns from everyone; --where chooses whom it is measured on.
    """
    from core.analysis import risks
    from core.analysis.caution import caution
    from core.analysis.refresh.external import is_selective
    from core.analysis.validation import model_performance

    study, cohort = whom.open()
    if is_selective(study):
        note(caution(study).text)
    model = risks.retrain(study, progress)
    found = model_performance(study.using(model), cohort)
    lines = [
        f"Out of fold, on {phrasing.counted(found.rows, 'row')} with "
        f"{phrasing.counted(found.cases, 'case')}: "
        f"AUROC {phrasing.estimate(found.auroc, 3)}, log loss {found.log_loss.value:.3f}, "
        f"calibration slope {phrasing.estimate(found.calibration_slope, 2)}."
    ]
    if found.caution:
        lines.append(found.caution)
    if model.rows_limit:
        lines.append(f"Each fold learned from a sample of {model.rows_limit:,} rows; everyone is scored.")
    if study.policy and study.policy.model_id != model.id:
        lines.append(f"This is model {model.number}. The policy is unchanged; `riskmap adopt` changes it.")
    report(
        {**performance_json(found), "model": model.number, "sampled_rows": model.rows_limit}, as_json, lines
    )


@with_options(whom=Whom, reading=files.reading_of, joins=files.Joins)
def score(
    whom: Whom,
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    file: Annotated[
        Path | None,
        typer.Argument(
            help="People to score: a file, an export, or a folder of Parquet. Default: the study's own."
        ),
    ] = None,
    accept_shift: Annotated[
        bool, typer.Option("--accept-shift", help="Score the file although it is unlike the study.")
    ] = False,
    index_date: sources.IndexOption = None,
    query: sources.QueryOption = None,
    database: sources.DatabaseOption = None,
    *,
    reading: "Reading",
    joins: files.Joins,
    _scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write each person's risk."""
    from core.analysis import risks
    from core.analysis.scoring import score_partitions, score_sheet, score_study
    from core.data.exporting import write_table
    from core.reading.partitions import partitions
    from core.sources.exports import is_export

    source = sources.Source(file, query, database, whom.workspace)
    files.refuse_to_overwrite(out, file, *joins.paths)
    study, cohort = whom.open()
    risks.train(study, progress)
    if not (source or index_date or joins.paths):
        scores = score_study(study, cohort)
    else:
        if file and file.is_dir() and not (joins.paths or index_date or is_export(file, file.name, reading)):
            scores = score_partitions(study, partitions(file), reading, cohort, accept_shift=accept_shift)
        else:
            table = source.later(study, reading, index_date, joins).sheet
            for remark in table.notes:
                note(remark)
            scores = score_sheet(study, table, cohort, accept_shift=accept_shift)
    exporting(study, "risks", out)
    write_table(scores.table, out)

    for column, count in scores.unseen.items():
        note(f"'{column}': {phrasing.counted(count, 'value')} that the study never held, scored as missing.")
    if source:
        note(f"Rows of people whom the model was trained on, and who keep their fold: {scores.recognised:,}.")
    ineligible = int(scores.table["risk"].isna().sum())
    blank = f" The {ineligible:,} who are not eligible have no risk." if ineligible else ""
    report(
        {
            "rows": len(scores.table),
            "ineligible": ineligible,
            "recognised": scores.recognised,
            "unseen": scores.unseen,
            "out": str(out),
        },
        as_json,
        [f"Wrote {phrasing.counted(len(scores.table), 'row')} to {out}.{blank}"],
    )
