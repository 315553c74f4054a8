"""Gives a wheel the libraries that it links, and their notices.

Usage: seal_wheel.py WHEEL OUTPUT_FOLDER
"""

import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

# These are headers alone, so their code is in surfheat's own files.
HEADER_PACKAGES = ("libcli11-dev", "libeigen3-dev", "nlohmann-json3-dev")
CUDA_NOTICE = """\
If surfheat.has_cuda is true, this wheel holds NVIDIA's CUDA runtime library, to which the licence
of the CUDA toolkit applies.
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def unpack(wheel: Path, folder: Path) -> Path:
    output_of("wheel", "unpack", wheel, "--dest", folder)
    (root,) = folder.iterdir()
    return root


def binaries_in(root: Path) -> list[Path]:
    return [root / "surfheat/bin/surfheat", *root.rglob("*.so*")]


def linked_libraries(root: Path) -> dict[str, Path]:
    listing = output_of("ldd", *binaries_in(root))
    return {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.*) \(", listing)}


def stand_in_source(name: str) -> str | None:
    if name.startswith("libicudata.so."):
        # 30 MB that only netCDF's client for servers can use. ICU allows a stub.
        return f"const char icudt{name.rpartition('.')[2]}_dat[256] = {{0}};"
    if name.startswith("libjbig.so."):
        return Path(__file__).with_name("without_jbig.c").read_text("utf-8")
    return None


def make_stand_ins(libraries: dict[str, Path], folder: Path) -> None:
    folder.mkdir()
    for name in libraries:
        if source := stand_in_source(name):
            command = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{name}", "-o", name, "-x", "c", "-"]
            subprocess.run(command, cwd=folder, input=source, text=True, check=True)


def add_library(root: Path, name: str, source: Path) -> None:
    """As auditwheel would, had it not taken the library for part of every system."""
    digest = hashlib.sha256(source.read_bytes()).hexdigest()[:8]
    copy = root / "surfheat.libs" / source.name.replace(".", f"-{digest}.", 1)
    shutil.copy(source, copy)
    output_of("patchelf", "--set-soname", copy.name, copy)
    for binary in binaries_in(root):
        if name in output_of("patchelf", "--print-needed", binary).split():
            output_of("patchelf", "--replace-needed", name, copy.name, binary)
            path = f"$ORIGIN/{os.path.relpath(copy.parent, binary.parent)}"
            output_of("patchelf", "--force-rpath", "--set-rpath", path, binary)


def weaken_unique_symbols(binary: Path) -> None:
    """The loader shares a GNU_UNIQUE symbol across the whole process, even with another VTK or ITK.

    A weak one is shared only among the libraries that were loaded together.
    """
    unique, weak, info_offset = 10, 2, 4
    with binary.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        symbols = bytearray(table.data())
        for place in range(info_offset, len(symbols), table["sh_entsize"]):
            binding, kind = divmod(symbols[place], 16)
            if binding == unique:
                symbols[place] = 16 * weak + kind
        file.seek(table["sh_offset"])
        file.write(symbols)


def packages_of(files: list[Path]) -> set[str]:
    """Debian's, whose notices are in a known place."""
    found = ""
    if shutil.which("dpkg-query"):
        command = ["dpkg-query", "--search", *(f"*/{file.name}" for file in files)]
        found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    owners = {name: package for package, name in re.findall(r"^([^:]+).*/(.*)$", found, re.M)}
    if unknown := [file.name for file in files if file.name not in owners]:
        print(f"warning: the wheel lacks the notices of {', '.join(unknown)}", file=sys.stderr)
    return set(owners.values())


def add_notices(root: Path, libraries: dict[str, Path]) -> None:
    (metadata,) = root.glob("*.dist-info")
    folder = metadata / "licenses/libraries"
    folder.mkdir()
    held = {re.sub(r"-[0-9a-f]{8}\.", ".", file.name) for file in root.glob("surfheat.libs/*")}
    files = [file for name, file in libraries.items() if not stand_in_source(name)]
    for package in {*packages_of([file for file in files if file.name in held]), *HEADER_PACKAGES}:
        notices = Path("/usr/share/doc", package, "copyright")
        if not notices.exists():
            print(f"warning: the wheel lacks {notices}, which is missing", file=sys.stderr)
            continue
        shutil.copyfile(notices, folder / package)
        # Debian's notices only point to the commonest licences.
        for licence in Path("/usr/share/common-licenses").iterdir():
            if os.fsencode(licence) in notices.read_bytes():
                shutil.copyfile(licence, folder / licence.name)
    nanobind = importlib.metadata.files("nanobind") or []
    (licence_file,) = (file for file in nanobind if file.match("*.dist-info/licenses/LICENSE"))
    shutil.copyfile(licence_file.locate(), folder / "nanobind")
    (folder / "cuda").write_text(CUDA_NOTICE, "utf-8")


def main(plain: Path, output: Path, scratch: Path) -> None:
    libraries = linked_libraries(unpack(plain, scratch / "plain"))
    make_stand_ins(libraries, scratch / "stand-ins")
    subprocess.run(
        ["auditwheel", "repair", "--zip-compression-level=0", "--wheel-dir", scratch, plain],
        env=os.environ | {"AUDITWHEEL_LD_LIBRARY_PATH": str(scratch / "stand-ins")},
        check=True,
    )
    (repaired,) = scratch.glob("*.whl")
    root = unpack(repaired, scratch / "repaired")
    # Manylinux counts on it, but slim container images lack it.
    add_library(root, "libexpat.so.1", libraries["libexpat.so.1"])
    for binary in binaries_in(root):
        weaken_unique_symbols(binary)
    add_notices(root, libraries)
    output.mkdir(parents=True, exist_ok=True)
    output_of("wheel", "pack", root, "--dest-dir", output)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
