"""Tries a wheel as its users will: in a new environment, away from the checkout.

Usage: check.py WHEEL

The machine has ITK, VTK and the rest, so the loader's own log must show that none is used.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1]
MOST_BYTES = 100e6
CONTENTS = (
    "surfheat/_core.pyi",
    "surfheat/py.typed",
    "licenses/LICENSE",
    "licenses/LICENSE.font",
    "licenses/libraries/nanobind",
)
PEERS = ["vtk", "h5py", "SimpleITK"]
# What manylinux allows and every system has, and NVIDIA's driver.
SYSTEM = re.compile(
    r"(ld-linux.*|linux-vdso|lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+|z"
    r"|cuda|nvidia-.*))\.so.*"
)
# A symbol of the interpreter's, or of a library that it links, comes before all others.
INTERPRETER = re.compile(r"(lib)?python.*|libexpat\.so\.1")


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"wheel: {complaint}")


def run(*command: str | Path, status: int = 0, **variables: str) -> str:
    kept = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    done = subprocess.run(
        command, env=kept | variables, capture_output=True, text=True, check=False
    )
    said = done.stdout + done.stderr
    require(done.returncode == status, f"{command} ended with {done.returncode}:\n{said}")
    return said


def is_ours(path: str) -> bool:
    return re.search(r"/site-packages/surfheat(\.libs)?/", path) is not None


def run_watched(*command: str | Path) -> None:
    """Fails if the wheel loads a library from elsewhere, or shares a symbol with one."""
    with tempfile.TemporaryDirectory() as logs:
        run(*command, LD_DEBUG="files,bindings", LD_DEBUG_OUTPUT=f"{logs}/log")
        log = "".join(file.read_text(errors="replace") for file in Path(logs).iterdir())
    own = {file.name for file in Path("env").glob("lib/*/site-packages/surfheat.libs/*")}
    loaded = set(re.findall(r"file=(.*) \[0\];  generating link map", log))
    for name, user in re.findall(
        r"file=(.*) \[0\];  (?:needed|dynamically loaded) by (.*) \[", log
    ):
        if is_ours(user) and name in loaded and name not in own and not is_ours(name):
            require(SYSTEM.fullmatch(Path(name).name), f"{user} loads {name} from the system")
    require(own & loaded, "the loader's log shows none of the wheel's libraries")

    bindings = re.findall(r"binding file (.*) \[0\] to (.*) \[0\]: \w+ symbol `(.*)'", log)
    for (user, owner), symbol in {(user, owner): name for user, owner, name in bindings}.items():
        if is_ours(user) != is_ours(owner):
            other = Path(owner if is_ours(user) else user).name
            is_allowed = SYSTEM.fullmatch(other) or INTERPRETER.fullmatch(other)
            require(is_allowed, f"{user} takes {symbol} from {owner}")


def check_archive(wheel: Path) -> None:
    require(wheel.stat().st_size < MOST_BYTES, f"it has grown to {wheel.stat().st_size} bytes")
    require("-manylinux" in wheel.name, f"{wheel.name} is for this machine alone")
    with zipfile.ZipFile(wheel) as archive:
        for wanted in CONTENTS:
            require(any(name.endswith(wanted) for name in archive.namelist()), f"no {wanted}")


def check_symbols() -> None:
    for binary in Path("env").glob("lib/*/site-packages/surfheat*/*.so*"):
        unique = re.findall(r" u (\S+)", run("nm", "--dynamic", binary))
        require(not unique, f"{binary.name} would share {unique} with any other library")


def check_command(version: str) -> None:
    program = Path("env/bin/surfheat").resolve()
    require(version in run(program, "--version").split(), f"the program is not version {version}")
    run_watched(program, "phantom", "phantom.nii.gz")
    config = run(program, "init", "--quiet", "phantom.nii.gz")
    Path("case.toml").write_text(config + '\n[sweep]\n"time.frames" = [1, 2]\n', "utf-8")
    run_watched(program, "sweep", "case.toml", "--output", "sweep")
    # This is how a program learns that mpirun has started it.
    said = run(program, "sweep", "case.toml", status=2, OMPI_COMM_WORLD_SIZE="2")
    require("has no MPI" in said, f"under mpirun it says: {said}")


def main(wheel: Path) -> None:
    python = Path("env/bin/python").absolute()
    install = (python, "-m", "pip", "install", "--no-compile")
    check_archive(wheel)
    print("wheel: trying it alone, in a new environment", flush=True)
    run(sys.executable, "-m", "venv", "env")
    run(*install, wheel)
    check_symbols()
    check_command(wheel.name.split("-")[1])
    work = shutil.copy(SCRIPTS / "wheel/work.py", ".")
    run_watched(python, work, "surfheat")

    pins = (SCRIPTS / "test-requirements.txt").read_text("utf-8")
    run(*install, *re.findall(rf"^(?:{'|'.join(PEERS)})==.*", pins, re.I | re.M))
    for place in range(len(PEERS) + 1):
        order = [*PEERS[:place], "surfheat", *PEERS[place:]]
        print(f"wheel: trying it in the order {', '.join(order)}", flush=True)
        run_watched(python, work, *order)
    has_cuda = "True" in run(python, "-c", "import surfheat; print(surfheat.has_cuda)")
    processors = "the CPU and the GPU" if has_cuda else "the CPU only, as it was built without nvcc"
    print(f"wheel: it works, has {wheel.stat().st_size / 1e6:.1f} MB, and is for {processors}")


if __name__ == "__main__":
    given = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(given)
