"""Numbers as a reader wants them: three significant digits, and no exponents."""

import math

ABSENT = "–"


def figure(value: float | None, suffix: str = "") -> str:
    if value is None:
        return ABSENT
    if value == 0:
        return f"0{suffix}"
    decimals = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:,.{max(0, decimals)}f}{suffix}"


def count(value: float | None) -> str:
    return f"{value:,.0f}" if value is not None and value == int(value) else figure(value)


def times(ratio: float | None) -> str:
    return f"{ratio:.2f}×" if ratio is not None and 0.1 <= ratio < 0.95 else figure(ratio, "×")


def roughly(ratio: float | None) -> str:
    """Two digits, for a speed-up over the CPU: its time varies, and may be scaled up."""
    if ratio is None:
        return ABSENT
    rounded = float(f"{ratio:.2g}")
    return f"{rounded:,.{max(0, 1 - math.floor(math.log10(rounded)))}f}×"


def percent(value: float | None) -> str:
    if value is None:
        return ABSENT
    return f"{value:.1f}%" if 0 < value < 9.95 else f"{value:.0f}%"
