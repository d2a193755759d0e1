import json
import re
import select
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import pytest
from opentelemetry import trace

from dajare_rl import Result, Rewriter
from dajare_rl.classifier import Detector
from dajare_rl.cli import main
from dajare_rl.generation.controls import Controls
from dajare_rl.web import app, connections, schema, worker
from dajare_rl.web.app import MAX_BODY_BYTES

PUN, PLAIN = "布団が吹っ飛んだ", "駅で傘を買った。"
JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("command", "options", "flags", "described"),
    [
        ("generate", {"n": 2, "seed": 7, "min_score": 0.3}, "-n 2 --seed 7 --min-score 0.3", schema.RewritesBatch),
        (
            "generate",
            {"on": "傘", "form": "closing", "register": "polite", "max_added": 20, "sample": True, "exclude": [PLAIN]},
            f"--on 傘 --form closing --register polite --max-added 20 --sample --exclude {PLAIN}",
            schema.RewritesBatch,
        ),
        ("detect", {}, "", schema.DetectionBatch),
        ("rate", {}, "", schema.RatingBatch),
    ],
)
def test_the_api_answers_as_the_command_does(
    client, rewriter, tmp_path, capsys, monkeypatch, command, options, flags, described
):
    texts = [f" 😀{PUN}　", PLAIN, "hello", "ぬぽぺ", "猫\ud800", "あ" * 20_001]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, texts)))
    monkeypatch.setattr(Rewriter, "load", lambda *_, **__: rewriter)
    assert main([command, "--input", str(tmp_path / "a.jsonl"), "--json", *flags.split()]) == 0
    printed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    batch = client.post(f"api/{command}", content=json.dumps({"texts": texts} | options), headers=JSON).json()
    assert batch == {"results": printed}
    assert ["error" in answer for answer in printed] == [False, False, command == "generate", False, True, True]
    assert client.post(f"api/{command}", json={"text": texts[0]} | options).json() == printed[0]
    # The description forbids other fields, so one that the answers gain has to be described too.
    assert len(described.model_validate(batch).results) == len(texts)


@pytest.mark.parametrize(
    ("argv", "body", "described"),
    [
        ("generate --about 傘 -n 2 --form inline", {"about": "傘", "n": 2, "form": "inline"}, schema.Rewrites),
        ("echoes 傘 -n 2", {"word": "傘", "n": 2}, schema.Echoes),
    ],
)
def test_a_word_is_answered_as_the_command_does(client, rewriter, capsys, monkeypatch, argv, body, described):
    monkeypatch.setattr(Rewriter, "load", lambda *_, **__: rewriter)
    assert main([*argv.split(), "--json"]) == 0
    answer = client.post(f"api/{argv.split()[0]}", json=body).json()
    assert answer == json.loads(capsys.readouterr().out) and described.model_validate(answer)
    assert len(answer.get("candidates") or answer["echoes"]) == 2


@pytest.mark.parametrize("word", ["", "　", "😀", "傘\ud800", "傘" * 31], ids=ascii)
def test_a_word_that_cannot_be_tried_gets_an_error(client, word):
    for path, name, status in [("api/generate", "about", 200), ("api/echoes", "word", 422)]:
        response = client.post(path, content=json.dumps({name: word}), headers=JSON)
        assert response.status_code == status and response.json()["error"]


def test_a_bare_word_is_a_topic(client):
    topics = [
        "傘",
        "佐藤さん",
        "東京タワー",
        "ありがとう",
        "おはようございます",
        "こんにちは",
        "モコリン",
        "お疲れさま",
    ]
    sentences = ["傘。", "今日寒い", "布団が吹っ飛んだ", "傘を買った", "はい、どうぞ", "傘\n猫", "傘" * 31]
    results = client.post("api/parse", json={"texts": topics + sentences}).json()["results"]
    assert [result["text"] for result in results if result["is_topic"]] == topics


def test_the_controls_hold_and_a_declined_text_has_a_reason(client):
    def generate(text=PLAIN, **controls):
        return client.post("api/generate", json={"text": text} | controls).raise_for_status().json()

    first, *others = generate(on="傘", form="inline", max_added=8)["candidates"]
    assert all("傘" in c["anchor"] and c["form"] == "inline" and len(c["text"]) <= 16 for c in [first, *others])
    assert first["text"] not in [c["text"] for c in generate(exclude=[first["text"]])["candidates"]]
    assert generate(on="猫") == {"source": PLAIN, "candidates": [], "reason": "the word 猫 is not in the text"}
    grave = "傘を買った日に祖父が亡くなった。"
    assert generate(grave)["reason"].startswith("declined") and generate(grave, allow_sensitive=True)["candidates"]


def test_parsing_gives_sentences_and_the_words_to_pun_on(client):
    texts = ["😀駅で傘を2本買った。\n傘は確認しています https://a.test/neko", "hello", "あ" * 20_001]
    batch = client.post("api/parse", json={"texts": texts}).json()
    parsed, english, long = schema.ParseBatch.model_validate(batch).results
    assert [sentence.span for sentence in parsed.sentences] == [(0, 11), (12, len(texts[0]))]
    assert parsed.sentences[0].reading == "エキデカサオニホンカッタ"
    assert parsed.words == ["駅", "傘", "買う", "確認"]
    assert english.error == "the text is not Japanese" and "limit of 20,000" in long.error


