"""The manual's code blocks."""

import re


def blocks(page):
    """The language, the file name if any, and the text of each."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
