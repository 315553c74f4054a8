"""Copies out the notices that a TrueType font carries.  Usage: font_licence.py FONT OUTPUT"""

import struct
import sys
from pathlib import Path

# In the font's `name` table, as OpenType numbers them: full name, copyright, licence, its address.
NOTICES = (4, 0, 13, 14)
MACINTOSH = 1


def names_in(font: bytes) -> dict[int, str]:
    # A collection lists where its fonts start, and the program draws with the first.
    (start,) = struct.unpack_from(">I", font, 12) if font.startswith(b"ttcf") else (0,)
    (table_count,) = struct.unpack_from(">H", font, start + 4)
    tables = dict(
        struct.unpack_from(">4s4xI", font, start + 12 + 16 * i) for i in range(table_count)
    )
    table = font[tables[b"name"] :]
    count, strings = struct.unpack_from(">2xHH", table)
    names: dict[int, str] = {}
    for record in struct.iter_unpack(">H4xHHH", table[6 : 6 + 12 * count]):
        platform, number, length, offset = record
        text = table[strings + offset :][:length]
        encoding = "mac_roman" if platform == MACINTOSH else "utf-16-be"
        names.setdefault(number, text.decode(encoding, errors="replace"))
    return names


def main(font: Path, output: Path) -> None:
    names = names_in(font.read_bytes())
    paragraphs = [f"surfheat holds a copy of the font {font.name}, which bears these notices."]
    paragraphs += [names[number].strip() for number in NOTICES if number in names]
    output.write_text("\n".join("\n\n".join(paragraphs).splitlines()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
