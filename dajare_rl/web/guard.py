"""What keeps other sites out of the server, and the page away from other sites."""

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    # With Trusted Types and no policy, the browser refuses every way of turning a string into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_cross_site(headers: Headers) -> bool:
    """Browsers send Sec-Fetch-Site to loopback and over HTTPS, and Origin with any post. Bots send neither."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def refusal(scope: Scope) -> JSONResponse | None:
    if scope["method"] != "POST":
        return None
    headers = Headers(scope=scope)
    if is_cross_site(headers):
        return JSONResponse({"error": "a page of another site may not post here"}, 403)
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return JSONResponse({"error": "send JSON, with the header Content-Type: application/json"}, 415)
    return None


class Guard:
    """Plain ASGI, because behind Starlette's BaseHTTPMiddleware a route cannot tell that its client has left."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refused = refusal(scope) if scope["type"] == "http" else None
        await (refused or self.app)(scope, receive, with_headers)
