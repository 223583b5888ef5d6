"""Makes docs/page.png, the README's picture of the served page. It needs Chromium on PATH.

Train examples/assistant as the README does, and then:

python benchmarks/screenshot.py runs/assistant
"""

import io
import pathlib
import shutil
import socket
import sys
import threading

import uvicorn
from PIL import Image
from playwright.sync_api import sync_playwright

from semtag_jax import Parser
from semtag_jax.serving.app import make_app
from semtag_jax.serving.page.about import ParserOrigin

OUTPUT = pathlib.Path(__file__).parents[1] / "docs/page.png"
QUESTION = "book the Map Room tomorrow at 3 for two hours"
NOW = "2031-05-04T09:30"


def screenshot(address: str) -> bytes:
    """Asks the question, keeps its answer as a correction, and returns the page as a PNG."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1060, "height": 640}, device_scale_factor=1.5)
        page.goto(address)
        page.fill("#now", NOW)
        page.fill("#question", QUESTION)
        page.press("#question", "Enter")
        page.click("#verdict :text('This is right')")
        page.wait_for_selector("#kept li")
        return page.screenshot()


def main(workdir: str) -> None:
    app = make_app(Parser.load(workdir), origin=ParserOrigin(workdir), local=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            picture = screenshot(f"http://127.0.0.1:{listener.getsockname()[1]}")
        finally:
            server.should_exit = True
            thread.join()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    with_palette = image.quantize(method=Image.Quantize.MAXCOVERAGE)  # It makes a smaller file.
    with_palette.save(OUTPUT, optimize=True)
    print(f"Wrote {OUTPUT}, of {OUTPUT.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
