from collections import Counter
from dataclasses import dataclass, field


@dataclass
class ImportReport:
    """What an import left out or changed, counted by reason."""

    kept: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)

    def lines(self) -> list[str]:
        return [
            f"{heading} {reason}: {count:,}"
            for heading, counts in (("Skipped", self.skipped), ("Noted", self.changed))
            for reason, count in counts.items()
            if count
        ]
