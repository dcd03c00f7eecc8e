"""The replay viewer as one file. This needs none of the server's packages."""

import json
from pathlib import Path

from referee.common.limits import KB
from referee.play.replay.replay import Replay
from referee.web.viewer_data import viewer_data

STATIC = Path(__file__).with_name("static")
_STYLES = ("site.css", "viewer.css")
_SCRIPTS = ("elements.js", "frames.js", "charts.js", "table.js", "viewer.js")


def viewer_file(replay: Replay, seat: int | None) -> str:
    """Make one HTML page that shows a replay. It is for sharing, so it has no notes."""
    styles, scripts = (
        "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)
        for names in (_STYLES, _SCRIPTS)
    )
    # With no "<" in it, nothing in a name can end the element.
    data = json.dumps(viewer_data(replay, seat, with_notes=False)).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>A game of 99</title>
<style>{styles}</style>
<main><div id="viewer"></div></main>
<script type="application/json" id="replay">{data}</script>
<script>{scripts}</script>
</html>
"""


def is_viewer_file(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(KB)
    return start.startswith(b"<!doctype html>") and b"<title>A game of 99</title>" in start
