"""Both pages from another computer, where a browser trusts plain HTTP less than on localhost.

The two hosts are network namespaces that the test makes, joined only to each other.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

SAMPLE = Path(__file__).parents[2] / "examples/hotel-reviews.csv"
SERVER, VISITOR = "192.0.2.1", "192.0.2.2"  # Reserved for examples.


@pytest.fixture
def hosts():
    """For each address, the words that run a command on its host."""
    names = {SERVER: f"khenche-{os.getpid()}-a", VISITOR: f"khenche-{os.getpid()}-b"}

    def ip(line):
        subprocess.run(["ip", *line.split()], check=True, capture_output=True)

    with ExitStack() as stack:
        try:
            for name in names.values():
                ip(f"netns add {name}")
                stack.callback(ip, f"netns delete {name}")
            first, second = names.values()
            ip(f"-n {first} link add cable type veth peer name cable netns {second}")
            for address, name in names.items():
                ip(f"-n {name} address add {address}/30 dev cable")
                ip(f"-n {name} link set cable up")
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("this machine allows no network namespaces")
        yield {address: ["ip", "netns", "exec", name] for address, name in names.items()}


@contextmanager
def serving_on(host, folder, *arguments):
    command = [*host, sys.executable, "-m", "khenche", *arguments, "--host", SERVER]
    env = os.environ | {"KHENCHE_API_KEY": "s3cret", "TMPDIR": str(folder)}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


def test_both_pages_work_from_a_second_host(hosts, browser, khenche, tmp_path):
    names = ("chromium", "chromium-browser", "google-chrome", browser.browser_type.executable_path)
    chromium = next(filter(None, map(shutil.which, names)))
    launcher = tmp_path / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {" ".join(hosts[VISITOR])} {chromium} "$@"\n')
    launcher.chmod(0o700)
    project = tmp_path / "team.db"
    khenche("annotate", "create", SAMPLE, "-o", project, "--annotators", "An")

    with (
        serving_on(hosts[SERVER], tmp_path, "annotate", "serve", project),
        serving_on(hosts[SERVER], tmp_path, "serve") as service,
        browser.browser_type.launch(executable_path=launcher, args=["--no-proxy-server"]) as guest,
    ):
        page = guest.new_page()
        page.goto(khenche("annotate", "links", project).stdout.split()[-1])
        assert not page.evaluate("isSecureContext")
        page.get_by_role("button", name="Khen").click()
        expect(page.locator("#saved")).to_have_text("✓ Đã lưu", timeout=60_000)

        page.goto(service)
        page.locator("#key").fill("s3cret")
        page.keyboard.press("Enter")
        page.locator("#file").set_input_files(SAMPLE)
        expect(page.frame_locator("iframe").locator("h1")).to_be_visible(timeout=120_000)
