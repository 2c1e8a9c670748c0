import asyncio
import http.client
import json
import runpy
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import psutil
import pytest
from fastapi.testclient import TestClient

from khenche import Analyzer
from khenche.schema import Opinion, Remark, Result, field_names
from khenche.service import app
from khenche.web import guards, hosting

SECRET = "Phòng 1408 rất bẩn"


def begin_request(server, length, path="/analyze"):
    """Send only the headers. With no length, the body is to come in chunks."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.putrequest("POST", path)
    connection.putheader(
        *("Content-Length", length) if length else ("Transfer-Encoding", "chunked")
    )
    connection.endheaders()
    return closing(connection)


def wait_for_backlog(server, size):
    line = f'khenche_backlog_requests{{route="/analyze"}} {size}.0'
    deadline = time.monotonic() + 30
    while line not in server.client.get("/metrics").text:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("options", [{}, {"domain": "hotel"}, {"domain": "General"}])
def test_results_are_the_librarys(server, reviews, expected, options):
    reply = server.client.post("/analyze", json={"texts": reviews, **options})
    assert reply.json() == {"results": expected(reviews, **options)}


def test_no_texts_give_no_results(server):
    assert server.client.post("/analyze", content='{"texts": []}').json() == {"results": []}


def test_a_users_model_is_served_and_described(serving, own_model, tmp_path, reviews, expected):
    model = Analyzer.load(own_model(tmp_path / "model", "OWN_"))
    with serving("--model", model.folder) as server:
        described = server.client.get("/domains").json()
        results = server.client.post("/analyze", json={"texts": reviews}).json()["results"]
    assert described["domains"] == {name: list(own) for name, own in model.domains.items()}
    assert results == expected(reviews, model=model)
    assert described["aspect_names"]["en"]["hotel"]["OWN_SERVICE#GENERAL"] == "Lễ tân 24h"


def test_half_an_emoji_fails_nothing_and_moves_no_offset(server, expected):
    texts = ["\ud83d 😍 Phòng rất bẩn", "Phòng rất bẩn \ude0d\ud83d", "\ud83d", "\\ud83d Phòng bẩn"]
    reply = server.client.post("/analyze", content=json.dumps({"texts": texts}))
    assert reply.json() == {"results": expected(texts)}


def test_the_openapi_document_has_every_field_of_a_result(server):
    described = server.client.get("/openapi.json").json()["components"]["schemas"]
    for record in (Result, Opinion, Remark):
        assert tuple(described[record.__name__]["required"]) == field_names(record)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        pytest.param("", "Invalid JSON", id="empty"),
        pytest.param(f'{{"texts": ["{SECRET}"', "Invalid JSON", id="cut short"),
        pytest.param(b'{"texts": ["\xff 1408"]}', "Invalid JSON", id="not UTF-8"),
        pytest.param('{"texts": ' + "[" * 100_000, "recursion limit", id="deep"),
        pytest.param('{"texts": [NaN]}', "texts.0", id="NaN"),
        pytest.param('{"texts": [' + "9" * 5000 + "]}", "", id="huge number"),
        pytest.param(json.dumps({"texts": SECRET}), "texts: ", id="one string"),
        pytest.param(json.dumps([SECRET]), "body: ", id="no object"),
        pytest.param(json.dumps({"texts": [], SECRET: 1}), "not permitted", id="unknown field"),
        pytest.param(json.dumps(dict.fromkeys(range(500))), "Unknown fields", id="many fields"),
        pytest.param('{"texts": [], "domain": "hotle"}', "Choose from: auto", id="domain"),
        pytest.param(json.dumps({"texts": ["a"] * 10_001}), "at most 10000", id="many texts"),
        pytest.param(json.dumps({"texts": ["a" * 1_000_001]}), "at most 1000000", id="long text"),
    ],
)
def test_a_bad_body_is_refused_without_being_quoted(server, body, cause):
    reply = server.client.post("/analyze", content=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert "1408" not in reply.text


@pytest.mark.parametrize(("path", "limit"), [("/analyze", 10), ("/report?name=a.csv", 50)])
def test_an_oversized_body_is_refused_unread(server, path, limit):
    with begin_request(server, limit * 10**6 + 1, path) as connection:
        reply = connection.getresponse()
        assert reply.status == 413
        assert f"{limit} MB" in json.load(reply)["detail"]


def test_an_endless_chunked_body_is_refused(server):
    with begin_request(server, None) as connection:
        for _ in range(11):
            connection.send(b"%x\r\n%b\r\n" % (10**6, b" " * 10**6))
        assert connection.getresponse().status == 413


@pytest.mark.parametrize(
    ("requests", "sent"),
    [(app.MAX_WAITING_REQUESTS, 1), (5, app.MAX_WAITING_BYTES // 5)],
    ids=["requests", "bytes"],
)
def test_a_full_backlog_refuses_work_and_recovers(server, requests, sent):
    with ExitStack() as waiting:
        for _ in range(requests):
            waiting.enter_context(begin_request(server, sent + 1)).send(b" " * sent)
        wait_for_backlog(server, requests)
        for _ in range(50):
            server.client.get("/health").raise_for_status()
        refused = server.client.post("/analyze", json={"texts": ["Tốt"]})
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    wait_for_backlog(server, 0)
    assert server.client.post("/analyze", json={"texts": ["Tốt"]}).status_code == 200


def test_a_stalled_body_gives_up_its_place(analyzer, monkeypatch):
    async def stalling():
        yield b'{"texts": ['
        await asyncio.Event().wait()

    async def post():
        transport = httpx.ASGITransport(app.create_app(analyzer))
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.post("http://localhost/analyze", content=stalling())

    monkeypatch.setattr(guards, "STALL_SECONDS", 0.05)
    assert asyncio.run(post()).status_code == 408


def test_health_answers_during_work_and_sigterm_lets_it_finish(serving):
    body = json.dumps({"texts": [f"{SECRET}, lễ tân khó chịu. " * 8] * 3000}).encode()
    with serving() as server, begin_request(server, len(body)) as connection:
        assert server.client.post("/analyze", json={"texts": SECRET}).status_code == 422
        assert server.client.get("/", params={"text": SECRET}).status_code == 200
        connection.send(body)
        wait_for_backlog(server, 1)
        assert server.client.get("/health").json()["status"] == "ok"
        server.process.terminate()
        assert len(json.load(connection.getresponse())["results"]) == 3000
        assert server.process.communicate(timeout=60)[0] == ""
        assert server.process.returncode == 0


def test_a_fault_is_logged_without_its_message(caplog):
    faulty = Analyzer.load()
    faulty.analyze_many = lambda texts, domain: int(texts[0])
    client = TestClient(app.create_app(faulty), base_url="http://localhost")
    reply = client.post("/analyze", json={"texts": [SECRET]})
    assert reply.status_code == 500
    assert "ValueError" in caplog.text
    assert SECRET not in caplog.text + reply.text


def test_many_clients_each_get_their_own_reply():
    benchmark = runpy.run_path(Path(__file__).parents[2] / "benchmarks/service_load.py")
    reviews = [f"{'Rất ' * (size % 7)}bẩn, phòng {size} nhỏ" for size in range(900)]
    load = benchmark["measure_service"](reviews, clients=64, requests=300, per_request=3)
    assert (load.errors, load.mixed_up, len(load.memory_mb)) == (0, 0, 10)


def test_requests_that_wait_together_keep_their_own_domains_and_errors(server, reviews, expected):
    domains = ["hotel", "hotel", "hotle", "auto", "phone"] * 20
    bodies = [{"texts": reviews[n % 9 :], "domain": domain} for n, domain in enumerate(domains)]
    with ThreadPoolExecutor(32) as clients:
        replies = list(clients.map(lambda body: server.client.post("/analyze", json=body), bodies))
    for body, reply in zip(bodies, replies, strict=True):
        if body["domain"] == "hotle":
            assert reply.status_code == 422
        else:
            assert reply.json() == {"results": expected(**body)}


def test_metrics_count_work_under_fixed_labels(server):
    before = server.metric("khenche_reviews_total")
    server.client.post("/analyze", json={"texts": ["Tốt", "Tệ"]})
    server.client.request("INVENTED", "/invented")
    assert server.metric("khenche_reviews_total") == before + 2
    metrics = server.client.get("/metrics").text
    assert 'khenche_requests_total{route="other",status="404"}' in metrics
    assert "invented" not in metrics.lower()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example:9"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_websites_cannot_drive_it(server, headers, status):
    reply = server.client.post("/analyze", json={"texts": []}, headers=headers)
    assert reply.status_code == status
    assert "default-src 'self'" in reply.headers["content-security-policy"]


def test_a_key_guards_everything_but_the_page_and_health(serving):
    with serving(key="s3cret") as server:
        for header in (b"", b"Bearer wrong", b"Basic s3cret", b"Bearer \xff"):
            server.client.headers = {"Authorization": header}
            for route in ("POST /analyze", "POST /report", "GET /domains", "GET /metrics"):
                assert server.client.request(*route.split()).status_code == 401
        assert server.client.get("/health").status_code == 200
        assert server.client.get("/").status_code == 200
        headers = {"Authorization": "Bearer s3cret", "Host": "reviews.example"}
        assert server.client.post("/analyze", json={"texts": []}, headers=headers).is_success


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}


def test_any_other_address_needs_a_key(khenche, monkeypatch, tmp_path):
    monkeypatch.setenv("KHENCHE_API_KEY", " ")
    # With no model to load, nothing can come to listen even if the check fails.
    refused = khenche("serve", "--host", "0.0.0.0", "--model", tmp_path)
    assert refused.returncode == 1
    assert "KHENCHE_API_KEY" in refused.stderr
    assert not any(map(hosting.is_loopback, ["", "::", "localhost.example", "0"]))


def test_a_busy_port_is_named(khenche, server):
    refused = khenche("serve", "--port", server.port)
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"Error: Port {server.port} is in use.")
