"""The page in headless Chromium. Set DAJARE_SCREENSHOTS to a folder to keep a picture of each test's end."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

RAIN, UMBRELLA = "雨が降りそうなので傘を持って出かけた。", "駅で傘を買った。"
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
    return press(page, button)


def press(page, button):
    page.click(button)
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return page.text_content("#status")


def press_by_keyboard(page, button):
    for _ in range(30):
        page.keyboard.press("Tab")
        if button.evaluate("button => button === document.activeElement"):
            return page.keyboard.press("Enter")
    pytest.fail("Tab does not reach the button")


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
    assert [bool(re.fullmatch("[ァ-ー ]*カサ[ァ-ー ]*", reading)) for reading in texts(page, ".reading")] == [True] * 5

    press_by_keyboard(page, page.locator(".copy").first)
    expect(page.locator(":focus")).to_have_text("コピーしました")
    assert page.evaluate("navigator.clipboard.readText()") == expected[0].text
    press_by_keyboard(page, page.locator("#more"))
    expect(page.locator("#results li")).to_have_count(6)
    expect(page.locator("#more")).to_be_focused()


def test_tapping_a_word_puns_on_it_and_tapping_it_again_lets_go(visit):
    page = visit()
    ask(page, UMBRELLA, "#rewrite")
    free = texts(page, ".sentence")
    assert texts(page, "#words button") == ["駅", "傘", "買う"]
    press(page, "#words button:text-is('傘')")
    assert {"傘" in anchor for anchor in texts(page, ".sentence .anchor")} == {True}
    assert texts(page, "[aria-pressed=true]:focus") == ["傘"]
    press(page, "#words button:text-is('傘')")
    assert texts(page, ".sentence") == free and texts(page, "[aria-pressed=true]") == []


def test_a_bare_word_gets_puns_that_stand_alone_and_its_echoes(visit, rewriter):
    page = visit()
    assert ask(page, " 傘 ", "#rewrite") == "「傘」のダジャレ"
    assert (read := texts(page, ".sentence")) == [candidate.text for candidate in rewriter.about("傘").candidates]
    assert page.text_content("#alike").split("、")[0] == rewriter.echoes("傘")[0].text
    press(page, "#more")
    assert texts(page, ".sentence") == [*read, rewriter.about("傘", 1, exclude=read).candidates[0].text]
    assert ask(page, "ぬぽぺ", "#rewrite").startswith("「ぬぽぺ」")


def test_options_shape_the_puns_and_show_while_they_are_folded(visit, rewriter):
    page, asked = visit(), []
    page.on("request", lambda request: request.url.endswith("generate") and asked.append(request.post_data_json))
    ask(page, RAIN, "#rewrite")
    page.click("#options summary")
    for label, choice in [("入れ方", "後ろにひと言"), ("口調", "です・ます調"), ("足す長さ", "12 文字まで")]:
        page.get_by_label(label).select_option(label=choice)
    press(page, "#options summary")
    controls = {"form": "closing", "register": "polite", "max_added": 12}
    assert asked[-1] == {"text": RAIN, "n": 5} | controls
    expected = rewriter.generate(RAIN, **controls).candidates
    assert texts(page, ".sentence") == [candidate.text for candidate in expected]
    expect(page.locator("#chosen")).to_have_text("後ろにひと言 / です・ます調 / 12 文字まで")


def test_another_is_appended_and_the_list_outlives_a_fault_and_the_last_pun(visit):
    page = visit()
    ask(page, RAIN, "#rewrite")
    read = texts(page, ".sentence")
    press(page, "#more")
    assert (longer := texts(page, ".sentence"))[:-1] == read and longer[-1] not in read
    page.route("**/api/generate", lambda route: route.abort())
    press(page, "#more")
    assert texts(page, ".sentence") == longer and page.text_content("#notice").startswith("サーバーにつながりません")
    page.route("**/api/generate", lambda route: route.fulfill(json={"candidates": [], "reason": "all were excluded"}))
    press(page, "#more")
    assert texts(page, ".sentence") == longer and page.text_content("#notice") == "ほかの案はもうありません。"
    expect(page.locator("#more")).to_be_hidden()


def test_a_reload_or_a_way_back_keeps_the_text_the_choices_and_the_puns(visit, client):
    page = visit()
    page.click("#options summary")
    page.select_option("#pun-form", "inline")
    ask(page, RAIN, "#rewrite")
    press(page, "#words button:text-is('傘')")
    puns = texts(page, ".sentence")
    page.fill("#text", "書きかけの文")
    for leave in [page.reload, lambda: (page.goto(f"{client.base_url}openapi.json"), page.go_back())]:
        leave()
        expect(page.locator(".sentence")).to_have_text(puns)
        assert (page.input_value("#text"), page.input_value("#pun-form")) == ("書きかけの文", "inline")
        assert texts(page, "[aria-pressed=true]") == ["傘"]


def test_the_page_works_where_storage_is_forbidden(visit):
    page = visit()
    forbid = "Object.defineProperty(window, name, { get() { throw new DOMException('', 'SecurityError') } })"
    page.add_init_script(f"for (const name of ['localStorage', 'sessionStorage']) {forbid}")
    page.reload()
    page.click("#language")
    assert ask(page, "布団が吹っ飛んだ", "#check") == "That is a pun"


def test_examples_can_be_undone(visit):
    page = visit()
    ask(page, RAIN, "#rewrite")
    puns = texts(page, ".sentence")
    for example in page.locator("[data-example]").all():
        example.click()
        assert page.input_value("#text") == example.text_content()
    press(page, "#undo")
    assert (page.input_value("#text"), texts(page, ".sentence")) == (RAIN, puns)
    example.click()
    expect(page.locator("#undo")).to_be_visible()
    page.fill("#text", "新しい文")
    expect(page.locator("#undo")).to_be_hidden()


def test_a_paragraphs_card_shows_the_changed_sentence_and_copies_the_whole(visit, rewriter):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    before, after = "😀今日は休みだった。\n", "それから家に帰った。"
    ask(page, before + UMBRELLA + after, "#rewrite")
    press(page, "#words button:text-is('傘')")
    expected = rewriter.generate(before + UMBRELLA + after, on="傘").candidates
    assert [before + shown + after for shown in texts(page, ".sentence")] == [c.text for c in expected]
    assert texts(page, ".sentence .echo") == [c.echo for c in expected]
    page.get_by_role("button", name="全文をコピー").first.click()
    expect(page.locator(".copy").first).to_have_text("コピーしました")
    assert page.evaluate("navigator.clipboard.readText()") == expected[0].text
    page.evaluate("delete Navigator.prototype.clipboard")  # as over plain HTTP
    page.locator(".copy").last.click()
    assert page.evaluate("String(getSelection())") == expected[-1].text


def test_a_grave_matter_is_declined_until_the_user_insists(visit):
    page, grave = visit(), "傘を買った日に祖父が亡くなった。"
    assert ask(page, grave, "#rewrite").startswith("深刻な話題")
    assert press(page, "#anyway").startswith("候補")
    assert press(page, "#words button:text-is('傘')").startswith("候補")
    assert ask(page, grave.replace("祖父", "祖母"), "#rewrite").startswith("深刻な話題")


def test_a_checked_pun_gets_its_quality_unless_the_matter_is_grave(visit, client):
    page, pun = visit(), "布団が吹っ飛んだ"
    assert ask(page, pun, "#check") == "ダジャレです" and texts(page, ".name") == ["ダジャレ度", "うまさ"]
    quality = client.post("api/rate", json={"text": pun}).json()["quality"]
    assert float(texts(page, ".score")[1]) == pytest.approx(quality, abs=0.0051)
    assert "深刻な話題" in ask(page, f"祖父が亡くなった。{pun}", "#check") and texts(page, ".name") == ["ダジャレ度"]
    assert ask(page, f"{pun}。{' ' * 500}。", "#check") == "ダジャレです" and texts(page, ".name") == ["ダジャレ度"]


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


def test_the_language_follows_the_browser_until_it_is_chosen(visit, client):
    page = visit("de-DE")
    assert ask(page, "電車で会社に行った。", "#check") == "That does not look like a pun"
    english = texts(page, "[data-word]")
    page.get_by_role("button", name="日本語").click()
    assert page.text_content("#status") == "ダジャレではなさそうです"
    assert all(ja and en and ja != en for ja, en in zip(texts(page, "[data-word]"), english, strict=True))
    for address, language in [("", "ja"), ("?lang=en", "en")]:
        page.goto(f"{client.base_url}{address}")
        expect(page.locator("html")).to_have_attribute("lang", language)


def test_each_cause_is_given_in_japanese(visit):
    page = visit()
    for text, button, cause in [
        ("　", "#rewrite", "文を入力してください。"),
        ("hello", "#rewrite", "日本語の文を"),
        ("hello", "#check", "日本語の文を"),
        ("ぬぽぺ。", "#rewrite", "この文の言葉に"),
        ("雨が降ったので、" * 60, "#rewrite", "一文が長すぎます"),
        ("あ" * 2001, "#rewrite", "長すぎます。2,000 文字以内"),
        ("あ" * 20_001, "#check", "長すぎます。20,000 文字以内"),
    ]:
        assert ask(page, text, button).startswith(cause)
    page.route("**/api/*", lambda route: route.abort())
    assert ask(page, RAIN, "#rewrite").startswith("サーバーにつながりません")


def test_a_broken_response_is_worded_too(visit):
    page, broken = visit(), "サーバーの応答を読み取れません"
    for response, cause in [
        ({"content_type": "application/json", "body": '{"source": "雨'}, broken),
        ({"json": {}}, broken),
        ({"status": 502, "content_type": "text/html", "body": "<h1>Bad Gateway</h1>"}, broken),
        ({"status": 503, "body": "Service Unavailable"}, "混み合っています"),
        ({"status": 422, "json": {"error": "a new fault"}}, "うまくいきませんでした（a new fault）"),
    ]:
        page.route("**/api/{generate,detect}", lambda route, _, response=response: route.fulfill(**response))
        assert ask(page, RAIN, "#rewrite").startswith(cause) and ask(page, RAIN, "#check").startswith(cause)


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
    page.get_by_role("button", name=UMBRELLA).tap()
    expect(page.locator("#results li").first).to_be_in_viewport()
    ask(page, f"https://a.test/{'x' * 80} で傘を買った。", "#check")
    for summary in page.locator("summary").all():
        summary.tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert min(button.bounding_box()["height"] for button in page.locator("button:visible, select").all()) >= 44
