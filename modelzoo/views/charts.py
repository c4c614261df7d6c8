"""Coordinates for the small inline charts on the admin's pages."""

import math
from typing import NamedTuple

LEFT, RIGHT, TOP, BOTTOM = 44, 630, 12, 188
MOST_BARS = 50


class LossChart(NamedTuple):
    train: str  # a polyline's points
    valid: list[tuple[int, int]]
    ticks: list[tuple[str, int]]
    last_step: float
    last_loss: float | None


class Bar(NamedTuple):
    x: int
    y: int
    height: int
    label: str
    turns: int
    dialogues: int


class LengthChart(NamedTuple):
    bars: list[Bar]
    width: int
    middle: int
    most: int
    mean: float


def loss_chart(curve: dict[str, list[list[float]]]) -> LossChart | None:
    points = [point for series in curve.values() for point in series]
    if not points:
        return None
    last = max(step for step, _ in points)
    low = math.floor(min(loss for _, loss in points) * 2) / 2
    high = max(math.ceil(max(loss for _, loss in points) * 2) / 2, low + 0.5)

    def place(step: float, loss: float) -> tuple[int, int]:
        return round(LEFT + (RIGHT - LEFT) * step / last), round(BOTTOM - (BOTTOM - TOP) * (loss - low) / (high - low))

    return LossChart(
        train=" ".join("{},{}".format(*place(*point)) for point in curve["train"]),
        valid=[place(*point) for point in curve["valid"]],
        ticks=[(f"{loss:g}", place(0, loss)[1]) for loss in (low, (low + high) / 2, high)],
        last_step=last,
        last_loss=curve["train"][-1][1] if curve["train"] else None,
    )


def length_chart(counts: dict[str, int]) -> LengthChart:
    """Dialogues by their number of turns. The last bar also holds the longer ones."""
    last = min(max(map(int, counts), default=1), MOST_BARS)
    heights = [0] * last
    for length, count in counts.items():
        heights[min(int(length), last) - 1] += count
    width, most = (RIGHT - LEFT) // max(last, 10), max(*heights, 1)
    bars = []
    for turns, count in enumerate(heights, 1):
        height = math.ceil((BOTTOM - TOP) * count / most)
        bars.append(Bar(LEFT + (turns - 1) * width, BOTTOM - height, height, bar_label(turns, last), turns, count))
    mean = sum(int(length) * count for length, count in counts.items()) / max(sum(heights), 1)
    return LengthChart(bars, width=width - 2, middle=width // 2, most=most, mean=mean)


def bar_label(turns: int, bars: int) -> str:
    if bars > 20 and turns % 5 != 0:  # there is no room for all
        return ""
    return f"{turns}+" if turns == MOST_BARS else str(turns)
