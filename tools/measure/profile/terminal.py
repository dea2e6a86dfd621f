"""Sectors, banks and the timeline, drawn in characters."""

from collections.abc import Iterator

from rich.text import Text

from tools.measure.profile import schedule
from tools.measure.profile.recording import SECTOR_BYTES, WORD_BYTES, Access

SECTORS_A_ROW = 8
DEEPEST_BANK = 4
SLOT_COLUMNS = 10
SLOT_STYLES = {
    "copy in": "black on cyan",
    "kernel": "black on green",
    "copy out": "black on yellow",
}


def sector_rows(access: Access) -> Iterator[Text]:
    """A character for each 4 bytes of every sector moved: █ wanted, · not wanted."""
    words = {byte // WORD_BYTES for byte in access.bytes_touched()}
    sectors, size = access.sectors(), SECTOR_BYTES // WORD_BYTES
    for first in range(0, len(sectors), SECTORS_A_ROW):
        row = Text("  ")
        for sector in sectors[first : first + SECTORS_A_ROW]:
            row.append("[", "dim")
            for word in range(sector * size, (sector + 1) * size):
                row.append(*(("█", "blue") if word in words else ("·", "red")))
            row.append("]", "dim")
        yield row


def bank_rows(access: Access) -> Iterator[Text]:
    """A row for each turn. A cell names the lane that is served, or ** for a broadcast."""
    banks = [list(words.values()) for words in access.banks()]
    turns = max(map(len, banks))
    yield Text("  bank   " + "".join(f"{bank:3}" for bank in range(len(banks))), "dim")
    for turn in range(min(turns, DEEPEST_BANK)):
        row = Text(f"  turn {turn + 1:<2}", "dim")
        for bank in banks:
            lanes = bank[turn] if turn < len(bank) else []
            cell = "·" if not lanes else "**" if len(lanes) > 1 else str(lanes[0])
            row.append(cell.rjust(3), "not dim " + ("red" if turn else "blue") if lanes else "")
        yield row
    if turns > DEEPEST_BANK:
        yield Text(f"  and {turns - DEEPEST_BANK} more turns", "red")


def access_picture(access: Access) -> Iterator[Text]:
    verdict = access.verdict(), "red" if access.waste() > 1 else "green"
    yield Text.assemble((access.heading(), "bold"), ": ", verdict)
    yield from bank_rows(access) if access.space == "shared" else sector_rows(access)


def timeline_picture(slots: list[schedule.Slot], columns: int) -> Iterator[Text]:
    rows, length = schedule.rows_of(slots), schedule.length(slots)
    width = max(len(name) for name, _ in rows)
    most_slots = max(1, (columns - width - 4) // SLOT_COLUMNS)
    for name, row in rows:
        line = Text(f"  {name:{width}} ")
        for start in range(min(length, most_slots)):
            label = row[start].label if start in row else ""
            box = f"[{label:^{SLOT_COLUMNS - 2}}]" if label else " " * SLOT_COLUMNS
            line.append(box, SLOT_STYLES.get(label, ""))
        yield line + ("…" if length > most_slots else "")