def test_an_empty_text_keeps_its_place(client):
    results = client.post("api/detect", json={"texts": ["　", PUN]}).json()["results"]
    assert [(r.get("error"), r["is_pun"]) for r in results] == [("the text is empty", False), (None, True)]


def test_texts_to_detect_share_calls_and_keep_their_places(client, monkeypatch):
    calls, judge = [], Detector.judge
    monkeypatch.setattr(Detector, "judge", lambda self, texts: calls.append(len(texts)) or judge(self, texts))
    texts = [PUN, "雨。" * worker.BATCH_CHARACTERS, "祖母が亡くなりました", "会社に行く"]
    results = client.post("api/detect", json={"texts": texts}).json()["results"]
    assert [result["text"] for result in results] == texts and calls == [3, 1]
    assert [result["is_pun"] for result in results] == [True, False, False, False]
    assert [result["sensitive"] for result in results] == [False, False, True, False]


def test_the_manuals_requests_work(client):
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text(encoding="utf-8")
    examples = re.findall(r"curl \S+/(api/\w+) .*?-d '(.*?)'\n(\{.*?\})\n", manual, re.DOTALL)
    assert len(examples) == 4
    for path, body, shown in examples:
        assert client.post(path, content=body.encode(), headers=JSON).json().keys() == json.loads(shown).keys()


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{}", 422, 'either "text" or "texts"'),
        ('{"text": "傘", "texts": ["傘"]}', 422, 'either "text" or "texts"'),
        ('{"text": "傘", "about": "傘"}', 422, 'either "text" or "texts" or "about"'),
        ('{"text": 3}', 422, "text: "),
        ('{"texts": []}', 422, "texts: "),
        (json.dumps({"texts": ["傘"] * 33}), 422, "at most 32"),
        ('{"text": "傘", "n": 0}', 422, "n: "),
        ('{"text": "傘", "min_score": NaN}', 422, "min_score: "),
        ('{"text": "傘", "form": "haiku"}', 422, "form: "),
        ('{"text": "傘", "max_added": 0}', 422, "max_added must be at least 1"),
        ('{"text": "傘", "on": " "}', 422, "on must be a word"),
        ('{"text": "傘", "on": "\\ud800"}', 422, "not valid Unicode"),
        ('{"text": "傘", "exclude": "傘"}', 422, "exclude: "),
        ('{"text": "傘", "sample": "no"}', 422, "sample: "),
        ('{"text": "傘", "sead": 1}', 422, "sead: "),
        ('{"\\ud800": 1}', 422, "unicode"),
        ('{"text": ', 422, "not valid JSON"),
        ('{"text": "傘"}'.encode("cp932"), 400, "UTF-8"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_request_gets_one_line_with_the_cause(client, body, status, cause):
    response = client.post("api/generate", content=body, headers=JSON)
    assert response.status_code == status and cause in response.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "puns.test", "origin": "https://puns.test"}, 200),
        ({"origin": "https://puns.test", "sec-fetch-site": "same-origin"}, 200),  # a proxy that rewrites Host
        ({"content-type": "Application/JSON; charset=utf-8"}, 200),
        ({"host": "other.test"}, 400),
        ({"host": "localhost.other.test", "sec-fetch-site": "same-origin"}, 400),
        ({"origin": "http://other.test"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:8000", "origin": "http://localhost:3000"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_who_may_post(client, headers, status):
    response = client.post("api/detect", json={"text": PUN}, headers=headers)
    assert response.status_code == status and "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("size", "status"), [(MAX_BODY_BYTES, 200), (MAX_BODY_BYTES + 1, 413)])
def test_the_body_has_a_limit(client, chunked, size, status):
    body = b'{"text": "a"}'.ljust(size)
    assert client.post("api/detect", content=iter([body]) if chunked else body, headers=JSON).status_code == status


def test_the_api_is_described_without_the_viewers_from_other_hosts(client):
    assert [client.get(path).status_code for path in ["docs", "redoc", "app.py"]] == [404] * 3
    described = client.get("openapi.json").json()
    assert set(described["paths"]) == {
        "/api/generate",
        "/api/detect",
        "/api/rate",
        "/api/echoes",
        "/api/parse",
        "/api/health",
    }
    asked = described["components"]["schemas"]["TextsToRewrite"]["properties"]
    assert all(asked[control.name]["description"] for control in fields(Controls))
    assert "code points" in described["components"]["schemas"]["Candidate"]["properties"]["spans"]["description"]


class Held:
    """Stands in for the rewriter, with a step for each word. It stays on its first until it is released."""

    def __init__(self):
        self.texts, self.entered, self.released = [], threading.Event(), threading.Event()

    def steps(self, text, *_, **__):
        for word in (words := text.split()):
            self.texts.append(word)
            self.entered.set()
            assert self.released.wait(120)
            yield Result(text) if word is words[-1] else None


@pytest.fixture(params=[["a", "b", "c"], ["a b c"]], ids=["batch", "paragraph"])
def busy(serve, request, monkeypatch):
    """A server whose one thread is held on the first of three steps, and the connection that asked for them."""
    monkeypatch.setattr(app, "THREADS", 1)
    held = Held()
    server, client = serve(held)
    with send(client, request.param) as connection:
        assert held.entered.wait(120)
        yield held, server, client, connection
        held.released.set()


def connect(client, sent):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=60)
    connection.sendall(sent)
    return connection


def posting(texts):
    body = json.dumps({"texts": texts})
    head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"POST /api/generate HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()


def send(client, texts):
    """Post without waiting for the answer."""
    return connect(client, posting(texts))


def status_of(connection):
    return int(connection.recv(4096).split()[1])


def test_a_long_generate_holds_up_neither_detect_nor_the_next_sentence(busy):
    held, _, client, batch = busy
    with send(client, ["single"]) as single:
        assert client.post("api/detect", json={"text": PUN}).json()["is_pun"]
        assert held.texts == ["a"]
        held.released.set()
        assert (status_of(single), status_of(batch)) == (200, 200)
    assert held.texts == ["a", "single", "b", "c"]


def test_two_requests_are_worked_on_at_once(serve):
    class Meeting:
        both = threading.Barrier(2, timeout=30)

        def steps(self, text, **_):
            self.both.wait()
            yield Result(text)

    _, client = serve(Meeting())
    with send(client, ["a"]) as first, send(client, ["b"]) as second:
        assert (status_of(first), status_of(second)) == (200, 200)


def test_a_full_queue_refuses_and_then_recovers(busy, monkeypatch):
    held, _, client, batch = busy
    monkeypatch.setattr(worker, "MAX_REQUESTS", 1)
    refused = client.post("api/generate", json={"text": "x"})
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "5") and "busy" in refused.json()["error"]
    held.released.set()
    assert status_of(batch) == 200
    assert client.post("api/generate", json={"text": "x"}).status_code == 200


