"""What is too large, for any machine or for this one, is refused before the work starts."""

import re
import resource
import shutil
import struct
import subprocess
import unittest

import h5py
import numpy as np
from support import PROGRAM, ProgramTest, diffusion


class Limits(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write_plate("plate.off", 1, 1, 1, 1)
        self.write("case.toml", diffusion("plate.off", "x", 1e-9))

    def refuse_in_little_memory(self, arguments, *words):
        """The program has 200 MB for its data."""
        before = set(self.folder.iterdir())
        done = subprocess.run(
            [PROGRAM, *arguments, "--threads", "1", "--backend", "cpu"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200_000_000,) * 2),
            check=False,
        )
        self.assertEqual(done.returncode, 2, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(set(self.folder.iterdir()), before)

    def write_stripes(self, side):
        """Sheets one voxel thick, with four triangles for every voxel of the image."""
        voxels = np.zeros((side,) * 3, np.uint8)
        voxels[::2] = 1
        self.write_mask("stripes.nrrd", voxels, np.eye(3), [0, 0, 0])

    def test_an_edge_that_is_too_short(self):
        convert = ["convert", "plate.off", "fine.ply", "--max-edge"]
        self.refuse_in_little_memory([*convert, "1e-4"], "--max-edge", "5.0e+08", "limit is 2e+08")
        self.refuse_in_little_memory([*convert, "2.5e-4"], "at least 6.4 GB", "ulimit -d")

    def test_a_mask_whose_surface_cannot_fit(self):
        convert = ["convert", "stripes.nrrd", "a.ply"]
        self.write_stripes(200)
        self.refuse_in_little_memory(convert, "stripes.nrrd", "a surface of", "is free")
        self.write_stripes(90)
        self.refuse_in_little_memory(convert, "stripes.nrrd", "smoothing", "--no-smooth")

    def test_files_that_cannot_fit(self):
        header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: {0} {0} {0}\nencoding: raw\n\n"
        for name, text, side, cause in (
            ("big.stl", "", 1000, "at least 1 GB of memory"),
            ("big.nrrd", header, 1000, "at least 1 GB of memory"),
            ("big.nrrd", header, 2049, "the limit is 8589934592"),
        ):
            with (self.folder / name).open("w") as file:
                file.truncate(file.write(text.format(side)) + side**3)
            self.refuse_in_little_memory(["info", name], name, cause)

    def test_a_mesh_past_the_limits_is_refused_from_its_header(self):
        many, size = 100_000_001, 84 + 50 * 200_000_001
        gifti = f'<GIFTI><DataArray Dim0="{many}" Intent="NIFTI_INTENT_POINTSET">'
        for name, header in {
            "a.ply": f"ply\nformat ascii 1.0\nelement vertex {many}\n".encode(),
            "a.off": f"OFF\r\n{many} 1 0\r\n".encode(),
            "a.vtk": f"# vtk DataFile Version 3.0\n\nASCII\nPOINTS {many} float\n".encode(),
            "a.vtp": f'<VTKFile><PolyData><Piece NumberOfPoints="{many}">'.encode(),
            "a.msh": f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 {many} 1 9\n".encode(),
            "a.msh22": f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{many}\n1 0".encode(),
            "a.gii": gifti.encode(),
            "lh.pial": b"\xff\xff\xfemade\n\n" + struct.pack(">2i", many, 1),
            "a.stl": struct.pack("<80xI", 200_000_001),
        }.items():
            with (self.folder / name).open("wb") as file:
                file.write(header)
                file.truncate(size)
            count, limit = ("200000001 faces", 2) if name == "a.stl" else (f"{many} vertices", 1)
            self.refuse_in_little_memory(["info", name], name, count, f"limit is {limit}00000000")

        self.succeed("convert", "plate.off", "a.vtkhdf")
        with h5py.File(self.folder / "a.vtkhdf", "r+") as file:
            del file["VTKHDF/Points"]
            file.create_dataset("VTKHDF/Points", (many, 3), float)[-1] = 0
            file["VTKHDF/NumberOfPoints"][0] = many
        self.refuse_in_little_memory(["info", "a.vtkhdf"], "a.vtkhdf", f"{many} vertices")

    def test_a_run_that_cannot_fit(self):
        self.write_stripes(100)
        self.write("case.toml", diffusion("stripes.nrrd", "x", 1, "smooth = false"))
        for check in ([], ["--check"]):
            self.refuse_in_little_memory(["run", "case.toml", *check], "a run on", "max_edge")

    def test_many_threads_fit_under_a_limit_on_addresses(self):
        def limit_addresses():
            resource.setrlimit(resource.RLIMIT_AS, (768 << 20, 768 << 20))

        self.write_plate("plate.off", 2, 2, 400, 400)
        self.write("case.toml", diffusion("plate.off", "x", 1e-5))
        options = ["--backend", "cpu", "--threads", "32"]
        done = subprocess.run(
            [PROGRAM, "run", "case.toml", *options],
            cwd=self.folder,
            capture_output=True,
            preexec_fn=limit_addresses,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_result_that_the_disk_cannot_hold(self):
        self.write_plate("plate.off", 1, 1, 200, 200)
        run = ["run", "case.toml", "--output", "out", "--set", "output.formats=pvd"]
        self.succeed(*run, "--set", "time.frames=1", "--set", "output.preview=false")
        need = 100_001 * next((self.folder / "out").rglob("*.vtp")).stat().st_size
        if shutil.disk_usage(self.folder).free > 0.5 * need:
            self.skipTest("the disk is too large")
        run += ["--set", "time.frames=100000"]
        self.refuse([*run, "--check"], "out: needs", "with what it replaces", "time.frames")
        stated = 1e9 * float(re.search(r"at least (\S+) GB", self.call(*run).stderr)[1])
        # It is given to three digits, and leaves out the XML around the arrays.
        self.assertAlmostEqual(stated / need, 1, delta=0.003)


if __name__ == "__main__":
    unittest.main()
