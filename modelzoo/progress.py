import time


class Progress:
    """Where long work reports. This one discards everything; a job's writes to the database."""

    def stage(self, name: str, total: int = 0, done: int = 0) -> None:
        """A new part of the work starts, with `total` units to do (0 where that is unknown)."""

    def advance(self, units: int = 1) -> None:
        """More units of the stage are done."""

    def wait(self, seconds: float, reason: str) -> None:
        """The work stands still for a while."""
        time.sleep(seconds)

    def log(self, line: str) -> None:
        """A line for the log."""

    def curve(self, points: dict[str, list[list[float]]]) -> None:
        """The loss so far: [step, loss] points under "train" and "valid"."""
