"""From JSON to dataclasses, and back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.base.errors import CourseError
from tools.base.files import read_json
from tools.base.paths import REFERENCE
from tools.base.records import Record, from_json, to_json
from tools.measure.data.formats import Check, Evidence, Timings


@dataclass(frozen=True)
class Lap(Record):
    ms: float | None
    runs: int = 1


@dataclass(frozen=True)
class Race(Record):
    laps: tuple[Lap, ...]
    view: Literal["ladder", "sizes"] = "ladder"
    files: dict[str, Path] = field(default_factory=dict)
    winner: str | None = None


def test_values_get_their_types_and_a_users_own_keys_come_back():
    laps = [{"ms": None, "runs": 2, "mine": [1]}]
    stored = {"laps": laps, "view": "sizes", "files": {"a": "b/c"}, "unknown": "kept too"}
    race = from_json(Race, stored, "race.json")
    assert race == Race((Lap(None, 2),), "sizes", {"a": Path("b/c")})
    assert to_json(race) == stored


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ([], "the file must be an object"),
        ({}, "the file lacks the key 'laps'"),
        ({"laps": [{"ms": 1}, {"ms": "2"}]}, "laps[1].ms must be a number or null"),
        ({"laps": [{"ms": 1, "runs": True}]}, "laps[0].runs must be a whole number"),
        ({"laps": [{}]}, "laps[0] lacks the key 'ms'"),
        ({"laps": [], "view": "bars"}, "view must be one of 'ladder', 'sizes'"),
        ({"laps": [], "files": {"a": 1}}, "files.a must be a path"),
    ],
)
def test_an_edit_is_named_by_its_place(stored, message):
    with pytest.raises(CourseError) as raised:
        from_json(Race, stored, "race.json")
    assert str(raised.value) == f"race.json: {message}."


KEYS = st.sampled_from(["laps", "ms", "runs", "view", "files", "winner", "unknown"])
LEAVES = st.sampled_from([None, True, 1, 2.5, "sizes", []])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_json_gives_a_message_or_a_record_that_can_be_read_again(stored):
    try:
        race = from_json(Race, {"laps": [], **stored} if isinstance(stored, dict) else stored, "f")
    except CourseError as error:
        assert str(error).startswith("f: ")
    else:
        assert from_json(Race, to_json(race), "f") == race


@pytest.mark.parametrize(
    ("ending", "kind"), [("check", Check), ("bench", Timings), ("nsight", Evidence)]
)
def test_our_recordings_are_written_as_they_were_read(ending, kind):
    paths = list(REFERENCE.glob(f"*/data/*.{ending}.json"))
    assert paths
    for path in paths:
        assert to_json(from_json(kind, read_json(path), path)) == read_json(path)
