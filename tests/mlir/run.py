"""graft-opt, with MLIR's own mlir-opt as the judge. usage: run.py GRAFT_OPT MLIR_OPT"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

GRAFT_OPT, MLIR_OPT = sys.argv.pop(1), sys.argv.pop(1)
CLASSIFIER = (Path(__file__).resolve().parents[2] / "examples/mlir/classifier.mlir").read_text()


def run(text, *command):
    return subprocess.run([*command, "--mlir-print-local-scope"], input=text, capture_output=True, text=True)


def verified(text, *passes):
    done = run(text, MLIR_OPT, "--allow-unregistered-dialect", *passes)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refined(text):
    done = run(text, GRAFT_OPT, "--graft-refine-shapes")
    assert done.returncode == 0, done.stderr
    return verified(done.stdout)


def sizes_returned(text, *dims):
    """Gives the arguments' dims in the order in which they are first read, and has MLIR fold the rest."""
    known, rest = {}, list(dims)

    def constant(found):
        place = found[1], re.match(r"%c(\d+)", found[2])[1]
        known[place] = known[place] if place in known else rest.pop(0)
        return f"arith.constant {known[place]} : index"

    folded = verified(re.sub(r"tensor.dim (%arg\d+), (%\w+) : .*", constant, text), "--canonicalize")
    return [int(size) for size in re.findall(r"%c(\d+)", re.search(r"return .*", folded)[0])]


class Refining(unittest.TestCase):
    def test_types_shapes_and_halos(self):
        out = refined(CLASSIFIER)
        self.assertIn("-> (tensor<?x10xf32>, index, index)", out)
        self.assertNotIn("tensor<*x", out)
        self.assertIn('graft.symbols = ["batch", "height", "width"]', out)
        conv = next(line for line in out.splitlines() if "onnx.Conv" in line)
        self.assertIn("[s0, s1, s2] -> (s0, 8, (s1 + 1) floordiv 2, (s2 + 1) floordiv 2)", conv)
        self.assertIn("-> (d0, d1, 0, 3, d4 * 2 - 1, d5 * 2, d6 * 2 - 1, d7 * 2)", conv)

    def test_dims_are_computed_from_the_arguments(self):
        out = refined(CLASSIFIER)
        self.assertEqual(set(re.findall(r"tensor.dim (%\w+)", out)), {"%arg0"})
        self.assertEqual(sizes_returned(out, 9, 100), [5, 50])
        self.assertEqual(sizes_returned(out, 200, 7), [32, 4])

    def test_broadcasting_and_regions(self):
        out = refined("""func.func @f(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<i1>) -> (index, index) {
          %0 = "onnx.Add"(%a, %b) : (tensor<?xf32>, tensor<?xf32>) -> tensor<*xf32>
          %1 = "onnx.If"(%c) ({
            %t = "onnx.Concat"(%a, %a) {axis = 0 : si64} : (tensor<?xf32>, tensor<?xf32>) -> tensor<*xf32>
            "onnx.Yield"(%t) : (tensor<*xf32>) -> ()
          }, {
            %k = "onnx.Constant"() {value = dense<2> : tensor<1xi64>} : () -> tensor<1xi64>
            %e = "onnx.Tile"(%a, %k) : (tensor<?xf32>, tensor<1xi64>) -> tensor<*xf32>
            "onnx.Yield"(%e) : (tensor<*xf32>) -> ()
          }) : (tensor<i1>) -> tensor<*xf32>
          %c0 = arith.constant 0 : index
          %n = tensor.dim %0, %c0 : tensor<*xf32>
          %m = tensor.dim %1, %c0 : tensor<*xf32>
          return %n, %m : index, index
        }""")
        self.assertEqual(sizes_returned(out, 1, 0), [0, 2])
        self.assertEqual(sizes_returned(out, 7, 1), [7, 14])

    def test_a_function_that_is_called_keeps_its_type(self):
        out = refined("""func.func @f(%a: tensor<4xf32>) -> tensor<*xf32> {
          %0 = "onnx.Relu"(%a) : (tensor<4xf32>) -> tensor<*xf32>
          return %0 : tensor<*xf32>
        }
        func.func @g(%a: tensor<4xf32>) -> tensor<*xf32> {
          %0 = call @f(%a) : (tensor<4xf32>) -> tensor<*xf32>
          return %0 : tensor<*xf32>
        }""")
        self.assertIn("tensor.cast %0 : tensor<4xf32> to tensor<*xf32>", out)

    def test_an_invalid_model_is_an_error_at_its_operation(self):
        done = run(CLASSIFIER.replace("16x10x", "15x10x"), GRAFT_OPT, "--graft-refine-shapes")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"<stdin>:\d+:\d+: error: MatMul: expected equal inner dims")


unittest.main()