def test_the_texts_of_a_client_that_left_are_dropped(busy):
    held, _, client, batch = busy
    batch.close()
    client.get("api/health")  # after this round trip, the server has seen the close
    held.released.set()
    client.post("api/generate", json={"text": "x"})
    assert held.texts == ["a", "x"]


def test_stopping_does_not_wait_for_the_queue(busy):
    held, server, _, batch = busy
    server.should_exit = True
    held.released.set()
    assert (status_of(batch), held.texts) == (503, ["a"])


@pytest.mark.parametrize(
    "sent",
    [b"", b"POST /api/gen", posting(["a"])[:-3], posting([""]) + posting(["a"])[:-3]],
    ids=["nothing", "half a head", "half a body", "half a second request"],
)
@pytest.mark.parametrize("trickle", [b"", b" "])
def test_a_half_sent_request_is_timed_out(client, monkeypatch, capfd, sent, trickle):
    monkeypatch.setattr(connections, "CLIENT_SECONDS", 0.2)
    with connect(client, sent.replace(b"Length: 16", b"Length: 9999")) as connection, suppress(ConnectionError):
        for _ in range(1000):
            connection.sendall(trickle)
            if select.select([connection], [], [], 0.05)[0] and not connection.recv(4096):
                break
        else:
            pytest.fail("the connection was kept")
    assert client.get("api/health").status_code == 200 and capfd.readouterr().err == ""


def test_a_client_that_waits_or_idles_is_not_timed_out(serve, monkeypatch):
    monkeypatch.setattr(connections, "CLIENT_SECONDS", 0.5)
    _, client = serve(held := Held())
    with send(client, ["a"]) as connection:
        time.sleep(0.8)
        held.released.set()
        first = connection.recv(4096)
        time.sleep(0.8)
        connection.sendall(posting(["b"]))
        while first.count(b"200 OK") < 2:
            first += (more := connection.recv(4096))
            assert more


def test_a_paragraph_has_a_step_for_each_sentence(rewriter):
    text = "駅で傘を買った。" * 12
    *pauses, result = rewriter.steps(text)
    assert pauses and not any(pauses) and result == rewriter.generate(text)


def test_nothing_is_reported_to_a_telemetry_provider(serve, monkeypatch):
    class Provider(trace.TracerProvider):
        def get_tracer(self, name, *_, **__):
            asked.append(name)
            return trace.NoOpTracer()

    asked = []
    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    _, client = serve(Held())
    assert client.post("api/detect", json={"text": PUN}).status_code == 200 and asked == []


def test_sixteen_clients_each_get_their_own_answer(client):
    asked = [(path, {"text": f"{n}本の傘がかさばる"}) for n in range(8) for path in ["api/generate", "api/detect"]]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda one: client.post(one[0], json=one[1]).raise_for_status().json(), asked))
    assert [answer.get("source") or answer["text"] for answer in answers] == [body["text"] for _, body in asked]
