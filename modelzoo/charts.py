"""Coordinates for the small inline charts on the admin's pages."""

import math
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 44, 630, 12, 188


def loss_chart(curve: dict[str, list[list[float]]]) -> dict[str, Any] | None:
    points = [point for series in curve.values() for point in series]
    if not points:
        return None
    last = max(step for step, _ in points)
    low = math.floor(min(loss for _, loss in points) * 2) / 2
    high = max(math.ceil(max(loss for _, loss in points) * 2) / 2, low + 0.5)

    def place(step: float, loss: float) -> tuple[int, int]:
        return round(LEFT + (RIGHT - LEFT) * step / last), round(BOTTOM - (BOTTOM - TOP) * (loss - low) / (high - low))

    return {
        "train": " ".join("{},{}".format(*place(*point)) for point in curve["train"]),
        "valid": [place(*point) for point in curve["valid"]],
        "ticks": [(f"{loss:g}", place(0, loss)[1]) for loss in (low, (low + high) / 2, high)],
        "last_step": last,
        "last_loss": curve["train"][-1][1] if curve["train"] else None,
    }
