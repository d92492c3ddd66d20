"""Remake docs/pictures/report.png from the demo's simulated course: python -m benchmarks.screenshot."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image

import forewarn
from benchmarks.report import WEEK, browser_page

PICTURE = Path(__file__).parents[1] / "docs" / "pictures" / "report.png"


def main() -> None:
    now = replace(forewarn.simulate_term(seed=2).until(WEEK), name="Calculus I")
    forecast = forewarn.forecast(now, past=[forewarn.simulate_term(seed=1)], top=60)
    with tempfile.TemporaryDirectory() as folder, browser_page(1200, 800) as page:
        page.goto(forewarn.write_report(forecast, Path(folder) / "report.html").as_uri())
        last_row = page.locator("#students tbody tr").nth(3).bounding_box()
        shot = page.screenshot(
            clip={"x": 0, "y": 0, "width": 1200, "height": last_row["y"] + last_row["height"]}
        )
    Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        PICTURE, optimize=True
    )


if __name__ == "__main__":
    main()
