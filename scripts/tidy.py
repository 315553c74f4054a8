"""Runs clang-tidy on C++ and CUDA sources, as many at once as there are cores.

Usage: tidy.py BUILD_FOLDER FILE...

A header is checked through the sources that include it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Sources, and the flags that they share.
Group = tuple[list[Path], tuple[str, ...]]


def read_commands(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    commands = {}
    for entry in entries:
        command = shlex.split(entry["command"])
        if "--options-file" in command:
            # Some CMake generators keep nvcc's include paths in a file.
            options = Path(entry["directory"], command[command.index("--options-file") + 1])
            command += shlex.split(options.read_text(encoding="utf-8"))
        commands[Path(entry["file"]).resolve()] = command
    return commands


def clang_flags_for(nvcc_command: list[str]) -> list[str]:
    """Keeps what decides how the source reads: clang knows few of nvcc's other flags.

    The host pass alone is enough, because it parses device functions too.
    """
    toolkit = Path(nvcc_command[0]).resolve().parents[1]
    flags = ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version"]
    # CUDA 13 keeps Thrust in a folder that nvcc adds by itself.
    flags += ["-isystem", str(toolkit / "include/cccl")]
    words = iter(nvcc_command[1:])
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-I", "-D", "-std=")):
            flags.append(word)
    return flags


def flags_for(source: Path, command: list[str]) -> tuple[str, ...]:
    if source.suffix == ".cu":
        return tuple(clang_flags_for(command))
    flags = []
    words = iter(command[1:])
    for word in words:
        # What is included by a flag is GCC's precompiled header, which clang cannot read.
        if word in {"-include", "-o", "-c"}:
            next(words)
        elif not word.startswith(("-fvect-cost-model", "-fpeel-loops")):  # GCC alone knows them.
            flags.append(word)
    return tuple(flags)


def findings_in(source: Path, flags: tuple[str, ...]) -> str | None:
    run = subprocess.run(
        ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(source), "--", *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    return None if run.returncode == 0 else run.stdout


def joined(sources: list[Path]) -> str:
    """Their text itself, since some checks pass over what is only included."""
    lines: list[str] = []
    for number, source in enumerate(sources):
        text = source.read_text("utf-8")
        # The checks would take what the files repeat for duplicates, or for unused.
        for alias in re.findall(r"^namespace (\w+) =", text, re.MULTILINE):
            text = re.sub(rf"\b{alias}(?=::| =)", f"{alias}_{number}", text)
        for include in {line for line in lines if line.startswith("#include")}:
            text = text.replace(f"{include}\n", "", 1) if text.count(include) == 1 else text
        lines += text.splitlines()
    return "\n".join(lines) + "\n"


def count_clean(sources: list[Path], flags: tuple[str, ...]) -> int:
    """Headers take most of the time, so the sources are first checked as one."""
    if len(sources) > 1:
        with tempfile.TemporaryDirectory() as scratch:
            unit = Path(scratch, f"joined{sources[0].suffix}")
            unit.write_text(joined(sources), "utf-8")
            # Each sees the private names of those before it. GCC reports true shadowing.
            together = findings_in(unit, (*flags, "-Wno-shadow"))
        if together is None:
            return len(sources)
    clean = 0
    for source in sources:
        if (findings := findings_in(source, flags)) is None:
            clean += 1
        else:
            print(f"{source}: clang-tidy failed\n{findings}", flush=True)
    if clean == len(sources) > 1:
        print(f"Clean, but slow to check, as they clash when joined:\n{together}", flush=True)
    return clean


def group(sources: list[Path], commands: dict[Path, list[str]]) -> list[Group]:
    """By target and flags, with the largest first."""
    groups: dict[tuple[str, tuple[str, ...]], list[Path]] = {}
    for source in sources:
        command = commands[source.resolve()]
        target = command[command.index("-o") + 1].partition(".dir/")[0]
        # Highway includes such a file again, by its name.
        is_alone = "HWY_TARGET_INCLUDE" in source.read_text("utf-8")
        key = str(source) if is_alone else target, flags_for(source, command)
        groups.setdefault(key, []).append(source)
    return sorted(((files, key[1]) for key, files in groups.items()), key=lambda one: -len(one[0]))


def main(build: Path, files: list[Path]) -> int:
    commands = read_commands(build)
    sources = [file for file in files if file.suffix in {".cpp", ".cu"}]
    if not any(file.suffix == ".cu" for file in commands):
        print("This build has no CUDA, so no .cu file is checked.")
        sources = [source for source in sources if source.suffix != ".cu"]
    if unbuilt := [str(source) for source in sources if source.resolve() not in commands]:
        print(f"No target builds {', '.join(unbuilt)}: add each to one, or delete it.")
        return 1
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda one: count_clean(*one), group(sources, commands)))
    print(f"{clean} of {len(sources)} sources are clean.")
    return 0 if clean == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
