"""Runs clang-tidy on C++ and CUDA sources, as many at once as there are cores.

Usage: tidy.py BUILD_FOLDER FILE...

A header is checked through the sources that include it.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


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


def is_clean(source: Path, build: Path, command: list[str]) -> bool:
    how = ["--", *clang_flags_for(command)] if source.suffix == ".cu" else ["-p", str(build)]
    run = subprocess.run(
        ["clang-tidy", "--quiet", str(source), *how],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if run.returncode != 0:
        print(f"{source}: clang-tidy failed\n{run.stdout}", flush=True)
    return run.returncode == 0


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
        clean = sum(pool.map(lambda path: is_clean(path, build, commands[path.resolve()]), sources))
    print(f"{clean} of {len(sources)} sources are clean.")
    return 0 if clean == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
