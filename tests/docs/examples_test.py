"""The manual's SQL, shell and Python examples run. CONTRIBUTING.md says how to exempt one."""

import pytest
from docs.pages import PAGES, Block, blocks_of
from docs.reader import Reader, is_example
from docs.setups import SETUPS


def examples_of(page):
    return [block for block in blocks_of(page) if is_example(block)]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Reader(tmp_path) as reader:
        yield reader


@pytest.mark.parametrize("page", sorted({*filter(examples_of, PAGES), *SETUPS}))
def test_examples_run(page, reader):
    examples = examples_of(page)
    assert examples, "the page has a set-up, but no example"
    if setup := SETUPS.get(page):
        setup(reader)
    reader.run(examples)


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("sql", "SELECT 1; FROM missing; SELECT 2", "missing"),
        ("sh", "bergy log --no-such-option\nbergy --version", "no-such-option"),
        ("sh", "bergy serve --no-such-option", "no-such-option"),
        ("sh", "bergy --version  # fails: bergy", "should have failed"),
        ("sh", "bergy sql 'FROM missing'  # fails: denied", "should have failed"),
        ("sh", "curl http://127.0.0.1:8181/v1/missing", "404"),
        ("sh", "make missing", "no target missing"),
        ("sh", "uname", "command not found"),
        ("python", "print('http://127.0.0.1:1')", "would reach"),
        ("python", "import bergy; bergy.missing", "AttributeError"),
        ("bash", "bergy --version", "unknown language"),
    ],
)
def test_a_wrong_example_fails(reader, language, text, message):
    with pytest.raises(AssertionError, match=message):
        reader.run([Block("page.md:1", language, "", text)])
