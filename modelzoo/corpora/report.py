from collections import Counter
from dataclasses import dataclass, field

from groundhog_common.text import listed, storable


@dataclass
class ImportReport:
    """What an import left out or changed, counted by reason."""

    formats: Counter[str] = field(default_factory=Counter)  # of the dialogues that are kept
    unread: list[str] = field(default_factory=list)  # files in folders
    skipped: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)

    @property
    def kept(self) -> int:
        return self.formats.total()

    def lines(self) -> list[str]:
        unread = {f"files that were not read ({storable(listed(self.unread))})": len(self.unread)}
        mixed = {f"dialogues from {name}": count for name, count in self.formats.items() if len(self.formats) > 1}
        return [
            f"{heading} {reason}: {count:,}"
            for heading, counts in (("Skipped", unread | self.skipped), ("Noted", mixed | self.changed))
            for reason, count in counts.items()
            if count
        ]
