"""Fuzzes the parsers, as many at once as there are cores. `./dev fuzz` builds and then runs this.

It starts from tests/fuzz/seeds and the small files that the readers' tests write. It keeps what it
learns, its logs and its findings in BUILD/fuzz/PARSER.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Parser:
    # One of tests/fuzz/readers.cpp.
    reader: str
    # Inputs are saved under the first, and files with any are seeds.
    endings: tuple[str, ...]


PARSERS = {
    "obj": Parser("mesh", (".obj",)),
    "off": Parser("mesh", (".off",)),
    "ply": Parser("mesh", (".ply",)),
    "stl": Parser("mesh", (".stl",)),
    "gmsh": Parser("mesh", (".msh", ".msh22", ".msh41", ".msh2")),
    "gifti": Parser("mesh", (".gii",)),
    # Binary surfaces are known by their first bytes, so one name serves both forms.
    "freesurfer": Parser("mesh", (".asc", ".surf", ".pial", ".white")),
    "vtk": Parser("mesh", (".vtk",)),
    # VTK parses these in a child process, so only our checks of what it gives are guided.
    "vtk-xml": Parser("mesh", (".vtp", ".vtu")),
    "nifti": Parser("image", (".nii", ".nii.gz")),
    "mgh": Parser("image", (".mgh", ".mgz")),
    "nrrd": Parser("image", (".nrrd", ".nhdr")),
    "metaimage": Parser("image", (".mha", ".mhd")),
    "tiff": Parser("image", (".tif", ".tiff")),
    "dicom": Parser("image", (".dcm",)),
    "csv": Parser("table", (".csv", ".tsv", ".txt")),
    "columns": Parser("columns", (".csv", ".txt", ".curv", ".thickness", ".sulc")),
    "mgh-columns": Parser("columns", (".mgh", ".mgz")),
    # CIFTI is known by its header, so one name serves both.
    "nifti-columns": Parser("columns", (".func.nii", ".dscalar.nii", ".dlabel.nii")),
    "annot": Parser("columns", (".annot",)),
    "label": Parser("roi", (".label",)),
    "fcsv": Parser("points", (".fcsv",)),
    "markups": Parser("points", (".mrk.json",)),
    "config": Parser("config", (".toml",)),
    "expression": Parser("expression", (".formula",)),
    "checkpoint": Parser("checkpoint", (".checkpoint",)),
    "history": Parser("history", ("history.csv",)),
}


def collect_seeds(build: Path, seeds: Path) -> None:
    seeds.mkdir(parents=True, exist_ok=True)
    for tests in sorted(build.glob("test-io-*")):
        environment = os.environ | {"SURFHEAT_SEEDS": str(seeds)}
        subprocess.run([tests], env=environment, capture_output=True, check=False)
    for pattern in ("configs/**/*.toml", "tests/fuzz/seeds/*", "tests/app/result_v1/out/*.*"):
        for file in ROOT.glob(pattern):
            shutil.copy(file, seeds)
    formulas = re.findall(r'"(.+?)"', (ROOT / "tests/model/expression_test.cpp").read_text("utf-8"))
    for number, formula in enumerate(formulas):
        (seeds / f"{number}.formula").write_text(formula, "utf-8")


def is_clean(name: str, build: Path, seconds: int) -> bool:
    parser, folder = PARSERS[name], build / "fuzz" / name
    corpus, log = folder / "corpus", folder / "log.txt"
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = [
        seed for seed in (build / "fuzz/seeds").iterdir() if seed.name.endswith(parser.endings)
    ]
    if not seeds:
        print(
            f"{name}: no {parser.endings[0]} file to start from; add one to tests/fuzz/seeds",
            flush=True,
        )
        return False
    for seed in seeds:
        shutil.copy(seed, corpus)
    # Each input is written to a file, which in memory costs least.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, log.open("wb") as output:
        # A config is refused early unless the files that it names exist.
        for geometry in ("mesh.stl", "mask.nii.gz", "phantom.nii.gz"):
            Path(scratch, geometry).touch()
        environment = {
            "LSAN_OPTIONS": f"print_suppressions=0:suppressions={ROOT}/cmake/leak_suppressions.txt",
            "SURFHEAT_FUZZ_READER": parser.reader,
            "SURFHEAT_FUZZ_FILE": f"input{parser.endings[0]}",
        }
        # No input of this length has cause to take 10 s, or 256 MB at once.
        limits = ["-max_len=16384", "-timeout=10", "-malloc_limit_mb=256"]
        command = [str(build / "surfheat-fuzz"), str(corpus), f"-artifact_prefix={folder}/"]
        run = subprocess.run(
            [*command, *limits, f"-max_total_time={seconds}"],
            cwd=scratch,
            env=os.environ | environment,
            stdout=output,
            stderr=output,
            check=False,
        )
    report = log.read_text("utf-8", "replace")
    if run.returncode == 0 and " cov: " not in report:
        print(f"{name}: the build reports no coverage, so the fuzzer was blind", flush=True)
        return False
    last_line = report.splitlines()[-1]
    print(f"{name}: {last_line if run.returncode == 0 else f'a finding, see {log}'}", flush=True)
    return run.returncode == 0


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("build", type=Path)
    options.add_argument("parsers", nargs="*", help=f"default: all of {', '.join(PARSERS)}")
    options.add_argument("--seconds", type=int, default=600, help="for each parser")
    arguments = options.parse_intermixed_args()
    if unknown := set(arguments.parsers) - set(PARSERS):
        options.error(f"no parser {', '.join(unknown)}; there are {', '.join(PARSERS)}")
    if arguments.seconds < 1:
        options.error("--seconds must be 1 or more")
    build, names = arguments.build.resolve(), arguments.parsers or list(PARSERS)
    collect_seeds(build, build / "fuzz/seeds")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda name: is_clean(name, build, arguments.seconds), names))
    print(f"{clean} of {len(names)} parsers are clean.")
    return 0 if clean == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
