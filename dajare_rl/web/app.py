"""The routes: the page's files, and the API."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from dajare_rl.classifier import MAX_CHARACTERS, Detector
from dajare_rl.classifier.rater import MAX_RATED_CHARACTERS, Rater
from dajare_rl.generation.borrowing import fault_of_word
from dajare_rl.io.answers import Answer, detections, echo_list, ratings, rewrite
from dajare_rl.io.records import Record
from dajare_rl.japanese import sensitive_topics
from dajare_rl.rewriter import THREADS, Rewriter
from dajare_rl.web import schema
from dajare_rl.web.guard import Guard
from dajare_rl.web.parsing import parse
from dajare_rl.web.worker import Batcher, Steps, Worker

MAX_BODY_BYTES = 500_000
PAGE = Path(__file__).with_name("page")
# Named here, because Windows' registry can call a script text/plain, and the browser then refuses it.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Left alone, FastAPI reports to any OpenTelemetry provider that the process or its environment sets up.
NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)
REFUSALS: dict[int | str, dict[str, Any]] = {
    422: {"model": schema.Refusal, "description": "A field is wrong"},
    503: {"model": schema.Refusal, "description": "The queue is full"},
}


@dataclass(frozen=True)
class Models:
    rewriter: Rewriter
    detector: Detector
    rater: Rater


def create_app(models: Models, hosts: Sequence[str], stopping: Callable[[], bool]) -> FastAPI:
    """`hosts` are the Host headers that are answered. Once `stopping` holds, waiting texts are refused."""
    app = FastAPI(
        title="dajare",
        summary="Rewrite Japanese sentences into puns, and detect and rate puns.",
        version=version("dajare-rl"),
        docs_url=None,  # both of FastAPI's viewers load their code from other hosts
        redoc_url=None,
        telemetry=NO_TELEMETRY,
        responses=REFUSALS,
        exception_handlers={HTTPException: _refused, RequestValidationError: _invalid},
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False),
            Middleware(Guard),
            Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES),
        ],
    )
    # What runs a language model has a queue of its own, so that the quick routes never wait for it.
    slow, quick = Worker(stopping, THREADS), Worker(stopping, 1)
    detecting = Batcher(quick, partial(detections, models.detector.detect, sensitive_topics, longest=MAX_CHARACTERS))

    @app.post("/api/generate", response_model=schema.Rewrites | schema.RewritesBatch)
    async def generate(asked: schema.TextsToRewrite, request: Request) -> Response:
        """Rewrite a text into puns, or write puns about a topic. The best comes first."""
        options: dict[str, Any] = {"n": asked.n, "seed": asked.seed, "min_score": asked.min_score} | asked.controls()

        def work(record: Record) -> Steps:
            if record.error:
                yield rewrite(record, None)
            elif asked.about:
                yield rewrite(record, models.rewriter.about(record.text, **options))
            else:
                for result in models.rewriter.steps(record.text, **options):
                    yield None if result is None else rewrite(record, result)

        return _respond(asked, await slow.run(request, work, asked.records()))

    @app.post("/api/echoes", response_model=schema.Echoes)
    async def echoes(asked: schema.WordToEcho, request: Request) -> Response:
        """List words and phrases that sound like a word."""
        if fault := fault_of_word(asked.word):
            raise HTTPException(422, fault)

        def work(record: Record) -> Steps:
            yield echo_list(record.text, models.rewriter.echoes(record.text, asked.n))

        (answer,) = await slow.run(request, work, [Record.of(1, asked.word)])
        return JSONResponse(answer)

    @app.post("/api/detect", response_model=schema.Detection | schema.DetectionBatch)
    async def detect(asked: schema.Texts, request: Request) -> Response:
        """Tell whether a text is a pun, and where the echo is."""
        return _respond(asked, await detecting.run(request, asked.records()))

    @app.post("/api/rate", response_model=schema.Rating | schema.RatingBatch)
    async def rate(asked: schema.Texts, request: Request) -> Response:
        """Give any pun a quality from 0 to 1."""

        def work(record: Record) -> Steps:
            yield from ratings(models.rater.rate, [record], MAX_RATED_CHARACTERS)

        return _respond(asked, await slow.run(request, work, asked.records()))

    @app.post("/api/parse", response_model=schema.Parse | schema.ParseBatch)
    async def parse_texts(asked: schema.Texts, request: Request) -> Response:
        """Split a text into sentences, and list the words that a pun could be asked on."""

        def work(record: Record) -> Steps:
            yield parse(record)

        return _respond(asked, await quick.run(request, work, asked.records()))

    @app.get("/api/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded."""
        return {"status": "ok", "version": app.version}

    for file in PAGE.iterdir():
        if file.suffix in MEDIA_TYPES:
            app.add_route("/" + file.name.removesuffix("index.html"), _sender(file), include_in_schema=False)
    return app


def _sender(file: Path) -> Callable[[Request], Awaitable[Response]]:
    content = file.read_bytes()

    async def send(_: Request) -> Response:
        return Response(content, media_type=MEDIA_TYPES[file.suffix])

    return send


def _respond(asked: schema.Texts, answers: list[Answer]) -> Response:
    return JSONResponse({"results": answers} if asked.texts else answers[0])


async def _refused(_: Request, error: HTTPException) -> Response:
    cause = "the body is not JSON in UTF-8" if error.status_code == 400 else error.detail
    return JSONResponse({"error": cause}, error.status_code, error.headers)


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own response repeats the input, and fails on input that is not valid Unicode."""
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return JSONResponse({"error": "the body is not valid JSON"}, 422)
    place = ".".join(map(str, fault["loc"][1:])) or "the body"
    return JSONResponse({"error": f"{place}: {fault['msg'].removeprefix('Value error, ')}"}, 422)
