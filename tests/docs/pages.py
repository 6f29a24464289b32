"""The manual's Markdown: its pages, and their code blocks, links and anchors."""

import re
from dataclasses import dataclass

from support.lake import ROOT

PATTERNS = ["*.md", "docs/**/*.md", "examples/*.md"]
PAGES = sorted(str(path.relative_to(ROOT)) for pattern in PATTERNS for path in ROOT.glob(pattern))
FENCE = re.compile(r"^ *```(\w*) *([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    place: str
    language: str
    mark: str
    text: str


def blocks_of(page):
    text = (ROOT / page).read_text()
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page}:{line}", *match.groups())


def prose_of(path):
    return FENCE.sub("", path.read_text())


def links_of(path):
    prose = re.sub(r"`[^`\n]*`", "code", prose_of(path))
    targets = re.findall(r"\]\(([^)]+)\)", prose)
    return [target for target in targets if "://" not in target]


def anchors_of(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
