"""The package's error and warning, and the library's messages in Python's words."""

import re


class BadInput(ValueError):  # noqa: N818
    """A setting, a file or an array is wrong. The message says which, and why."""


class SurfheatWarning(UserWarning):
    """Something may make a result other than you expect."""


_SWITCHES = "ascii|check|each-label|largest|open|overwrite|resume"
_VALUED = (
    "backend|background|band|colormap|coordinates|field|fill|fps|frame|fwhm|group|join-tolerance|"
    "label|like|max-distance|max-edge|max-triangles|output|picture|points|range|result-space|roi|"
    "set|sigma|size|slice|space|spacing|surface|threads|threshold|time|unit|view"
)
# A file's name at the start, quoted text and a command line stay as they are.
_FLAG = re.compile(
    rf"""^(?!--)[^:]*: |`[^`]*`|"[^"]*"|(?<![^\s(])--(?:({_SWITCHES})|({_VALUED}))"""
    r"(?:(:)| (cpu|tkr|nan)\b| [A-Z]{3,}\b|(?![^\s,;).]))"
)


def in_python_words(message: str) -> str:
    """The library names options by their flags, such as --max-edge. This gives the keywords."""

    def keyword(match: re.Match[str]) -> str:
        switch, valued, colon, word = match.groups()
        if not switch and not valued:
            return match[0]
        name = "labels" if valued == "label" else (switch or valued).replace("-", "_")
        value = "True" if switch else "np.nan" if word == "nan" else f'"{word}"' if word else ""
        return name + (colon or f"={value}")

    # A key of a config with its flag beside it is one word here.
    return _FLAG.sub(keyword, re.sub(r"(`\w+`) (?:\(--[a-z-]+\)|or --[a-z-]+)", r"\1", message))


def bad_input(message: str) -> BadInput:
    """For the compiled library."""
    return BadInput(in_python_words(message))
