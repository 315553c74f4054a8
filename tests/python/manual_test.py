"""Every Python block of the manual runs as it stands, and prints what its comments say."""

import contextlib
import inspect
import re
import shutil
import tempfile
import unittest
import warnings
from pathlib import Path

import surfheat as sh

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(text):
    """The language, the text and the first line's number of each block, and the prose before it."""
    for block in re.finditer(r"(.*?)^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.M):
        yield block[2], block[3], text.count("\n", 0, block.start(3)), block[1]


def write_result():
    config = {
        "geometry": {"file": sh.phantom("scan.nii.gz"), "labels": [2]},
        "material": {"diffusivity": 1e-7},
        "initial": {"temperature": "z"},
        "time": {"end": 60, "frames": 2},
    }
    sh.run(config, output="out")


# What a page takes for granted.
STAND_INS = {"results.md": write_result}


def size_of_png(file):
    return file.read_bytes()[16:24]


class PythonBlocks(unittest.TestCase):
    def follow(self, text, name):
        """Runs a page's blocks in one namespace, in the working directory. Returns their count."""
        lines = text.splitlines()

        def check_print(*values):
            line = lines[inspect.currentframe().f_back.f_lineno - 1]
            self.assertEqual(" ".join(map(str, values)), line.partition("  # ")[2], line)

        names = {"print": check_print}
        count = 0
        for language, code, first_line, prose in blocks(text):
            if saved := re.search(r"Save this as\s`(.+)`:\s*$", prose):
                Path(saved[1]).write_text(code)
            if language == "python":
                exec(compile("\n" * first_line + code, name, "exec"), names)
                count += 1
        return count

    @contextlib.contextmanager
    def scratch_folder(self):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            shutil.copytree(ROOT / "configs", "configs")
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                yield

    def test_every_block_runs(self):
        for page in PAGES:
            text = page.read_text()
            expected = len(re.findall(r"```+ *py", text))
            if expected == 0:
                continue
            with self.subTest(page=page.name), self.scratch_folder():
                STAND_INS.get(page.name, lambda: None)()
                self.assertEqual(self.follow(text, str(page)), expected)
                if page.name.startswith("guide-"):
                    shown = re.findall(r"\]\(images/(.+?)\)", text)
                    (picture,) = (name for name in shown if f'"{name}"' in text)
                    kept = ROOT / "docs/images" / picture
                    self.assertEqual(size_of_png(Path(picture)), size_of_png(kept))

    def test_a_stale_number_would_be_noticed(self):
        self.assertEqual(self.follow("```python\nprint(1 + 1)  # 2\n```\n", "page"), 1)
        with self.assertRaises(AssertionError):
            self.follow("```python\nprint(1 + 1)  # 3\n```\n", "page")

    def test_every_public_name_is_in_the_manual(self):
        page = (ROOT / "docs/python.md").read_text()
        methods = [name for kind in (sh.Surface, sh.Result) for name in vars(kind)]
        for name in [*sh.__all__, *methods]:
            if not name.startswith("_"):
                self.assertRegex(page, rf"[`.]{name}\b")


if __name__ == "__main__":
    unittest.main()
