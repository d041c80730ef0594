"""Remakes the README's pictures from real output: `python docs/images/screenshots.py`.

Needs the `test` extra, and Chromium on PATH.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
# Each picture's command, and the parts of its page that the picture shows side by side.
PICTURES = {
    "board": ("rank factory solutions/factory --trust", [".board table"]),
    "report": (
        "explain diagonal starter_kits/diagonal/solution.py",
        ["#findings > :first-child", "figure:has-text('depth4 scores')"],
    ),
}
MARGIN = 16


def side_by_side(shots):
    images = [Image.open(io.BytesIO(shot)) for shot in shots]
    width = sum(image.width + MARGIN for image in images) + MARGIN
    picture = Image.new("RGB", (width, max(image.height for image in images) + 2 * MARGIN), "white")
    left = MARGIN
    for image in images:
        picture.paste(image, (left, MARGIN))
        left += image.width + MARGIN
    return picture.quantize(256)


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1260, "height": 900}, device_scale_factor=1.5)
        for name, (command, parts) in PICTURES.items():
            html = Path(scratch, f"{name}.html")
            subprocess.run(
                [sys.executable, "-m", "featdojo", *command.split(), "--html", html],
                cwd=HERE.parents[1],
                env={**os.environ, "FEATDOJO_HOME": scratch},
                check=True,
            )
            page.goto(html.as_uri())
            shots = [page.locator(part).screenshot() for part in parts]
            side_by_side(shots).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
