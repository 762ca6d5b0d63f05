"""A collector for each derivation file, and a test for each of its steps."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from eefsym.cli.loading import load_files
from eefsym.derivation import (
    AnyStep,
    Cited,
    Definition,
    Misprint,
    MisprintOutcome,
    Outcome,
    settle,
)
from eefsym.errors import InputError
from eefsym.pytest_plugin.discovery import is_derivation
from eefsym.report.hints import with_hint
from eefsym.report.terminal import describe

Collectors = list[pytest.Collector]


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, Collectors, Collectors]:
    others = yield
    config = parent.config
    is_test = file_path.name == "conftest.py" or any(
        map(file_path.match, config.getini("python_files"))
    )
    if is_test or not is_derivation(
        file_path, config.rootpath, parent.session.isinitpath(file_path)
    ):
        return others
    # In place of the others: pytest would also import a named .py file as a test module.
    return [DerivationFile.from_parent(parent, path=file_path)]


class DerivationFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            (file,) = load_files([self.path])
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for entry in (*file.steps, *file.of(Misprint)):
            if not isinstance(entry, Definition):
                name = entry.id.removeprefix(f"{Path(entry.place.file).parent}/")
                yield StepTest.from_parent(self, name=name, entry=entry)


class StepTest(pytest.Item):
    """Passes if the step is proved, or the misprint confirmed. A cited step is skipped."""

    def __init__(self, *, entry: AnyStep | Misprint, **options: Any) -> None:
        super().__init__(**options)
        self.entry = entry
        self.add_marker("eefsym")
        if isinstance(entry, Cited):
            self.add_marker(pytest.mark.skip(reason="cited, not checked"))

    def runtest(self) -> None:
        outcome = self._settle()
        if outcome.exit_status:
            pytest.fail(describe(outcome), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.entry.place.file).absolute(), self.entry.place.line - 1, self.name

    def _settle(self) -> Outcome | MisprintOutcome:
        entry, timeout = self.entry, self.config.getoption("eefsym_timeout")
        if isinstance(entry, Misprint):
            halves = (settle(half, timeout) for half in (entry.printed, entry.correction))
            return MisprintOutcome(entry, *halves)
        return with_hint(settle(entry, timeout))
