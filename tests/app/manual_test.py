"""What the manual and --help show must work as it is shown."""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest

import nibabel
import numpy as np
from models import icosphere
from support import PROGRAM, ROOT, ProgramTest, Result, commands_in_help

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAVED = re.compile(r"Save this as `(.+)`:\s*$")

# What a fragment may take for granted. Its own tables replace these.
SURROUNDINGS = {
    "geometry": 'file = "liver.nii.gz"\nlabels = [5]',
    "material": "conductivity = 0.5\ndensity = 1060\nspecific_heat = 3600\nthickness = 0.002",
    "initial": "temperature = 37",
    "regions": 'tip.where = "x > 20"\nspot.where = "z > 20"\npad.where = "y > 20"',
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
    if "[geometry]" in fragment and "[[species]]" in fragment:
        return fragment
    config = HOMES.get(fragment.split()[0], "") + fragment
    if "material.diffusivity" in fragment:
        config += '[material]\ndiffusivity = { value = 1, unit = "mm^2/s" }\n'
    for table, keys in SURROUNDINGS.items():
        if f"[{table}]" not in config:
            config += f"\n[{table}]\n{keys}\n"
    return config if "[geometry]" in fragment or "diffusivity" in config else config + LISTS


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
        points, triangles = icosphere(2)
        self.write_mesh("cell.off", 5 * points, triangles)
        self.succeed("convert", "cell.off", "cell.stl")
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
            for language, text, prose in blocks(page)
            if language == "toml" and not SAVED.search(prose)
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


class Guides(ProgramTest):
    """Each can be followed word for word, and gives the numbers that it quotes."""

    def follow(self, name):
        page = ROOT / f"docs/guide-{name}.md"
        shutil.copytree(ROOT / "configs", self.folder / "configs")
        (self.folder / "bin").mkdir()
        (self.folder / "bin/surfheat").symlink_to(PROGRAM)
        for language, text, prose in blocks(page):
            if saved := SAVED.search(prose):
                self.write(saved[1], text)
            if language != "sh":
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

        section = " ".join(page.read_text().partition("## On the command line")[2].split())
        for file in re.findall(r"`(\w[\w/]*\.(?:csv|gif|json|toml|xdmf))`", section):
            self.assertTrue((self.folder / file).is_file(), file)
        return section

    def test_imaging(self):
        section = self.follow("imaging")
        result = Result(self.folder / "heating")
        hottest = result.history["max"]
        self.assertIn(f"{hottest.max():.1f} °C at {result.times[hottest.argmax()]:g} s", section)

    def test_photobleaching(self):
        section = self.follow("photobleaching")
        found = json.loads((self.folder / "frap/fit.json").read_text())["parameters"]["D"]
        self.assertIn(f"gives {found['value']:.2f} µm²/s", section)

    def test_sheet_metal(self):
        section = self.follow("sheet-metal")
        for folder in ("bracket", "thicker"):
            peak = Result(self.folder / folder).summary["peak"]["temperature"]
            self.assertRegex(section, rf"`{folder}/summary.json` has [a-z ]*{peak:.0f} °C")


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.M)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        count = 0
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
                count += 1
                target = page.parent / file if file else page
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertEqual(anchors(target).count(anchor), 1)
        self.assertGreater(count, len(PAGES))

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        for page in PAGES[1:]:
            self.assertIn(f"](docs/{page.name})", readme)

    def test_every_source_file_that_is_named_exists(self):
        for page in PAGES:
            for file in re.findall(
                r"`(\w+/[\w/]+\.(?:[ch]pp|cuh?|py|cmake|sh))`", page.read_text()
            ):
                self.assertTrue((ROOT / file).is_file(), f"{file} in {page.name}")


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
        self.assertCountEqual(re.findall(r"^## ([\w-]+)$", page, re.M), self.helps)

    def test_examples_use_only_options_that_exist(self):
        scripts = [text for page in PAGES for kind, text, _ in blocks(page) if kind == "sh"]
        text = "\n".join([*scripts, *self.helps.values()]).replace("\\\n", "")
        examples = re.findall(r"(?<![\w-])surfheat ([a-z][a-z-]*) (.*)", text)
        self.assertGreater(len(examples), len(self.helps))
        for command, arguments in examples:
            listed = re.findall(r"--[\w-]+", self.helps[command].partition("Example")[0])
            for word in shlex.split(arguments, comments=True):
                if word.startswith("--"):
                    self.assertIn(word.partition("=")[0], listed, f"{command} {arguments}")


if __name__ == "__main__":
    unittest.main()
