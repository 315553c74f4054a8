"""Writes the man page from the program's --help.  Usage: man_page.py PROGRAM OUTPUT"""

import sys
from pathlib import Path

from program_help import Entry, Help, output_of, read_help

DESCRIPTION = """\
Give surfheat a segmentation or a mesh and a short config, and it writes a time series that
ParaView plays. It also draws and compares results, carries them back to the scan, converts masks
and meshes, and smooths per-vertex data.
Messages and progress go to standard error, and data to standard output."""

CLOSING = r""".SH EXIT STATUS
.TP
0
Done.
.TP
1
The work itself failed.
.TP
2
Bad usage or bad input.
.TP
130
Ctrl-C or SIGTERM stopped the command.
.SH FILES
Under the prefix of the install, such as /usr:
.TP
.I share/doc/surfheat/README.md
The manual's first page. It leads to guides, and to every key of a config.
.TP
.I share/surfheat/configs/
Examples. \fBsurfheat run\fR takes demo.toml from there as it is."""


def escaped(text: str) -> str:
    """So that it prints as it would be typed, and cannot be taken for a request."""
    characters = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga"}
    return r"\&" + text.translate(str.maketrans(characters))


def entry_lines(entries: list[Entry]) -> list[str]:
    lines = []
    for entry in entries:
        names = ", ".join(rf"\fB{escaped(name)}\fR" for name in entry.names)
        value = rf" \fI{escaped(entry.value)}\fR" if entry.value else ""
        lines += [".TP", names + value, escaped(entry.text)]
    return lines


def footer_lines(footer: str) -> list[str]:
    return [".PP", ".nf", *map(escaped, footer.splitlines()), ".fi"]


def command_lines(name: str, command: Help, common: list[Entry]) -> list[str]:
    arguments = [entry.names[0] for entry in command.positionals]
    own_options = [option for option in command.options if option not in common]
    return [
        f'.SS "{" ".join(["surfheat", name, *arguments])}"',
        escaped(command.summary + "."),
        *entry_lines(command.positionals + own_options),
        *footer_lines(command.footer),
    ]


def man_page(program: str) -> str:
    top, commands = read_help(program)
    lines = [
        f'.TH SURFHEAT 1 "" "{output_of(program, "--version").strip()}" "User Commands"',
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"surfheat \- {top.summary.rstrip('.')}",
        ".SH SYNOPSIS",
        r"\fBsurfheat\fR \fICOMMAND\fR \fIARGUMENT\fR... [\fIOPTION\fR...]",
        ".SH DESCRIPTION",
        DESCRIPTION,
        *footer_lines(top.footer),
        ".SH OPTIONS",
        *entry_lines(top.options),
        ".SH COMMANDS",
    ]
    for name, command in commands.items():
        lines += command_lines(name, command, top.options)
    return "\n".join([*lines, CLOSING, ""])


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(man_page(sys.argv[1]), encoding="utf-8")
