"""Notation that has exactly two readings, such as `a/2b`. An author keeps to one for each kind."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

Kind = Literal[
    "slash", "log 2", "log 2 pi", "log bars", "log squared", "trace power", "jacobian", "derivative"
]
# Nobody writes \log 2\pi s for s \log(2\pi), so a proof may rest on the likely reading of that.
_CUSTOMARY: tuple[Kind, ...] = ("log 2 pi",)


@dataclass
class Forks:
    """Which reading each kind gets in one pass over a document.

    With no `unlikely`, each gets its likely reading and leaves a doubt. Otherwise those kinds get
    their other reading, and none leaves a doubt. `met` gives the kind of each doubt that was left.
    `proved` gives, by its id, such a doubt for each step that holds in the likely reading.
    """

    unlikely: tuple[Kind, ...] | None = None
    met: dict[str, Kind] = field(default_factory=dict)
    proved: dict[str, str] = field(default_factory=dict)

    def takes_other(self, kind: Kind, doubt: str, doubts: list[str]) -> bool:
        if self.unlikely is not None:
            return kind in self.unlikely
        self.met[doubt] = kind
        doubts.append(doubt)
        return False

    def explain(self, reason: str) -> bool:
        """Whether the reason why a step is unread is one of these doubts."""
        return any(doubt in reason for doubt in self.met)

    def note_proved(self, step_id: str, doubts: Iterable[str]) -> None:
        for doubt in doubts:
            if any(met in doubt and kind not in _CUSTOMARY for met, kind in self.met.items()):
                self.proved[step_id] = doubt

    @property
    def is_customary(self) -> bool:
        return not set(self.unlikely or ()).intersection(_CUSTOMARY)

    def alternatives(self) -> Iterator["Forks"]:
        """Each way to read the kinds that were met, the likely one first."""
        kinds = sorted(set(self.met.values()))
        for count in range(len(kinds) + 1):
            yield from map(Forks, combinations(kinds, count))
