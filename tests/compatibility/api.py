"""Lists the public C API, a fact on each line. Run it to add new facts to the baseline.

libabigail reads the types from a probe that the compiler builds of the headers alone. So the
list is the same for every kind of build, and holds nothing of the structs behind the handles.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from support.lake import BERGY, ROOT

BASELINE = Path(__file__).with_name("api.txt")
LIBRARIES = ["libbergy.so", "libbergy-sql.so"]


def output(*command):
    return subprocess.check_output(command, text=True, timeout=60)


def read_headers(include):
    """The text of each header, without its comments."""
    return {
        f"bergy/{path.name}": re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
        for path in sorted((include / "bergy").glob("*.h"))
    }


def functions(text):
    return re.findall(r"\b(bergy_\w+)\(", text)


def describe(include, headers):
    """libabigail's XML for a probe with every type, and a pointer to each function."""
    source = [f'#include "{header}"' for header in headers]
    source += [f"__typeof__({n}) *to_{n};" for n in functions("".join(headers.values()))]
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder) / "probe.c"
        probe.write_text("\n".join(source))
        flags = ["-g", "-fno-eliminate-unused-debug-types", "-shared", "-fPIC", f"-I{include}"]
        output("cc", *flags, "-o", probe.with_suffix(".so"), probe)
        return ElementTree.fromstring(output("abidw", "--load-all-types", probe.with_suffix(".so")))


class Types:
    def __init__(self, corpus):
        self.nodes = {node.get("id"): node for node in corpus.iter() if node.get("id")}

    def target(self, node):
        return self.nodes[node.get("type-id")]

    def of(self, node):
        return self.spell(self.target(node))

    def spell(self, node):
        match node.tag:
            case "pointer-type-def":
                return f"{self.of(node)}*"
            case "qualified-type-def":
                words = [word for word in ("const", "volatile", "restrict") if node.get(word)]
                return " ".join([self.of(node), *words])
            case "array-type-def":
                return self.of(node) + "".join(f"[{size.get('length')}]" for size in node)
            case "function-type":
                listed = node.findall("parameter")
                parameters = ["..." if p.get("is-variadic") else self.of(p) for p in listed]
                return f"{self.of(node.find('return'))} ({', '.join(parameters)})"
        keywords = {"class-decl": "struct ", "union-decl": "union ", "enum-decl": "enum "}
        return keywords.get(node.tag, "") + node.attrib["name"]

    def facts(self, node):
        name = self.spell(node)
        if node.tag == "typedef-decl":
            yield f"typedef {name}: {self.of(node)}"
        for value in node.findall("enumerator"):
            yield f"{name}: {value.get('name')} = {value.get('value')}"
        if members := node.findall("data-member"):
            yield f"{name}: {node.get('size-in-bits')} bits"
        for member in members:
            field, offset = member.find("var-decl"), member.get("layout-offset-in-bits", 0)
            yield f"{name}: {field.get('name')} at bit {offset}: {self.of(field)}"


def header_facts(include):
    headers = read_headers(include)
    corpus = describe(include, headers)
    types = Types(corpus)
    facts = set()
    for header, text in headers.items():
        facts |= {f"{header} includes {n}" for n in re.findall(r'#include "(.+)"', text)}
        facts |= {f"{header} defines {n}" for n in re.findall(r"#define (\w+ .+?) *\n", text)}
        for name in functions(text):
            pointer = types.target(corpus.find(f".//var-decl[@name='to_{name}']"))
            facts.add(f"{header} declares {name}: {types.of(pointer)}")
    for node in types.nodes.values():
        if re.match("bergy_|Arrow", node.get("name", "")):
            facts.update(types.facts(node))
    return facts


def symbol_facts(library):
    listed = output("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    [soname] = re.findall(r"SONAME +(\S+)", output("objdump", "--private-headers", library))
    return {f"{soname} exports {symbol}" for symbol in listed}


def current(include=ROOT / "include", folder=Path(BERGY).parent):
    return header_facts(include).union(*(symbol_facts(folder / name) for name in LIBRARIES))


def broken(facts):
    """The lines of the baseline that no longer hold."""
    return sorted(set(BASELINE.read_text().splitlines()) - facts)


def main():
    facts = current()
    if lost := broken(facts):
        sys.exit("\n".join(["The API may only grow, but these no longer hold:", *lost]))
    BASELINE.write_text("".join(f"{fact}\n" for fact in sorted(facts)))


if __name__ == "__main__":
    main()
