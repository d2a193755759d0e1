"""Take the README's picture of the page, from the real server and the bundled models.

    python scripts/screenshot.py [--text SENTENCE] [--language ja|en] [--output FILE]

It needs the `dev` extra, a Japanese font, and Chromium on PATH or in DAJARE_CHROMIUM.
"""

import argparse
import io
import os
import shutil
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from dajare_rl import Detector, Rater, Rewriter
from dajare_rl.web.app import Models
from dajare_rl.web.server import answered_hosts, create_server, listen, url_of

WIDTH, SCALE, CARDS, COLOURS = 720, 1.5, 2, 64


def photograph(url: str, text: str) -> bytes:
    """The page from its top to its first few puns."""
    chromium = os.environ.get("DAJARE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": 2000}, device_scale_factor=SCALE)
        page.goto(url)
        page.fill("#text", text)
        page.press("#text", "Enter")
        page.wait_for_selector("#results li")
        page.locator("#text").blur()
        bottom = page.locator("#results li").all()[:CARDS][-1].evaluate("card => card.getBoundingClientRect().bottom")
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 8})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--text", default="駅で傘を買った。")
    parser.add_argument("--language", choices=["ja", "en"], default="en")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "page.png")
    arguments = parser.parse_args()
    with listen("127.0.0.1", 0) as listener:
        server = create_server(Models(Rewriter.load(), Detector.load(), Rater.load()), answered_hosts("127.0.0.1", []))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            picture = photograph(f"{url_of(listener)}?lang={arguments.language}", arguments.text)
        finally:
            server.should_exit = True
            thread.join()
    Image.open(io.BytesIO(picture)).quantize(COLOURS, Image.Quantize.FASTOCTREE).save(arguments.output, optimize=True)
    print(f"{arguments.output}: {arguments.output.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
