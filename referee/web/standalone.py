"""The replay viewer as one file. This needs none of the server's packages."""

import json
from pathlib import Path
from typing import Any

STATIC = Path(__file__).with_name("static")


def viewer_file(replay: dict[str, Any]) -> str:
    styles, scripts = (
        "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)
        for names in (("site.css", "viewer.css"), ("frames.js", "viewer.js"))
    )
    # With no "<" in it, nothing in a name can end the element.
    data = json.dumps(replay).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>A game of 99</title>
<style>{styles}</style>
<main id="viewer"></main>
<script type="application/json" id="replay">{data}</script>
<script>{scripts}</script>
</html>
"""
