"""Writes a stage's Markdown, CSV and plots from its JSON files."""

import re
from pathlib import Path

from tools.base.console import warn
from tools.base.files import keep_copy, write_text
from tools.base.paths import shown
from tools.measure.data import projects
from tools.measure.data.store import StageData, edits_explained, load_stage
from tools.measure.report import notes
from tools.measure.report.page import stage_page
from tools.measure.report.project_page import project_page
from tools.measure.report.sheets import write_sheets
from tools.measure.tables.counter_tables import counter_records
from tools.measure.tables.limit_tables import estimated_records, nsight_records
from tools.measure.tables.table import as_csv
from tools.measure.tables.timing_tables import overview_record, overview_rows, timing_records
from tools.package.contents import fingerprint

SEALED = re.compile(rb"(.*)<!-- (\w+) -->\s*", re.DOTALL)


def spreadsheets(root: Path, stage: StageData) -> dict[str, str]:
    """By file name. One with no rows is empty."""
    sheets = {}
    if stage.description.overview:
        sheets["speedup"] = [overview_record(*each) for each in overview_rows(stage)]
    for topic in stage.topics:
        bottlenecks = notes.bottlenecks_of(root, topic) or {}
        name = f"{topic.name}/{topic.name}" if topic.is_project else topic.name
        sheets[name] = timing_records(topic)
        sheets[f"{name}_counters"] = counter_records(topic) if topic.is_begun else []
        sheets[f"{name}_nsight"] = nsight_records(topic, bottlenecks)
        sheets[f"{name}_limits"] = estimated_records(topic, bottlenecks)
    return {f"{name}.csv": as_csv(rows) if rows else "" for name, rows in sheets.items()}


def pages(root: Path, stage: StageData) -> dict[str, str]:
    own = {f"{t.name}/README.md": project_page(root, t) for t in projects.paged(root, stage)}
    return {"README.md": stage_page(root, stage), **own}


def write_students_page(path: Path, text: str) -> None:
    """It ends with its fingerprint, by which the next run sees whether anyone has typed in it."""
    if path.is_file():
        before = path.read_bytes()
        sealed = SEALED.fullmatch(before)
        if before != text.encode() and not (
            sealed and fingerprint(sealed[1]).encode() == sealed[2]
        ):
            warn(
                f"{shown(path)} may hold words of yours, so it is kept as "
                f"{keep_copy(path, before).name}. Words in results/notes/ stay in every report."
            )
    write_text(path, f"{text}<!-- {fingerprint(text.encode())} -->\n")


def write_stage(root: Path, stage_id: str) -> StageData:
    from tools.measure.plots.stage import draw_stage  # matplotlib takes a second to import.

    stage, folder = load_stage(root, stage_id), root / stage_id
    notes.offer_templates(root, stage)
    write_sheets(folder, spreadsheets(root, stage))
    draw_stage(root, stage)
    for name, text in pages(root, stage).items():
        (write_students_page if stage.of_student else write_text)(folder / name, text)
    return stage


def render_stage(root: Path, stage_id: str) -> StageData:
    with edits_explained(root / stage_id):
        return write_stage(root, stage_id)
