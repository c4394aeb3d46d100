"""The command under Wine prints and writes what it does on Linux. usage: windows.py GRAFT GRAFT.EXE"""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import onnx

MODELS = Path(__file__).resolve().parents[2] / "examples/models"
LINUX, WINDOWS = [Path(sys.argv[1]).resolve()], ["wine", Path(sys.argv[2]).resolve()]


class BesideLinux(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folders = [shutil.copytree(MODELS, folder / name) for name in ("linux", "windows")]

    def agree(self, *words, status=0, given=b""):
        """Each command runs in its own folder. Gives what they print."""
        outcomes = []
        for command, folder in zip((LINUX, WINDOWS), self.folders):
            done = subprocess.run([*command, *words], cwd=folder, input=given, capture_output=True)
            self.assertEqual(done.returncode, status, done.stderr)
            files = {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
            outcomes.append((done.stdout if "-" in words else done.stdout.replace(b"\r\n", b"\n"), files))
        (printed, files), (printed_there, files_there) = outcomes
        self.assertEqual(printed, printed_there, words)
        self.assertEqual(
            [name for name in {*files, *files_there} if files.get(name) != files_there.get(name)], [], words
        )
        return printed

    def test_the_bundled_models(self):
        for model in sorted(file.name for file in MODELS.glob("*.onnx")):
            for verb in "check", "infer", "cost":
                self.agree(verb, model)
            for verb, output in ("simplify", "out.onnx"), ("lower", "out.air"), ("convert", "out.json"):
                self.agree(verb, model, "-o", output)
        self.agree("tile", "llama.onnx", "--along=seq", "--piece=4", "-o", "out.onnx")
        self.agree("extract", "llama.onnx", "--stages=2", "-o", "stage.onnx")
        self.agree("stream", "vocoder.onnx", "--along=time", "--chunk=4", "-o", "out.onnx")
        self.agree("pad", "vocoder.onnx", "--bind=batch=1", "--to=time=8,16", "-o", "padded.onnx")
        self.agree("batch", "vocoder.onnx", "--bind=batch=1", "-o", "out.onnx")

    def test_names_outside_ascii(self):
        for folder in self.folders:
            (folder / "модели").mkdir()
            model = onnx.load(folder / "vocoder.onnx")
            model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "größe"
            onnx.save(
                model, folder / "модели/模型.onnx", save_as_external_data=True, location="权重.data", size_threshold=0
            )
        self.assertIn(b"[3, ", self.agree("infer", "модели/模型.onnx", "--bind=größe=3"))
        self.agree("simplify", "модели/模型.onnx", "-o", "né 🙂.onnx")
        onnx.checker.check_model(self.folders[1] / "né 🙂.onnx")

    def test_a_file_is_replaced_whole_or_not_at_all(self):
        before = (self.folders[1] / "llama.onnx").read_bytes()
        self.agree("simplify", "absent.onnx", "-o", "llama.onnx", status=1)
        self.assertEqual((self.folders[1] / "llama.onnx").read_bytes(), before)
        self.agree("simplify", "llama.onnx", "-o", "llama.onnx")
        self.assertNotEqual((self.folders[1] / "llama.onnx").read_bytes(), before)
        for _ in range(2):
            self.agree("pad", "vocoder.onnx", "--bind=batch=1", "--to=time=8,16", "-o", "padded.onnx")

    def test_pipes_carry_bytes(self):
        piped = self.agree("simplify", "-", "-o", "-", given=(MODELS / "llama.onnx").read_bytes())
        self.assertTrue(onnx.load_from_string(piped).graph.node)


unittest.main(argv=sys.argv[:1])
