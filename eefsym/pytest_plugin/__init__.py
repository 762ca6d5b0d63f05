"""`pytest --eefsym` checks derivation files and LaTeX documents, with one test per step.

pytest loads this module in every run, so it imports nothing until the option is given.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: "pytest.Parser") -> None:
    group = parser.getgroup("eefsym")
    group.addoption(
        "--eefsym",
        action="store_true",
        help="check the steps of derivations (.py) and LaTeX documents (.tex)",
    )
    group.addoption(
        "--eefsym-timeout",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="time for one step, after which it fails as undecided (default: 10)",
    )


def pytest_configure(config: "pytest.Config") -> None:
    if config.getoption("eefsym"):
        config.addinivalue_line("markers", "eefsym: a step of a derivation")
        config.pluginmanager.import_plugin("eefsym.pytest_plugin.collection")
