"""JSON as typed records. A dataclass states a format, and its annotations check what is read.

A field is a number, a string, a Path, a Literal, a dataclass, or a list, tuple, dict or union of
these. A field with a default may be absent from the file.
"""

from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from tools.base.errors import CourseError
from tools.base.files import read_json, write_json

T = TypeVar("T")

# For each plain type: what `json` may give for it, and its name in a message.
PLAIN: dict[object, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((float, int), "a number"),
    str: ((str,), "text"),
    Path: ((str,), "a path"),
    NoneType: ((NoneType,), "null"),
    list: ((list,), "a list"),
    tuple: ((list,), "a list"),
    dict: ((dict,), "an object"),
}


@dataclass(frozen=True)
class Record:
    """Keeps the keys that it has no field for, so that writing it again loses none."""

    unknown: dict[str, object] = field(
        default_factory=dict, kw_only=True, compare=False, repr=False
    )


class MismatchError(Exception):
    """What is wrong with a value. Each list and object around it adds its key on the way out."""

    def __init__(self, complaint: str) -> None:
        self.complaint, self.place = complaint, ""


@cache
def outline(kind: Any) -> tuple[tuple[type, ...], str]:  # noqa: ANN401
    """What `json` may give for this type, and its name in a message."""
    if is_dataclass(kind):
        return PLAIN[dict]
    if get_origin(kind) is Literal:
        return (str,), f"one of {', '.join(map(repr, get_args(kind)))}"
    if isinstance(kind, UnionType):
        types, names = zip(*map(outline, get_args(kind)), strict=True)
        return sum(types, ()), " or ".join(names)
    return PLAIN[get_origin(kind) or kind]


def converted(kind: Any, value: Any, key: str | int = "") -> Any:  # noqa: ANN401
    try:
        types, name = outline(kind)
        origin, inner = get_origin(kind), get_args(kind)
        if type(value) not in types or (origin is Literal and value not in inner):
            raise MismatchError(f"must be {name}")
        if origin is UnionType:
            return converted(next(each for each in inner if type(value) in outline(each)[0]), value)
        if isinstance(value, list):
            return origin(converted(inner[0], each, n) for n, each in enumerate(value))
        if origin is dict:
            return {name: converted(inner[1], each, name) for name, each in value.items()}
        if isinstance(value, dict):
            return filled(kind, value)
        return Path(value) if kind is Path else value
    except MismatchError as error:
        step = f"[{key}]" if isinstance(key, int) else f".{key}" if key else ""
        error.place = step + error.place
        raise


def filled(kind: Any, given: dict[str, object]) -> object:  # noqa: ANN401
    values, rest = {}, dict(given)
    for each in fields(kind):
        if each.name in rest and each.name != "unknown":
            values[each.name] = converted(each.type, rest.pop(each.name), each.name)
        elif each.default is MISSING and each.default_factory is MISSING:
            raise MismatchError(f"lacks the key '{each.name}'")
    return kind(**values, unknown=rest) if issubclass(kind, Record) else kind(**values)


def from_json(kind: type[T], value: object, origin: object) -> T:
    """`origin` names the file in a message."""
    try:
        return cast(T, converted(kind, value))
    except MismatchError as error:
        what = error.place.removeprefix(".") or "the file"
        raise CourseError(f"{origin}: {what} {error.complaint}.") from None


def to_json(value: object) -> Any:  # noqa: ANN401
    """A field that is None, as it is by default, is left out."""
    if is_dataclass(value):
        known = {
            each.name: to_json(getattr(value, each.name))
            for each in fields(value)
            if each.name != "unknown" and not (getattr(value, each.name) is each.default is None)
        }
        return known | (value.unknown if isinstance(value, Record) else {})
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(each) for each in value]
    return str(value) if isinstance(value, Path) else value


def read(kind: type[T], path: Path) -> T:
    return from_json(kind, read_json(path), path)


def write(path: Path, value: object) -> None:
    write_json(path, to_json(value))
