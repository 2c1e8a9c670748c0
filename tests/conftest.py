import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from khenche import Analyzer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def khenche():
    """Run the real command."""

    def run(*arguments, input=None, cwd=None):
        command = [sys.executable, "-m", "khenche", *map(str, arguments)]
        return subprocess.run(
            command, input=input or "", cwd=cwd, capture_output=True, encoding="utf-8", timeout=900
        )

    return run


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer.load()


@pytest.fixture
def released(tmp_path):
    """A copy of the files that release 0.1.0 made."""
    return shutil.copytree(Path(__file__).with_name("released"), tmp_path / "released")


@pytest.fixture(scope="session")
def data():
    """The public data sets, which the repository does not hold."""
    if not (folder := os.environ.get("KHENCHE_DATA")):
        pytest.skip("set KHENCHE_DATA to the folder of public data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    installed = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=installed)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    """The installed Firefox, through Mozilla's own client: Playwright drives only its own build."""
    from marionette_driver import Wait
    from marionette_driver.marionette import Marionette

    class Firefox(Marionette):
        def find(self, selector, text=""):
            """The first visible match that has this text, as soon as there is one."""
            script = """const [selector, text] = arguments;
                return [...document.querySelectorAll(selector)].find(
                    (one) => one.checkVisibility() && one.textContent.includes(text));"""
            return Wait(self, timeout=120).until(
                lambda _: self.execute_script(script, [selector, text]),
                message=f"no {selector} with {text!r}",
            )

    if not (installed := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("install Firefox")
    folder = str(tmp_path_factory.mktemp("firefox"))
    driver = Firefox(
        bin=installed, app="fxdesktop", port=0, headless=True, workspace=folder, gecko_log=folder
    )
    try:
        driver.start_session({"unhandledPromptBehavior": "accept"})
        yield driver
    finally:
        driver.cleanup()
