"""Write the manual page and the shells' completions, from the program's command table.

usage: generate.py PROGRAM FOLDER      (PROGRAM is commands.c, built)

Each output is the template of its name, with every @FIELD@ filled in.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# An option takes one of a few words if its help starts as "csv (default), json or jsonl" does.
CHOICES = re.compile(r"((?:\w+, )*\w+ or \w+)(?::|$)")


@dataclass
class Value:
    """What an option or an operand takes."""

    name: str
    choices: list[str]
    repeats: bool = False

    @property
    def is_file(self) -> bool:
        return self.name in ("FILE", "PATH")

    @property
    def is_folder(self) -> bool:
        return self.name == "DIR"


@dataclass
class Option:
    name: str
    value: str
    help: str
    letter: str

    @property
    def spellings(self) -> list[str]:
        return ([f"-{self.letter}"] if self.letter else []) + [f"--{self.name}"]

    @property
    def takes(self) -> Value:
        match = CHOICES.match(self.help.replace(" (default)", ""))
        return Value(self.value, re.split(", | or ", match[1]) if match else [])


@dataclass
class Command:
    name: str
    operands: str
    summary: str
    options: list[Option]

    def choices(self, operand: str) -> list[str]:
        """An operand lists them as "a|b". The summary has those of ACTION in parentheses."""
        if operand == "ACTION":
            return ", ".join(re.findall(r"\((.*?)\)", self.summary)).split(", ")
        return operand.split("|") if "|" in operand else []

    @property
    def takes(self) -> list[Value]:
        words = self.operands.split()
        return [Value(word.strip("[]."), self.choices(word), "..." in word) for word in words]


@dataclass
class Table:
    version: str
    commands: list[Command]
    options: list[Option]

    @property
    def valued_spellings(self) -> list[str]:
        """The options after which a word is neither the command nor an operand."""
        options = self.options + [option for each in self.commands for option in each.options]
        return sorted({word for option in options if option.value for word in option.spellings})


def read_table(program: str) -> Table:
    table = json.loads(subprocess.check_output([program]))
    for each in [table, *table["commands"]]:
        each["options"] = [Option(**option) for option in each["options"]]
    table["commands"] = [Command(**command) for command in table["commands"]]
    return Table(**table)


def roff(text: str) -> str:
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq"}
    return r"\&" + "".join(escapes.get(character, character) for character in text)


def roff_options(options: list[Option]) -> Iterator[str]:
    for option in options:
        spellings = ", ".join(rf"\fB{roff(word)}\fR" for word in option.spellings)
        yield ".TP"
        yield spellings + (rf" \fI{roff(option.value)}\fR" if option.value else "")
        yield roff(option.help)


def roff_commands(table: Table) -> Iterator[str]:
    for command in table.commands:
        yield f'.SS "{roff(f"bergy {command.name} {command.operands}".strip())}"'
        yield roff(command.summary[0].upper() + command.summary[1:] + ".")
        yield from roff_options(command.options)


def bash_action(value: Value) -> str:
    if value.choices:
        return shlex.join(["_bergy_offer", *value.choices])
    return "_filedir" if value.is_file else "_filedir -d" if value.is_folder else ":"


def bash_values(table: Table) -> Iterator[str]:
    for pattern, options in [("*", table.options), *((c.name, c.options) for c in table.commands)]:
        for option in options:
            if option.value:
                cases = " | ".join(f"{pattern}:{word}" for word in option.spellings)
                yield f"{cases}) {bash_action(option.takes)} ;;"


def bash_options(table: Table) -> Iterator[str]:
    for name, options in [*((c.name, c.options) for c in table.commands), ("*", [])]:
        words = " ".join(f"--{option.name}" for option in options + table.options)
        yield f"{name}) _bergy_offer {words} ;;"


def bash_operands(table: Table) -> Iterator[str]:
    yield f":0) _bergy_offer {' '.join(command.name for command in table.commands)} ;;"
    for command in table.commands:
        for place, value in enumerate(command.takes, 1):
            yield f"{command.name}:{'*' if value.repeats else place}) {bash_action(value)} ;;"


def zsh_value(value: Value) -> str:
    action = "_files" if value.is_file else "_files -/" if value.is_folder else " "
    if value.choices:
        action = f"({' '.join(value.choices)})"
    return ":" + value.name.replace(":", r"\:") + ":" + action


def zsh_options(options: list[Option]) -> Iterator[str]:
    for option in options:
        description = re.sub(r"[\\\[\]]", r"\\\g<0>", option.help)
        equals, value = ("=", zsh_value(option.takes)) if option.value else ("", "")
        for word in option.spellings:
            yield shlex.quote(f"*{word}{equals}[{description}]{value}")


def zsh_arguments(table: Table) -> Iterator[str]:
    for command in table.commands:
        operands = [shlex.quote("*" * each.repeats + zsh_value(each)) for each in command.takes]
        yield f"{command.name}) own=({' '.join([*zsh_options(command.options), *operands])}) ;;"


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"


def fish_value(value: Value) -> str:
    if value.choices:
        return f" -a '{' '.join(value.choices)}'"
    return " -F" if value.is_file else " -a '(__fish_complete_directories)'" * value.is_folder


def fish_options(condition: str, options: list[Option]) -> Iterator[str]:
    for option in options:
        letter = f" -s {option.letter}" if option.letter else ""
        value = (" -r" if option.takes.is_file else " -x") + fish_value(option.takes)
        yield (
            f"complete -c bergy{condition} -l {option.name}{letter}"
            f"{value if option.value else ''} -d {fish_quote(option.help)}"
        )


def fish_completions(table: Table) -> Iterator[str]:
    yield from fish_options("", table.options)
    for command in table.commands:
        summary = fish_quote(command.summary)
        yield f"complete -c bergy -n 'not __bergy_words >/dev/null' -a {command.name} -d {summary}"
        yield from fish_options(f" -n '__bergy_at {command.name} -ge 1'", command.options)
        for place, value in enumerate(command.takes, 1):
            if action := fish_value(value):
                test = "-ge" if value.repeats else "-eq"
                yield f"complete -c bergy -n '__bergy_at {command.name} {test} {place}'{action}"


def fields_of(table: Table) -> dict[str, list[str]]:
    now = time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    return {
        "VERSION": [table.version],
        "DATE": [time.strftime("%Y-%m-%d", now)],
        "VALUED_OPTIONS": [" ".join(table.valued_spellings)],
        "ROFF_OPTIONS": [*roff_options(table.options)],
        "ROFF_COMMANDS": [*roff_commands(table)],
        "BASH_VALUES": [*bash_values(table)],
        "BASH_OPTIONS": [*bash_options(table)],
        "BASH_OPERANDS": [*bash_operands(table)],
        "ZSH_OPTIONS": [*zsh_options(table.options)],
        "ZSH_COMMANDS": [shlex.quote(f"{each.name}:{each.summary}") for each in table.commands],
        "ZSH_ARGUMENTS": [*zsh_arguments(table)],
        "FISH_COMPLETIONS": [*fish_completions(table)],
    }


def main(program: str, folder: str) -> None:
    fields = fields_of(read_table(program))

    def fill(match: re.Match[str]) -> str:
        return "\n".join(match[1] + line for line in fields[match[2]])

    Path(folder).mkdir(parents=True, exist_ok=True)
    for template in Path(__file__).parent.glob("*.in"):
        Path(folder, template.stem).write_text(re.sub(r"( *)@(\w+)@", fill, template.read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])
