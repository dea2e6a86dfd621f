"""Draws the plots of a results folder again from its JSON files."""

import argparse
from pathlib import Path

from tools.base.errors import CourseError
from tools.measure.data.store import edits_explained, load_stage, recorded_stages
from tools.measure.plots.stage import draw_stage

parser = argparse.ArgumentParser(prog="python3 -m tools.plots", description=__doc__)
parser.add_argument("folder", type=Path, help="results, results/solutions, or one stage in them")
folder = parser.parse_args().folder.resolve()
stages = [folder / stage for stage in recorded_stages(folder)] or [folder]
try:
    for stage in stages:
        with edits_explained(stage):
            print(*draw_stage(stage.parent, load_stage(stage.parent, stage.name)), sep="\n")
except (CourseError, OSError) as error:
    parser.error(str(error))
