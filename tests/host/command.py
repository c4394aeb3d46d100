"""What a user of graft-cc meets: the README's steps, whole models, refusals and files. usage: command.py GRAFT_CC"""

import math
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from programs import PROCESSORS, Refused, run_c, run_compiled, write_c

ROOT = Path(__file__).resolve().parents[2]
COMPILER = Path(sys.argv.pop(1)).resolve()
RANDOM = np.random.default_rng(0)


def parsed(text):
    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 20]> net ' + text)


def reals(*dims):
    return RANDOM.standard_normal(dims).astype(np.float32)


def in_onnxruntime(model, feed):
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    session = onnxruntime.InferenceSession(source)
    return session.run(None, {port.name: array for port, array in zip(session.get_inputs(), feed, strict=True)})


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def agrees(self, model, feeds, flags=()):
        wanted = [in_onnxruntime(model, feed) for feed in feeds]
        found = run_compiled(COMPILER, model, feeds, [array.dtype for array in wanted[0]], flags)
        for want, got in zip(wanted, found, strict=True):
            self.assertIsInstance(got, list)
            for a, b in zip(want, got, strict=True):
                np.testing.assert_allclose(b, a, 0, 1e-4 * np.abs(a).max(initial=0), strict=True)

    def test_the_readme_leads_to_a_program_that_prints_the_output(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build").mkdir()
        (self.folder / "build/graft-cc").symlink_to(COMPILER)
        steps = re.search(r"--target graft-cc\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
        printed = subprocess.run(
            ["sh", "-ec", steps], cwd=self.folder, check=True, capture_output=True, text=True
        ).stdout
        (want,) = in_onnxruntime(ROOT / "examples/models/vocoder.onnx", [np.eye(8, 2, dtype=np.float32)[None]])
        np.testing.assert_allclose([float(line) for line in printed.splitlines()[1:]], want.ravel(), 0, 2e-6)

    def test_the_bundled_models_run_at_several_sizes(self):
        models = ROOT / "examples/models"
        self.agrees(models / "unet.onnx", [[reals(1, 3, 32, 48)], [reals(2, 3, 17, 23)]], PROCESSORS[-1])
        self.agrees(models / "resnet.onnx", [[reals(1, 3, 1, 1)], [reals(2, 3, 45, 38)]], PROCESSORS[1])
        tokens = lambda batch, seq, past: [
            RANDOM.integers(0, 60, (batch, seq)),
            np.ones((batch, seq + past), np.int64),
            *(reals(batch, 2, past, 6) for _ in range(4)),
        ]
        self.agrees(models / "llama.onnx", [tokens(1, 19, 0), tokens(3, 1, 33)])

    def test_every_shape_of_product(self):
        weights, nodes = [], []
        for columns in (1, 7, 16, 40, 48, 130):
            weights.append(onnx.numpy_helper.from_array(reals(5, columns), f"w{columns}"))
            nodes.append(f"y{columns} = MatMul(x, w{columns})")
        outputs = ", ".join(f"float[n, ?] y{weight.dims[1]}" for weight in weights)
        model = parsed(
            f"(float[n, 5] x) => ({outputs}, float[n, n] z) {{ {' '.join(nodes)} t = Transpose(x) z = MatMul(x, t) }}"
        )
        model.graph.initializer.extend(weights)
        for flags in PROCESSORS:
            self.agrees(model, [[reals(rows, 5)] for rows in (*range(1, 13), 37)], flags)

    def test_the_functions_are_accurate_and_pass_special_values_on(self):
        references = {
            "Exp": np.exp,
            "Tanh": np.tanh,
            "Erf": np.vectorize(math.erf),
            "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
            "Elu": lambda x: np.where(x < 0, np.expm1(x), x),
            "Relu": lambda x: np.maximum(x, 0),
        }
        outputs = ", ".join(f"float[n] y{name}" for name in references)
        model = parsed(f"(float[n] x) => ({outputs}) {{ {' '.join(f'y{name} = {name}(x)' for name in references)} }}")
        sizes = np.concatenate(
            [np.linspace(0, 12, 3000), np.linspace(12, 100, 500), np.logspace(-30, 38, 300), [np.inf, np.nan]]
        )
        x = np.concatenate([sizes, -sizes]).astype(np.float32)
        for flags in PROCESSORS:
            (found,) = run_compiled(COMPILER, model, [[x]], [np.float32] * len(references), flags)
            for (name, reference), got in zip(references.items(), found, strict=True):
                with self.subTest(name), np.errstate(all="ignore"):
                    np.testing.assert_allclose(got, reference(x.astype(np.float64)).astype(np.float32), 1e-6, 2e-38)

    def test_a_long_sum_stays_accurate(self):
        model = parsed("(float[n, 16] x) => (float[1, 16] y) <int64[1] axes = {0}> { y = ReduceMean(x, axes) }")
        ((got,),) = run_compiled(COMPILER, model, [[np.full((300_000, 16), 0.1, np.float32)]], [np.float32], ["-O1"])
        np.testing.assert_allclose(got, 0.1, 2e-5)

    def test_a_run_is_refused_with_its_reason(self):
        model = parsed(
            """(int64[n] p, int64[n] d) => (float[n] y, int64[n] q, int64[n, n] z) <float[3] table = {1, 2, 3}, int64[1] one = {1}>
            { y = Gather(table, p)  q = Div(p, d)  u = Unsqueeze(p, one)  z = Add(u, d) }"""
        )
        ones = np.ones(2, np.int64)
        feeds = [
            [ones * -3, ones],
            [ones * 3, ones],
            [ones * -4, ones],
            [ones, ones * 0],
            [(2,), (3,)],
            [(-1,), (-1,)],
            [(2**40,)] * 2,
        ]
        fine, *reasons = run_compiled(COMPILER, model, feeds, [np.float32, np.int64, np.int64])
        np.testing.assert_array_equal(fine[0], [1, 1])
        for reason, words in zip(
            reasons, ["(Gather)", "(Gather)", "(Div)", "has to be n", "at least 1", "overflows"], strict=True
        ):
            self.assertIn(words, reason)

    def test_bound_and_assumed_sizes_are_checked(self):
        model = parsed("(float[a, b] x) => (float[a, b] y) { y = Relu(x) }")
        words = ["--bind=a=2", "--assume", "b % 4 == 0"]
        fine, *reasons = run_compiled(COMPILER, model, [[reals(2, 8)], [(3, 8)], [(2, 6)]], [np.float32], words=words)
        self.assertEqual(
            (fine[0].shape, reasons), ((2, 8), ["dim 0 of 'x' has to be 2", "it is assumed that b % 4 == 0"])
        )

    def test_every_node_that_cannot_be_compiled_is_listed(self):
        model = parsed("(float[n] x) => (int64[1, ?] a, float16[n] b) { a = NonZero(x)  b = Cast<to = 10>(x) }")
        with self.assertRaisesRegex(Refused, r"\(NonZero\) has no definition.*\n.*\(Cast\): C has no type for float16"):
            write_c(COMPILER, model, self.folder)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["source.onnx"])

    def test_names_stay_text(self):
        name = '*/ #error "é" ??/\n\\ /*'
        port = lambda own, kind: helper.make_tensor_value_info(own, kind, [name])
        node = helper.make_node("Div", [name, name], [name + "2"], name=name)
        graph = helper.make_graph([node], name, [port(name, 7)], [port(name + "2", 7)])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)])
        (reason,) = run_compiled(COMPILER, model, [[np.zeros(1, np.int64)]], [np.int64])
        self.assertIn('*/ #error "é" ??/', reason)

    def test_external_data_is_read_and_spared(self):
        model = parsed("(float[n, 40] x) => (float[n, 40] y) { y = MatMul(x, w) }")
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights := reals(40, 40), "w"))
        onnx.save(model, path := self.folder / "net.onnx", save_as_external_data=True, location="model.weights")
        with self.assertRaisesRegex(Refused, "the model is read from it"):
            write_c(COMPILER, path, self.folder)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["model.weights", "net.onnx"])
        ((got,),) = run_compiled(COMPILER, path, [[x := reals(3, 40)]], [np.float32])
        np.testing.assert_allclose(got, x @ weights, 0, 1e-4)

    def test_equal_nests_share_a_function_and_nothing_is_allocated(self):
        steps = " ".join(f"v{k + 1} = Softmax(v{k})" for k in range(5))
        write_c(COMPILER, parsed(f"(float[n, m] v0) => (float[n, m] v5) {{ {steps} }}"), self.folder)
        self.assertLessEqual((self.folder / "model.c").read_text().count("OUTLINE int nest"), 2)
        subprocess.run(
            ["clang", "-std=c11", "-Wall", "-Werror", "-O1", "-march=native", "-c", "model.c"],
            cwd=self.folder,
            check=True,
        )
        symbols = subprocess.run(["nm", "model.o"], cwd=self.folder, check=True, capture_output=True, text=True).stdout
        self.assertNotRegex(symbols, r"alloc| [bBdD] ")

    def test_the_hosts_own_operators(self):
        write_c(COMPILER, ROOT / "examples/host_compiler/model.json", self.folder)
        ((got,),) = run_c(self.folder, [[x := 9 * reals(5, 3)]], [np.float32])
        sums = x @ np.float32([[1, -1], [2, 0], [0, -3]]) + [1, 20]
        np.testing.assert_allclose(got, np.concatenate([np.maximum(sums, 0), sums / 2]), 1e-5, 1e-5)

    def test_a_mistaken_command_line(self):
        for words in (
            [],
            ["a.onnx"],
            ["a.onnx", "-o"],
            ["a.onnx", "-o", "a.cpp"],
            ["a.onnx", "-o", "a.c", "--bind", "n"],
        ):
            done = subprocess.run([COMPILER, *words], capture_output=True, text=True)
            self.assertEqual((done.returncode, "usage: graft-cc" in done.stderr), (2, True), words)


unittest.main()
