import csv
import itertools
import json
import random
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, chdir, closing

import httpx
import pytest
import uvicorn
from click.testing import CliRunner

from khenche.annotate.app import create_app
from khenche.annotate.database import open_project
from khenche.cli.annotate import annotate
from khenche.errors import KhencheError
from khenche.web import hosting

# Invented reviews of a bank, put together from phrases whose labels are known.
PHRASES = {
    "ỨNG DỤNG": {
        "positive": ["ứng dụng chạy rất mượt", "app dễ dùng", "giao diện đẹp và nhanh"],
        "negative": ["ứng dụng hay bị treo", "app lỗi liên tục", "giao diện rối và chậm"],
    },
    "PHÍ": {
        "positive": ["phí chuyển khoản rẻ", "miễn phí duy trì rất thích", "biểu phí hợp lý"],
        "negative": ["phí thường niên quá cao", "trừ phí vô lý", "phí rút tiền đắt"],
    },
    "NHÂN VIÊN": {
        "positive": ["nhân viên nhiệt tình", "giao dịch viên dễ thương", "tư vấn viên chu đáo"],
        "negative": ["nhân viên khó chịu", "giao dịch viên cáu gắt", "tư vấn viên thờ ơ"],
    },
}


@pytest.fixture(scope="session")
def truth():
    """Reviews with their right labels."""
    reviews = {}
    for pair in itertools.permutations(PHRASES, 2):
        for polarities in itertools.product(("positive", "negative"), repeat=2):
            aspects = dict(zip(pair, polarities, strict=True))
            polarity = polarities[0] if len(set(polarities)) == 1 else "neutral"
            for phrases in itertools.product(*(PHRASES[name][aspects[name]] for name in pair)):
                text = f"{', '.join(phrases).capitalize()}."
                reviews[text] = {"polarity": polarity, "aspects": aspects}
    return dict(random.Random(0).sample(list(reviews.items()), len(reviews)))


class Person:
    """Does what the page does, over HTTP."""

    def __init__(self, link):
        self.link = link
        url, self.token = link.split("#")
        self.http = httpx.Client(
            base_url=f"{url}api/",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=60,
            trust_env=False,
        )

    def look(self, task=None):
        path = f"tasks/{task['review'] if task else 'next'}"
        return self.http.get(path).raise_for_status().json()

    def save(self, task, polarity, aspects=None):
        """Save from a page that shows `task`."""
        label = {"polarity": polarity, "aspects": aspects or {}}
        body = {"label": label, "based_on": task["version"], "suggestion": task["suggestion"]}
        return self.http.put(f"tasks/{task['review']}", json=body)

    def correct(self, task, polarity, aspects=None):
        return self.save(self.look(task)["task"], polarity, aspects)

    def work(self, judge, limit=None):
        """Label what is waiting, and give the tasks as they were shown."""
        seen, task = [], self.look()["task"]
        while task and len(seen) != limit:
            seen.append(task)
            label = judge(task["text"]) if callable(judge) else judge
            label = {"polarity": label} if isinstance(label, str) else label
            task = self.save(task, **label).raise_for_status().json()["task"]
        return seen


class Team:
    """A project, run through the real commands and server. For speed they share this process."""

    def __init__(self, folder, stack):
        self._stack = stack
        self.folder, self.path = folder, folder / "bank.db"

    def create(self, texts, *options):
        with (self.folder / "raw.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("Mã", "Nội dung"), *enumerate(texts)])
        return self.command("create", "raw.csv", "-o", self.path, *options)

    def start(self, texts, *options):
        assert self.create(texts, *options).exit_code == 0
        return self.serve()

    def serve(self):
        project = self._stack.enter_context(open_project(self.path))
        listener = self._stack.enter_context(hosting.listen("127.0.0.1", 0))
        config = uvicorn.Config(create_app(project, local_only=True), log_config=None, ws="none")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(setattr, server, "should_exit", True)
        self.url = hosting.url_of(listener)
        return self.people()

    def serve_in_a_process(self, port=0):
        command = ["-m", "khenche", "annotate", "serve", self.path, "--port", str(port)]
        self.server = self._stack.enter_context(
            subprocess.Popen(
                [sys.executable, *command],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
        )
        self._stack.callback(self.server.kill)
        self.greeting = self.server.stdout.readline()
        address = re.search(r"http://127\.0\.0\.1:(\d+)", self.greeting)
        assert address, self.greeting + self.server.stdout.read()
        self.url, self.port = address[0], int(address[1])
        return self.people()

    def kill(self):
        self.server.kill()
        self.server.wait()

    def people(self, *options):
        tokens = re.findall("#(.*)", self.run("links", *options))
        people = [Person(f"{self.url}/#{token}") for token in tokens]
        for person in people:
            self._stack.callback(person.http.close)
        return people

    def attempt(self, command, *options):
        return self.command(command, self.path, *options)

    def run(self, command, *options):
        done = self.attempt(command, *options)
        assert done.exit_code == 0, (done.exception, done.stderr)
        return done.stdout

    def command(self, *arguments):
        with chdir(self.folder):
            done = CliRunner().invoke(annotate, list(map(str, arguments)))
        self.notes = done.stderr
        return done

    def status(self):
        return json.loads(self.run("status", "--json"))

    def export(self, *options):
        self.run("export", "-o", "out.jsonl", "--overwrite", *options)
        lines = (self.folder / "out.jsonl").read_text("utf-8").splitlines()
        return {record["text"]: record for record in map(json.loads, lines)}

    def query(self, sql):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(sql).fetchall()


@pytest.fixture
def team(tmp_path):
    with ExitStack() as stack:
        yield Team(tmp_path, stack)


@pytest.fixture(scope="session")
def refused():
    def check(done, words):
        assert isinstance(done.exception, KhencheError)
        assert words in str(done.exception)

    return check
