"""Reads the commands and their options from the program's --help, as any CLI11 2 lays it out."""

import re
import subprocess
from dataclasses import dataclass

# CLI11 starts an entry's text at this column, on the entry's own line or on those after it.
TEXT_COLUMN = 30
HEADING = re.compile(r"(positionals|options|subcommands):", re.IGNORECASE)
ENTRY = re.compile(
    r" +(?P<names>[\w-]+(?:, *[\w-]+)*)(?: (?P<value>\S+))??(?: \.\.\.)?(?: REQUIRED)?"
    r"(?:$| {2,}(?P<text>.*))"
)


@dataclass
class Entry:
    """An option, a positional argument or a command."""

    names: list[str]
    # What stands for an option's value, such as DIR or lps|ras. Empty for a flag.
    value: str
    text: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    @property
    def takes_file(self) -> bool:
        return self.value in ("FILE", "IMAGE")

    @property
    def takes_folder(self) -> bool:
        return self.value == "DIR"


@dataclass
class Help:
    summary: str
    positionals: list[Entry]
    options: list[Entry]
    commands: list[Entry]
    footer: str


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def parse_entry(line: str) -> Entry:
    # A label that fills its column has only one space after it.
    match = ENTRY.fullmatch(line) or ENTRY.fullmatch(f"{line[:TEXT_COLUMN]} {line[TEXT_COLUMN:]}")
    if not match:
        raise ValueError(f"cannot read this line of --help: {line!r}")
    return Entry(re.split(", *", match["names"]), match["value"] or "", match["text"] or "")


def parse_help(text: str) -> Help:
    sections: dict[str, list[Entry]] = {"positionals": [], "options": [], "subcommands": []}
    lines = [line.rstrip() for line in text.strip().splitlines()]
    first_heading = next(i for i, line in enumerate(lines) if HEADING.fullmatch(line))
    entries: list[Entry] = []
    footer = ""
    for number, line in enumerate(lines[first_heading:], first_heading):
        if heading := HEADING.fullmatch(line):
            entries = sections[heading[1].lower()]
        elif line.startswith(" " * TEXT_COLUMN):
            entries[-1].text = f"{entries[-1].text} {line.strip()}".strip()
        elif line.startswith(" "):
            entries.append(parse_entry(line))
        elif line:
            footer = "\n".join(lines[number:])
            break
    return Help(
        lines[0], sections["positionals"], sections["options"], sections["subcommands"], footer
    )


def read_help(program: str) -> tuple[Help, dict[str, Help]]:
    """The program's own help, and that of each command by its name."""
    top = parse_help(output_of(program, "--help"))
    names = [command.names[0] for command in top.commands]
    return top, {name: parse_help(output_of(program, name, "--help")) for name in names}
