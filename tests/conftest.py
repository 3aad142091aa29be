import functools
import os
from pathlib import Path

import pytest
from hypothesis import settings

import oncospectra as onco
from oncospectra.io.public import Unavailable

os.environ["ONCOSPECTRA_OFFLINE"] = "1"  # tests never download

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Notebook kernels and joblib workers are separate processes, which pytest's own filters do not reach.
    os.environ["PYTHONWARNINGS"] = ",".join(config.getini("filterwarnings"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    does_not_apply = hasattr(report, "wasxfail") or "array_api" in item.name  # scikit-learn's own checks
    if report.skipped and not does_not_apply and os.environ.get("ONCOSPECTRA_NO_SKIPS") == "1":
        report.outcome, report.longrepr = (
            "failed",
            f"ONCOSPECTRA_NO_SKIPS forbids this skip: {report.longrepr}",
        )
    return report


@pytest.fixture(scope="session")
def measured():
    """Load a public data set from the cache, or skip."""

    @functools.cache
    def load(name):
        try:
            return onco.load(name)
        except Unavailable as error:
            pytest.skip(str(error))

    return load


@pytest.fixture(scope="session")
def instrument_files():
    """A folder of real instrument exports with their ``EXPECTED.tsv``, or skip."""
    if not (folder := os.environ.get("ONCOSPECTRA_INSTRUMENT_FILES")):
        pytest.skip("ONCOSPECTRA_INSTRUMENT_FILES names no folder of instrument exports")
    return Path(folder)
