"""What can overlap: each operation as early as the recorded order allows. It has no clock."""

from dataclasses import dataclass

from tools.measure.profile.recording import Recording

LABELS = {
    "host-to-device": "copy in",
    "device-to-host": "copy out",
    "device-to-device": "copy",
    "host-to-host": "copy",
    "memset": "memset",
    "host-function": "host",
    "kernel": "kernel",
    "library-call": "kernel",
    "prefetch": "prefetch",
}
ONE_AT_A_TIME = ("copy in", "copy out")  # The bus carries one copy in each direction.


@dataclass(frozen=True)
class Slot:
    stream: str
    start: int
    label: str
    name: str


def schedule(recording: Recording) -> list[Slot]:
    """Work takes one slot, whatever its size. Events and waits take none, and only order it."""
    operations = recording.operations
    many_devices = len({operation.device for operation in operations}) > 1
    ends: list[int] = []
    busy: set[tuple[int, str, int]] = set()
    slots = []
    for operation in operations:
        start = max((ends[index] for index in operation.after), default=0)
        device, stream, kind = operation.device, operation.stream, operation.kind
        label = LABELS.get(operation.direction if kind == "copy" else kind)
        if label:
            while label in ONE_AT_A_TIME and (device, label, start) in busy:
                start += 1
            busy.add((device, label, start))
            row = f"stream {stream}" if stream else "default stream"
            named = recording.kernels[operation.launch] if kind == "kernel" else operation
            name = named.name if label == "kernel" else label
            slots.append(Slot(f"GPU {device}, {row}" if many_devices else row, start, label, name))
        ends.append(start + bool(label))
    return slots


def rows_of(slots: list[Slot]) -> list[tuple[str, dict[int, Slot]]]:
    """A row for each stream, and more where the branches of a graph run side by side."""
    rows: list[tuple[str, dict[int, Slot]]] = []
    for slot in slots:
        free = (row for name, row in rows if name == slot.stream and slot.start not in row)
        if (row := next(free, None)) is not None:
            row[slot.start] = slot
        else:
            rows.append((slot.stream, {slot.start: slot}))
    return rows


def length(slots: list[Slot]) -> int:
    return max(slot.start for slot in slots) + 1


def is_worth_drawing(slots: list[Slot]) -> bool:
    return len(rows_of(slots)) > 1 or len({slot.label for slot in slots} - {"memset"}) > 1


def summary(slots: list[Slot]) -> str:
    if length(slots) == len(slots):
        return f"None of the {len(slots)} operations can overlap: each waits for the one before."
    return f"{len(slots)} operations fit in {length(slots)} slots, since some can overlap."
