"""What the manual and --help show must work as it is shown."""

import os
import re
import shlex
import subprocess
import unittest

import nibabel
import numpy as np
from support import PROGRAM, ROOT, ProgramTest, Result, commands_in_help

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"

# What a fragment may take for granted. Its own tables replace these.
SURROUNDINGS = {
    "geometry": 'file = "liver.nii.gz"\nlabels = [5]',
    "material": "conductivity = 0.5\ndensity = 1060\nspecific_heat = 3600\nthickness = 0.002",
    "initial": "temperature = 37",
    "regions": 'tip = { where = "x > 20" }',
    "time": "end = 60",
}
LISTS = """
[[conditions]]
name = "air"
type = "convection"
region = "all"
h = 5
ambient = 20
[[probes]]
name = "centre"
point = [0, 0, 42]
"""
# Where a key goes that is shown without its table.
HOMES = {
    "conductivity": "[material]\ndensity = 1060\nspecific_heat = 3600\nthickness = 0.002\n",
    "power": '[[conditions]]\ntype = "power"\nregion = "all"\n',
}


def blocks(page):
    """The language and the text of each fenced block, and the prose before it."""
    fenced = re.findall(r"(.*?)^ *```(\w*)\n(.*?)^ *```$", page.read_text(), re.DOTALL | re.M)
    return [(language, text, prose) for prose, language, text in fenced]


def completed(fragment):
    config = HOMES.get(fragment.split()[0], "") + fragment
    for table, keys in SURROUNDINGS.items():
        if f"[{table}]" not in config:
            config += f"\n[{table}]\n{keys}\n"
    is_whole = "[geometry]" in fragment
    return config if is_whole else config + LISTS


class ShownConfigs(ProgramTest):
    def setUp(self):
        super().setUp()
        # A ball of radius 42, in two labels.
        z, y, x = 4 * (np.indices((25, 25, 25)) - 12)
        voxels = (x**2 + y**2 + z**2 < 42**2) * np.where(y < 30, 5, 6)
        self.write_nifti("liver.nii.gz", voxels)
        for subject in ("anna", "ben"):
            (self.folder / "study" / subject).mkdir(parents=True)
            self.write_nifti(f"study/{subject}/liver.nii.gz", voxels)
            self.write(f"study/{subject}/probe.csv", "time,value\n0,37\n60,38\n")
        self.write_plate("plate.off", 100, 40, 50, 20)
        self.succeed("convert", "plate.off", "plate.stl")
        self.succeed("convert", "plate.off", "lh.white")
        parcels = (np.arange(51 * 21) > 200).astype(int)
        nibabel.freesurfer.write_morph_data(self.folder / "lh.thickness", parcels)
        table = (np.eye(2, 4, dtype=int), ["unknown", "precentral"])
        nibabel.freesurfer.write_annot(self.folder / "lh.aparc.annot", parcels, *table)

    def write_nifti(self, name, voxels):
        affine = np.diag([-4.0, -4, 4, 1])
        affine[:3, 3] = 48, 48, -48
        image = nibabel.Nifti1Image(voxels.T.astype(np.uint8), affine)
        image.header.set_xyzt_units("mm")
        nibabel.save(image, self.folder / name)

    def check(self, config):
        if "cases =" in config:
            config += '[measured]\nfile = "study/anna/probe.csv"\ncolumn = "probe:centre"\n'
        self.write("shown.toml", config)
        return self.call("sweep" if "[sweep]" in config else "run", "shown.toml", "--check")

    def test_every_config_and_fragment_is_accepted(self):
        (table,) = (text for kind, text, _ in blocks(ROOT / "docs/sweeps.md") if kind == "csv")
        self.write("study/subjects.csv", table)
        shown = [
            (page.name, text)
            for page in PAGES
            for language, text, _ in blocks(page)
            if language == "toml" and page != TUTORIAL
        ]
        self.assertGreater(len(shown), 5)
        for page, text in shown:
            with self.subTest(page=page, text=text):
                done = self.check(completed(text))
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_stale_key_would_be_noticed(self):
        done = self.check(completed("[output]\nthreshholds = [85]\n"))
        self.assertEqual(done.returncode, 2)
        self.assertIn("threshholds", done.stderr)

    def test_no_config_hides_in_a_block_without_a_language(self):
        for page in PAGES:
            self.assertNotIn("", [language for language, _, _ in blocks(page)], page.name)


class Tutorial(ProgramTest):
    def test_it_can_be_followed_word_for_word(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/surfheat").symlink_to(PROGRAM)
        for language, text, prose in blocks(TUTORIAL):
            if language == "toml":
                self.write(re.search(r"Save this as `(.+)`", prose)[1], text)
                continue
            done = subprocess.run(
                ["bash", "-ec", text],
                cwd=self.folder,
                env=os.environ | {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"},
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(done.returncode, 0, text + done.stderr)
            self.assertNotIn("warning", done.stderr)

        tutorial = TUTORIAL.read_text()
        for name in re.findall(r"`(\w[\w/]*\.[a-z.]+)`", tutorial):
            self.assertTrue((self.folder / name).is_file(), name)
        result = Result(self.folder / "heating")
        peak, time = map(float, re.search(r"about (\d+) °C at (\d+) s", tutorial).groups())
        probe = result.history["probe:centre"]
        self.assertEqual((round(probe.max()), result.times[probe.argmax()]), (peak, time))
        self.assertIn("peak_temperature", result.arrays)


class Help(ProgramTest):
    def setUp(self):
        super().setUp()
        commands = commands_in_help(self.succeed("--help").stdout)
        self.helps = {command: self.succeed(command, "--help").stdout for command in commands}

    def test_each_command_has_an_example(self):
        self.assertIn("run", self.helps)
        for command, text in self.helps.items():
            self.assertRegex(text, rf"\nExamples?:\n  surfheat {command} \S")

    def test_each_command_is_in_the_manual(self):
        page = (ROOT / "docs/commands.md").read_text()
        self.assertCountEqual(re.findall(r"^## (\w+)$", page, re.M), self.helps)

    def test_examples_use_only_options_that_exist(self):
        scripts = [text for page in PAGES for kind, text, _ in blocks(page) if kind == "sh"]
        text = "\n".join([*scripts, *self.helps.values()]).replace("\\\n", "")
        examples = re.findall(r"(?<![\w-])surfheat ([a-z]+) (.*)", text)
        self.assertGreater(len(examples), len(self.helps))
        for command, arguments in examples:
            listed = re.findall(r"--[\w-]+", self.helps[command].partition("Example")[0])
            for word in shlex.split(arguments, comments=True):
                if word.startswith("--"):
                    self.assertIn(word.partition("=")[0], listed, f"{command} {arguments}")


if __name__ == "__main__":
    unittest.main()
