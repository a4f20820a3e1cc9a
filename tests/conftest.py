import os
import re
import shutil
from importlib.util import find_spec

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")

import pytest
from hypothesis import settings

import snake_env  # noqa: F401

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")


OPTIONAL = {
    *("torch", "stable_baselines3", "sb3_contrib", "safetensors", "tensorboard", "distributed"),
    *("PIL", "pygame", "moviepy", "matplotlib", "jinja2", "markupsafe"),
    *("array_api_compat", "markdown", "nbclient", "nbformat", "pandas", "playwright", "sphinx"),
}
MISSING = [] if os.environ.get("CI") else sorted(name for name in OPTIONAL if find_spec(name) is None)


def skipped_if_it_needs_an_extra(report):
    """Without an extra, the tests that need it are skipped, except in CI. The error may be from another process."""
    for name in MISSING if report.failed else ():
        if re.search(rf"^E .*(No module named '{name}\b|\b{name} is missing: install)", report.longreprtext, re.M):
            report.outcome, report.longrepr = "skipped", (report.fspath, 0, f"{name} is not installed")
            break
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return skipped_if_it_needs_an_extra((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return skipped_if_it_needs_an_extra((yield))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SNAKE_ENV_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH. Without it a test is skipped, except in CI."""

    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
        return found

    return find


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder. Returns stdout, or the one line of stderr if `fails`."""
    from snake_agents.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*args, fails=False):
        capsys.readouterr()
        status = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        if fails:
            assert out == ""
            assert len(err.splitlines()) == 1, err
        return err if fails else out

    return run


@pytest.fixture(scope="module")
def browser(program):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "google-chrome"))
