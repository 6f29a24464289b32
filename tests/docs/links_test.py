"""Each relative link of the manual leads somewhere, and the README leads to each page."""

from docs.pages import PAGES, anchors_of, links_of
from support.lake import ROOT


def follow(path, link):
    file, _, anchor = link.partition("#")
    return (path.parent / file).resolve() if file else path, anchor


def is_sound(path, link):
    target, anchor = follow(path, link)
    return target.exists() and (not anchor or anchor in anchors_of(target))


def test_links_and_anchors_resolve():
    links = [(page, link) for page in PAGES for link in links_of(ROOT / page)]
    assert links
    assert [(page, link) for page, link in links if not is_sound(ROOT / page, link)] == []


def test_each_page_can_be_reached_from_the_readme():
    unreached = {ROOT / page for page in PAGES}
    pending = [ROOT / "README.md"]
    while pending:
        path = pending.pop()
        if path in unreached:
            unreached.remove(path)
            pending += [follow(path, link)[0] for link in links_of(path)]
    assert unreached == set()
