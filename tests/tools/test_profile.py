from collections import Counter

import pytest

from tools.measure.profile import schedule, terminal
from tools.measure.profile.annotate import annotated, remarks
from tools.measure.profile.pictures import access_plot, timeline_plot
from tools.measure.profile.recording import (
    Access,
    Operation,
    RecordedLaunch,
    RecordedLine,
    Recording,
    lines_of,
)


def launch(*lines):
    return RecordedLaunch("scale", [1, 1, 1], [32, 1, 1], 8, 0, 0, list(lines))


def warp(space, stride, width=4, start=0):
    offsets = {lane: start + lane * stride for lane in range(32)}
    return Access("a.cu:1", space, "load", "x", width, offsets)


@pytest.mark.parametrize(
    ("stride", "start", "sectors"), [(4, 0, 4), (4, 4, 5), (8, 0, 8), (128, 0, 32), (0, 0, 1)]
)
def test_sectors_of_a_warp(stride, start, sectors):
    access = warp("global", stride, start=start)
    assert len(access.sectors()) == sectors
    assert "".join(row.plain for row in terminal.sector_rows(access)).count("[") == sectors


@pytest.mark.parametrize(
    ("stride", "width", "ways"),
    [
        (4, 4, 1),
        (8, 4, 2),
        (128, 4, 32),
        (132, 4, 1),
        (0, 4, 1),
        (1, 1, 1),
        (16, 16, 1),
        (32, 16, 2),
    ],
)
def test_only_different_words_in_one_bank_conflict(stride, width, ways):
    assert warp("shared", stride, width).waste() == ways


def test_a_remark_gives_the_cost_and_what_would_do():
    loads = Counter(global_load_requests=10, global_load_bytes=1280)
    assert list(remarks(loads + Counter(global_load_sectors=50))) == []
    assert list(remarks(loads + Counter(global_load_sectors=320))) == [
        "uncoalesced load: 32 sectors a request, where 4 would do"
    ]


def test_a_line_sums_all_launches(tmp_path):
    file = tmp_path / "a.cu"
    file.write_bytes(b"// first\r\nx[i] = 1;\r\n")
    counters = {"warp_instructions": 600, "active_lanes": 4800}
    kernel = launch(RecordedLine(file, 2, counters, []))
    shown = [
        line.plain.split()
        for line in annotated(file, lines_of(Recording([kernel] * 2, [], []))[file])
    ]
    assert ["1,200", "8", "2", "│", "x[i]", "=", "1;"] in shown


def pipeline(streams):
    """Two chunks, each copied in, worked on and copied out."""
    operations, last = [], {}
    for stream in streams:
        for direction in ("host-to-device", "none", "device-to-host"):
            kind = "kernel" if direction == "none" else "copy"
            place = {"device": 0, "stream": stream, "launch": 0, "after": last.get(stream, [])}
            last[stream] = [len(operations)]
            operations.append(Operation(kind, "", direction, **place))
    return schedule.schedule(Recording([launch()], operations, []))


def test_one_stream_overlaps_nothing_and_two_share_each_direction_of_the_bus():
    assert [slot.start for slot in pipeline([1, 1])] == [0, 1, 2, 3, 4, 5]
    assert [slot.start for slot in pipeline([1, 2])] == [0, 1, 2, 1, 2, 3]


def test_the_pictures_have_a_box_for_each_thing():
    assert len(timeline_plot("step", pipeline([1, 2])).axes[0].patches) == 6
    sectors, banks = access_plot("step", [warp("global", 8), warp("shared", 8)]).axes
    assert (len(sectors.patches), len(banks.patches)) == (8 + 32, 32 + 32)
