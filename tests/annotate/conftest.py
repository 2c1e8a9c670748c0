import csv
import itertools
import json
import random
import re
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import httpx
import pytest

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

    def desk(self):
        return self.http.get("desk").raise_for_status().json()

    def save(self, review, polarity, aspects=None):
        label = {"polarity": polarity, "aspects": aspects or {}}
        return self.http.put(f"labels/{review['id']}", json=label)

    def undo(self, review):
        return self.http.delete(f"labels/{review['id']}")

    def work(self, judge, limit=None):
        """Label what is waiting, and give the reviews as they were shown."""
        seen, review = [], self.desk()["review"]
        while review and len(seen) != limit:
            seen.append(review)
            label = judge(review["text"]) if callable(judge) else judge
            label = {"polarity": label} if isinstance(label, str) else label
            review = self.save(review, **label).raise_for_status().json()["review"]
        return seen


class Team:
    """A project, run through the real command and the real server."""

    def __init__(self, khenche, folder, stack):
        self._khenche, self._stack = khenche, stack
        self.folder, self.path = folder, folder / "bank.db"

    def create(self, texts, *options):
        with (self.folder / "raw.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("Mã", "Nội dung"), *enumerate(texts)])
        done = self._khenche(
            "annotate", "create", self.folder / "raw.csv", "-o", self.path, *options
        )
        self.notes = done.stderr
        return done

    def start(self, texts, *options):
        assert self.create(texts, *options).returncode == 0, self.notes
        return self.serve()

    def serve(self, port=0):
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
        people = [Person(line.split()[-1]) for line in self.run("links", *options).splitlines()]
        for person in people:
            self._stack.callback(person.http.close)
        return people

    def attempt(self, command, *options):
        return self._khenche("annotate", command, self.path, *options, cwd=self.folder)

    def run(self, command, *options):
        done = self.attempt(command, *options)
        assert done.returncode == 0, done.stderr
        self.notes = done.stderr
        return done.stdout

    def status(self):
        return json.loads(self.run("status", "--json"))

    def export(self, *options):
        self.run("export", "-o", "out.jsonl", "--overwrite", *options)
        lines = (self.folder / "out.jsonl").read_text("utf-8").splitlines()
        return {record["text"]: record for record in map(json.loads, lines)}

    def query(self, sql):
        with closing(sqlite3.connect(self.path)) as db:
            return db.execute(sql).fetchall()


@pytest.fixture
def team(khenche, tmp_path):
    with ExitStack() as stack:
        yield Team(khenche, tmp_path, stack)


@pytest.fixture(scope="session")
def refused():
    def check(done, words):
        assert done.returncode == 1
        assert words in done.stderr
        assert len(done.stderr.splitlines()) == 1

    return check
