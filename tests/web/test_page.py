"""The page in headless Chromium. Set DAJARE_SCREENSHOTS to a folder to keep a picture of each test's end."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

RAIN = "雨が降りそうなので傘を持って出かけた。"
expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser, client, request):
    """Opens the page. Each test also checks that no script failed, and that nothing was asked of another host."""
    pages, urls, faults = [], [], []

    def visit(locale="ja-JP", **options):
        page = browser.new_page(locale=locale, **options)
        page.on("request", lambda asked: urls.append(asked.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(str(client.base_url))
        pages.append(page)
        return page

    yield visit
    for page in pages:
        if folder := os.environ.get("DAJARE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{request.node.originalname}.png"), full_page=True)
        page.close()
    assert faults == [] and urls and all(url.startswith(str(client.base_url)) for url in urls)


def ask(page, text, button):
    page.fill("#text", text)
    page.click(button)
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return page.text_content("#status")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_rewriting_by_keyboard_alone(visit, rewriter):
    page, expected = visit(permissions=["clipboard-read", "clipboard-write"]), rewriter.generate(RAIN).candidates
    expect(page.get_by_label("日本語の文")).to_be_focused()
    page.keyboard.insert_text(RAIN)
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("候補 5 件")
    assert texts(page, ".sentence") == [candidate.text for candidate in expected]
    assert texts(page, ".sentence .echo") == [candidate.echo for candidate in expected]
    assert list(map(float, texts(page, ".score"))) == pytest.approx([c.score for c in expected], abs=0.0051)
    assert [bool(re.fullmatch("[ァ-ー]*カサ[ァ-ー]*", reading)) for reading in texts(page, ".reading")] == [True] * 5

    for key in ["Tab"] * 5 + ["Enter"]:  # past the two buttons and the two examples
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_text("コピーしました")
    assert page.evaluate("navigator.clipboard.readText()") == expected[0].text
    for key in ["Tab"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#results li").nth(5)).to_be_focused()


def test_enter_that_confirms_a_conversion_does_not_submit(visit):
    page = visit()
    page.fill("#text", "布団が吹っ飛んだ")
    page.dispatch_event("#text", "keydown", {"key": "Enter", "isComposing": True})
    page.press("#text", "Shift+Enter")
    assert (page.text_content("#status"), page.input_value("#text")) == ("", "布団が吹っ飛んだ\n")
    page.press("#text", "Control+Enter")
    expect(page.locator("#status")).to_have_text("ダジャレです")


def test_markup_stays_text_and_emoji_do_not_move_the_marks(visit):
    page, text = visit(), "😀𠮷👨‍👩‍👧<img src=x onerror=alert(1)>。布団が吹っ飛んだ"
    assert ask(page, text, "#check") == "ダジャレです"
    assert (texts(page, ".sentence"), texts(page, ".sentence mark")) == ([text], ["布団", "吹っ飛ん"])
    assert page.locator("main img").count() == 0
    # Were a script ever to try, the browser would refuse.
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }") == "TypeError"


@pytest.mark.parametrize(
    ("spans", "marks"),
    [([[1, 3], [1, 3]], ["いう"]), ([[2, 4], [0, 3]], ["😀い", "う", "え"])],
    ids=["same", "overlap"],
)
def test_spans_that_overlap_repeat_no_character(visit, spans, marks):
    page, answer = visit(), {"text": "😀いうえお", "is_pun": True, "score": 0.9, "reading": "", "spans": spans}
    page.route("**/api/detect", lambda route: route.fulfill(json=answer))
    ask(page, "あ", "#check")
    assert (texts(page, ".sentence"), texts(page, ".sentence mark")) == (["😀いうえお"], marks)


def test_the_language_follows_the_browser_and_can_be_switched(visit):
    page = visit("de-DE")
    assert ask(page, "電車で会社に行った。", "#check") == "That does not look like a pun"
    english = texts(page, "[data-word]")
    page.get_by_role("button", name="日本語").click()
    assert page.text_content("#status") == "ダジャレではなさそうです"
    assert all(ja and en and ja != en for ja, en in zip(texts(page, "[data-word]"), english, strict=True))
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "ja")


def test_each_cause_is_given_in_japanese(visit):
    page = visit()
    for text, button, cause in [
        ("　", "#rewrite", "文を入力してください。"),
        ("hello", "#rewrite", "日本語の文を"),
        ("ぬぽぺ", "#rewrite", "この文の言葉に"),
        ("雨が降ったので、" * 60, "#rewrite", "一文が長すぎます"),
        ("あ" * 2001, "#rewrite", "長すぎます。2,000 文字以内"),
        ("あ" * 20_001, "#check", "長すぎます。20,000 文字以内"),
    ]:
        assert ask(page, text, button).startswith(cause)
    page.route("**/api/*", lambda route: route.abort())
    assert ask(page, RAIN, "#rewrite").startswith("サーバーにつながりません")


def test_a_later_question_replaces_a_slow_one(visit):
    page = visit()
    page.route("**/api/generate", lambda route: None)
    page.fill("#text", RAIN)
    with page.expect_request("**/api/generate"):
        page.click("#rewrite")
    assert page.text_content("#status") == "考え中…"
    with page.expect_event("requestfailed"):
        assert ask(page, "布団が吹っ飛んだ", "#check") == "ダジャレです"


def test_a_phone_needs_no_sideways_scroll(visit):
    page = visit(viewport={"width": 320, "height": 568}, is_mobile=True, has_touch=True, color_scheme="dark")
    page.get_by_role("button", name="週末に").tap()
    expect(page.locator("#results li").first).to_be_in_viewport()
    ask(page, f"https://a.test/{'x' * 80} で傘を買った。", "#check")
    page.tap("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert min(button.bounding_box()["height"] for button in page.locator("button:visible").all()) >= 44
