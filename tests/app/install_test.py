"""`cmake --install` gives a program that works away from the checkout, wherever it is moved."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from support import PROGRAM, ROOT, ProgramTest, Result, commands_in_help, diffusion
from sweep_ranks_test import AS_ROOT, MPIRUN, has_open_mpi

BUILD = PROGRAM.parent


@unittest.skipUnless((BUILD / "cmake_install.cmake").exists(), "the program is in no build folder")
class InstalledTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        first, cls.prefix = Path(scratch.name, "first"), Path(scratch.name, "moved here")
        # Naming the components spares the install_manifest.txt of a real install.
        for component in ("program", "library"):
            command = ["cmake", "--install", BUILD, "--prefix", first, "--component", component]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        first.rename(cls.prefix)
        cls.program, cls.share = cls.prefix / "bin/surfheat", cls.prefix / "share"

    def output(self, *command, environment=None):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.messages = done.stderr
        return done.stdout

    def options(self):
        """Each command's long options, by its name."""
        return {
            command: set(re.findall(r"^ +(?:-[\w-]+, *)?(--[\w-]+)", text, re.M))
            for command in commands_in_help(self.output(self.program, "--help"))
            for text in [self.output(self.program, command, "--help")]
        }


class Install(InstalledTest):
    def test_the_demo_runs_and_writes_nothing_into_the_install(self):
        def state():
            return {path: path.lstat().st_mtime_ns for path in self.prefix.rglob("*")}

        before = state()
        self.output(self.program, "run", self.share / "surfheat/configs/demo.toml")
        self.assertEqual(state(), before)
        result = Result(self.folder / "demo")
        self.assertEqual(result.summary["status"], "complete")
        self.assertTrue(np.all(np.diff(result.history["max"]) < 0))

    def test_the_manual_is_whole(self):
        manual = self.share / "doc/surfheat"
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            installed = manual / page.relative_to(ROOT)
            for link in re.findall(r"\]\(([^)#:]+)(?:#.*?)?\)", installed.read_text()):
                self.assertTrue((installed.parent / link).exists(), f"{link} in {page.name}")
        self.assertIn("Apache License", (manual / "LICENSE").read_text())
        self.assertIn("Copyright", (manual / "LICENSE.font").read_text())

    def test_the_man_page_has_every_command_and_option(self):
        page = self.share / "man/man1/surfheat.1"
        text = self.output("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
        self.assertEqual(self.messages, "")
        common, *sections = re.split(r"^   surfheat (?=\w)", text, flags=re.M)
        by_command = {section.split()[0]: section for section in sections}
        options = self.options()
        self.assertCountEqual(by_command, options)
        for command, section in by_command.items():
            self.assertLessEqual(options[command], set(re.findall(r"--[\w-]+", common + section)))
            self.assertRegex(section, rf"Examples?:\n +surfheat {command} ")
        self.assertRegex(by_command["run"], r"-o, --output DIR\s+The folder for the result")

    def offered_by_bash(self, *words):
        script = """source "$0"
            COMP_WORDS=(surfheat "$@") COMP_CWORD=$#
            read -r -a registered < <(complete -p surfheat)
            "${registered[-2]}"
            echo "${COMPREPLY[@]}"
        """
        file = self.share / "bash-completion/completions/surfheat"
        offered = self.output("bash", "-c", script, file, *words).split()
        self.assertEqual(self.messages, "")
        return set(offered)

    def test_bash_completes_commands_options_and_choices(self):
        options = self.options()
        self.assertEqual(self.offered_by_bash(""), set(options))
        for command, listed in options.items():
            self.assertLessEqual(listed, self.offered_by_bash(command, "--"))
        for words, expected in [
            (("--threads", "2", "sw"), {"sweep"}),
            (("run", "case.toml", "--ch"), {"--check"}),
            (("info", "--ch"), set()),
            (("run", "--backend", "c"), {"cuda", "cpu"}),
            (("convert", "--space", "="), {"lps", "ras"}),
            (("convert", "--space", "=", "r"), {"ras"}),
            (("run", "s"), set()),  # Left to bash, which offers files.
        ]:
            self.assertEqual(self.offered_by_bash(*words), expected, words)


@unittest.skipUnless(shutil.which("fish"), "no fish")
class InstallForFish(InstalledTest):
    def offered(self, line):
        script = 'source $argv[1]; complete --do-complete "$argv[2]"'
        file = self.share / "fish/vendor_completions.d/surfheat.fish"
        text = self.output("fish", "--no-config", "-c", script, file, line)
        return {row.split("\t")[0] for row in text.splitlines()}

    def test_it_completes_commands_options_and_choices(self):
        options = self.options()
        self.assertEqual(self.offered("surfheat "), set(options))
        self.assertEqual(self.offered("surfheat run --"), options["run"])
        self.assertEqual(self.offered("surfheat convert --space "), {"lps", "ras"})


@unittest.skipUnless(has_open_mpi(), "no Open MPI, or a build without MPI")
class InstallForMpi(InstalledTest):
    def test_a_sweep_finds_its_module(self):
        self.write_plate("plate.off", 1, 1, 4, 4)
        config = diffusion("plate.off", "x", 1) + '[sweep]\n"time.end" = [1, 2]\n'
        self.write("case.toml", config)
        self.output(*MPIRUN, "-n", "2", self.program, "sweep", "case.toml", environment=AS_ROOT)
        self.assertIn("on rank 1", self.messages)


@unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"), "no dpkg-dev or file")
class Package(InstalledTest):
    @classmethod
    def setUpClass(cls):
        """The package takes the place of the install."""

    def test_it_runs_the_demo_and_names_what_it_needs(self):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("surfheat_*.deb")
        needs = self.output("dpkg-deb", "--field", package, "Depends")
        for library in ("libinsighttoolkit5", "libvtk9", "libhdf5"):
            self.assertIn(library, needs)
        self.assertNotIn("mpi", needs.replace("hdf5-openmpi", ""))
        self.output("dpkg-deb", "--extract", package, "root")
        self.output("root/usr/bin/surfheat", "run", "root/usr/share/surfheat/configs/demo.toml")
        self.assertEqual(Result(self.folder / "demo").summary["status"], "complete")
        notices = (self.folder / "root/usr/share/doc/surfheat/copyright").read_text("utf-8")
        for holder in ("Apache License", "DejaVu", "CLI11", "Eigen", "Niels Lohmann"):
            self.assertIn(holder, notices)


class BuildChoices(InstalledTest):
    ALL = "75-real;80-real;90-real;90-virtual"

    @classmethod
    def setUpClass(cls):
        """Nothing is installed."""

    def architectures(self, cards, native="ON", chosen=""):
        """With stand-ins for the toolkit and the driver. None if CUDA is left out."""
        codes = [f"sm_{number}" for number in (70, 75, 80, 86, 90)]
        for tool, lines in {"nvcc": codes, "nvidia-smi": cards}.items():
            self.write(tool, f"#!/bin/sh\nprintf '%s\\n' {' '.join(lines)}\n")
            (self.folder / tool).chmod(0o755)
        lines = [
            "cmake_minimum_required(VERSION 3.25)",
            "macro(enable_language)\nendmacro()\nmacro(find_package)\nendmacro()",
            f"set(SURFHEAT_CUDA ON)\nset(SURFHEAT_NATIVE_GPU {native})",
            f'set(CMAKE_CUDA_COMPILER nvcc)\ninclude("{ROOT}/cmake/cuda.cmake")',
        ]
        self.write("choose.cmake", "\n".join(lines))
        environment = {"PATH": f"{self.folder}:{os.environ['PATH']}", "CUDAARCHS": chosen}
        said = self.output("cmake", "-P", "choose.cmake", environment=environment)
        return None if "CPU only" in said else said.split()[-1]

    def test_a_build_for_this_machine_takes_the_newest_code_that_each_card_runs(self):
        self.assertEqual(self.architectures(["8.6"]), "86")
        self.assertEqual(self.architectures(["8.9", "7.5", "8.9"]), "86;75")
        self.assertEqual(self.architectures(["12.0"]), "90")
        self.assertIsNone(self.architectures(["7.0"]))
        self.assertIsNone(self.architectures([]))

    def test_any_other_build_takes_all_and_the_user_overrides_both(self):
        for cards in ([], ["8.6"]):
            self.assertEqual(self.architectures(cards, native="OFF"), self.ALL)
            for native in ("ON", "OFF"):
                self.assertEqual(self.architectures(cards, native, chosen="80;90"), "80;90")

    def test_pip_names_the_packages_that_dev_installs(self):
        setup, project = (
            (ROOT / name).read_text() for name in ("scripts/setup.sh", "pyproject.toml")
        )
        lists = re.findall(r"(?:program|python)_packages=\((.*?)\)", setup, re.S)
        (advice,) = re.findall(r"apt install (.*?)\n\n", project, re.S)
        self.assertCountEqual(advice.replace("\\", "").split(), " ".join(lists).split())


if __name__ == "__main__":
    unittest.main()
