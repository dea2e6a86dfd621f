"""The simulator's folders include one way."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent

# What each part may include, besides itself and the public header.
MACHINE = {"ptx", "decode", "machine"}
OBSERVERS = {"observers/checks", "observers/counters", "observers/timing"}
RUNTIME = {*MACHINE, *OBSERVERS, "device", "report", "runtime"}
BELOW = {
    "include": set(),
    "device": set(),
    "report": set(),
    "ptx": set(),
    "decode": {"ptx"},
    "machine": {"ptx", "decode", "report"},
    "observers": MACHINE,
    "observers/checks": {*MACHINE, "observers"},
    "observers/counters": {*MACHINE, "observers"},
    "observers/timing": {*MACHINE, "observers", "device"},
    "runtime": RUNTIME,
    "libraries": RUNTIME,
}


def part_of(path):
    folders = path.parent.parts
    return "/".join(folders[: 2 if folders[0] == "observers" else 1])


def includes():
    """Each source of the library, with those of its headers that it names."""
    for file in sorted([*ROOT.rglob("*.h"), *ROOT.rglob("*.cpp")]):
        source = file.relative_to(ROOT)
        if source.parts[0] not in ("tests", "benchmarks"):
            named = re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)
            yield source, [Path(name) for name in named if (ROOT / name).exists()]


def test_each_part_includes_only_those_below_it():
    pairs = [(source, header) for source, headers in includes() for header in headers]
    assert len(pairs) > 100
    assert [
        f"{source} includes {header}"
        for source, header in pairs
        if part_of(header) not in {part_of(source), *BELOW[part_of(source)]}
    ] == []


def test_the_runtimes_folders_form_no_cycle():
    order = TopologicalSorter()
    for source, headers in includes():
        if source.parts[0] == "runtime":
            order.add(source.parent, *{header.parent for header in headers} - {source.parent})
    assert len(list(order.static_order())) > 5  # It raises CycleError, and names the folders.
