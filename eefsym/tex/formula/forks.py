"""Notation that has exactly two readings, such as `a/2b`. An author keeps to one for each kind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

Kind = Literal["slash", "log 2", "log bars", "log squared", "trace power", "jacobian", "derivative"]


@dataclass
class Forks:
    """Which reading each kind gets in one pass over a document.

    With no `unlikely`, each gets its likely reading and leaves a doubt. Otherwise those kinds get
    their other reading, and none leaves a doubt. `met` gives the kind of each doubt that was left.
    """

    unlikely: tuple[Kind, ...] | None = None
    met: dict[str, Kind] = field(default_factory=dict)

    def takes_other(self, kind: Kind, doubt: str, doubts: list[str]) -> bool:
        if self.unlikely is not None:
            return kind in self.unlikely
        self.met[doubt] = kind
        doubts.append(doubt)
        return False

    def explain(self, reason: str) -> bool:
        """Whether the reason why a step is unread is one of these doubts."""
        return any(doubt in reason for doubt in self.met)

    def alternatives(self) -> Iterator["Forks"]:
        """Each way to read the kinds that were met, the likely one first."""
        kinds = sorted(set(self.met.values()))
        for count in range(len(kinds) + 1):
            yield from map(Forks, combinations(kinds, count))
