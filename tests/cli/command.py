"""The command as its users meet it. usage: command.py GRAFT CUSTOM_COMMAND"""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import onnx

GRAFT, CUSTOM = sys.argv.pop(1), sys.argv.pop(1)
MODELS = Path(__file__).resolve().parents[2] / "examples/models"
LLAMA, RESNET, UNET = (MODELS / f"{name}.onnx" for name in ("llama", "resnet", "unet"))


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def graft(self, *words, status=0):
        done = subprocess.run([GRAFT, *map(str, words)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def ask(self, *words):
        return json.loads(self.graft(*words, "--json"))

    def shapes(self, *words):
        return [value["shape"] for value in self.ask("infer", *words)["values"].values()]

    def test_models_pass_through_pipes_and_under_any_name(self):
        piped = subprocess.run(
            [GRAFT, "simplify", "-", "-o", "-"], input=LLAMA.read_bytes(), capture_output=True, check=True
        )
        self.assertIn(b"total", piped.stderr)
        (self.folder / "model.pb").write_bytes(piped.stdout)
        self.graft("simplify", LLAMA, "-o", self.folder / "simple.onnx")
        self.assertEqual(piped.stdout, (self.folder / "simple.onnx").read_bytes())
        self.assertEqual(self.shapes(self.folder / "model.pb"), self.shapes(self.folder / "simple.onnx"))
        self.assertIn("is no ONNX model", self.graft("infer", __file__, status=1))

    def test_a_refused_request_writes_nothing_into_a_pipe(self):
        stages = subprocess.run([GRAFT, "extract", LLAMA, "--stages=2", "-o", "-"], capture_output=True)
        self.assertEqual((stages.returncode, stages.stdout), (1, b""))
        self.assertIn(b"only one model", stages.stderr)
        self.assertIn(b"no ONNX model", subprocess.run([GRAFT, "infer", "-"], input=b"?", capture_output=True).stderr)

    def test_an_assumption_on_a_size_of_the_data_shows_or_is_said_to_be_unused(self):
        model = self.saved("g (float[n] x) => (int64[1, ?] y) { y = NonZero(x) }")
        self.assertIn("nonzero0 <= min(n, 10)", self.graft("infer", model, "--assume=nonzero0 <= 10"))
        words = ["simplify", model, "--assume=nonzero0 <= 10", "-o", self.folder / "simple.onnx"]
        self.assertIn(b"no rewrite uses the assumption", subprocess.run([GRAFT, *words], capture_output=True).stderr)

    def test_tiling_does_not_claim_figures_that_leave_nodes_out(self):
        words = ["tile", UNET, "--along=height,width", "-o", self.folder / "tiled.onnx"]
        report = self.ask(*words, "--piece=64")
        before, after = report["before"], report["after"]
        self.assertTrue(not after["knows_work"] or after["multiply_adds"] >= before["multiply_adds"])
        self.assertFalse(after["knows_memory"])
        bounded = "--assume=batch <= 1 and height <= 512 and width <= 512"
        self.assertIn("has to be known", self.graft(*words, bounded, "--max-memory=20MiB", status=1))

    def test_padding_lists_the_guards_that_no_node_checks(self):
        words = ["pad", UNET, "--bind=batch=1", "--to=height=8", "--to=width=8", "-o", self.folder / "padded.onnx"]
        self.assertEqual(self.ask(*words)["unchecked"], ["height >= 4", "width >= 4"])

    def test_a_runtime_needs_more_than_the_tensors(self):
        words = ["cost", RESNET, "--bind=height=224,width=224", "--largest=batch", "--max-memory=256MiB"]
        plain, real = self.ask(*words), self.ask(*words, "--runtime=onnxruntime")
        self.assertLess(real["largest"]["batch"], plain["largest"]["batch"] / 1.5)
        self.assertTrue(250 * 2**20 < real["runtime_bytes"] <= 256 * 2**20)

    def test_a_name_that_the_nodes_pin_points_to_batch(self):
        model = self.saved("g (float[1, 6] x) => (float[1, 2, 3] y) <int64[3] s = {1, 2, 3}> { y = Reshape(x, s) }")
        self.assertIn("pin n to 1; 'graft batch'", " ".join(self.ask("infer", model, "--input=x=n,6")["warnings"]))

    def test_fused_nests_are_reported_and_drawn(self):
        fused = self.ask("cost", RESNET, "--fused")["fused"]
        sizes = {"batch": 2, "height": 64, "width": 96}
        peak = eval(self.ask("cost", RESNET)["peak_bytes"], dict(sizes))
        for name, formula in fused["where"].items():
            sizes[name] = eval(formula, sizes)
        self.assertTrue(peak / 4 < eval(fused["arena_bytes"], sizes) < peak)
        self.assertEqual(len(fused["nests"][0]["nodes"]), 2)
        self.graft("convert", RESNET, "--fused", "-o", picture := self.folder / "nests.dot")
        self.assertEqual(picture.read_text().count('label="nest '), len(fused["nests"]))
        self.assertIn("only a .dot", self.graft("convert", RESNET, "--fused", "-o", self.folder / "a.json", status=1))

    def test_cost_is_a_formula_and_finds_the_largest_size(self):
        sizes = {"batch": 2, "height": 64, "width": 96}
        formulas, numbers = self.ask("cost", RESNET), self.ask("cost", RESNET, "--bind=batch=2,height=64,width=96")
        for figure in ("multiply_adds", "peak_bytes", "weight_bytes"):
            self.assertEqual(eval(str(formulas[figure]), dict(sizes)), numbers[figure])
        plot = self.folder / "memory.svg"
        words = "--bind=height=64,width=96", "--largest=batch", "--max-memory=8MB", "-o", plot
        batch = self.ask("cost", RESNET, *words)["largest"]["batch"]
        total = "+".join(str(formulas[part]) for part in ("peak_bytes", "weight_bytes", "input_bytes"))
        self.assertLessEqual(eval(total, sizes | {"batch": batch}), 8e6)
        self.assertGreater(eval(total, sizes | {"batch": batch + 1}), 8e6)
        self.assertIn("<svg", plot.read_text())
        self.assertIn("needs every size", self.graft("cost", RESNET, "-o", plot, status=1))

    def test_a_picture_of_a_rewritten_model_has_its_shapes(self):
        self.graft("simplify", UNET, "-o", self.folder / "simple.dot")
        self.assertIn("float32[batch, 3, height, width]", (self.folder / "simple.dot").read_text())

    def test_a_budget_and_a_bound_choose_the_piece(self):
        words = "tile", LLAMA, "--bind=batch=1,past=1", "--along=seq", "--max-memory=8MB", "-o", self.folder / "t.onnx"
        self.assertIn("needs a bound", self.graft(*words, status=1))
        report = self.ask(*words, "--assume=seq <= 2048", "--assume=total <= 2049")
        self.assertLessEqual(report["after"]["peak_bytes"], 8e6)
        self.assertGreater(report["before"]["peak_bytes"], 8e7)

    def test_formulas_are_those_a_person_would_write(self):
        self.assertIn(["batch", "seq", 24], self.shapes(LLAMA))
        self.assertIn(["batch", 2, "past + seq", 6], self.shapes(LLAMA))
        self.assertIn(["(height + 31) // 32", "(width + 31) // 32"], [shape[2:] for shape in self.shapes(RESNET)])
        self.assertEqual(self.ask("infer", LLAMA)["guards"], ["total >= past + seq"])

    def test_sizes_can_be_given(self):
        self.assertIn([2, "n", 24], self.shapes(LLAMA, "--input", "ids=2,n"))
        self.assertIn(["batch", 5, 24], self.shapes(LLAMA, "--bind=seq=5", "--bind", "past=0"))
        self.assertIn(
            ["height // 32", "(width + 31) // 32"], [s[2:] for s in self.shapes(RESNET, "--assume", "height % 32 == 0")]
        )

    def test_arguments_are_read_as_people_type_them(self):
        for form in ("pixels:1,3,64,32", "pixels=1x3x64x32", "pixels=[1, 3, 64, 32]", "pixels=(1,3,64,32)"):
            self.assertEqual(self.shapes(RESNET, "--input", form)[0], [1, 3, 64, 32])
        self.assertEqual(self.shapes(RESNET, "--input", "pixels=Nx3x64x32")[0], ["N", 3, 64, 32])
        self.assertEqual(self.shapes(LLAMA, "--input", "ids:1x5,mask:1x9")[:2], [[1, 5], [1, 9]])
        self.assertEqual(self.shapes(LLAMA, "--bind", "batch=1, seq=5")[0], [1, 5])
        self.assertIn("the formula 'h+1'", self.graft("infer", RESNET, "--input=pixels=1,3,h+1,w", status=1))

    def test_sizes_in_bytes_have_units(self):
        words = ["tile", UNET, "--input=pixels=1,3,64,64", "-o", self.folder / "tiled.onnx", "--max-memory"]
        for text, size in (("2KiB", 2048), ("2k", 2048), ("2 kB", 2000), ("0.001MB", 1000), ("7B", 7)):
            self.assertIn(f"a budget of {size} cannot", self.graft(*words, text, status=1))
        for text in ("2KX", "1.5", "-1KB", "99999999TB"):
            self.graft(*words, text, status=2)

    def test_checking_needs_the_python_package(self):
        self.assertIn(
            "Python package", self.graft("simplify", LLAMA, "--check", "-o", self.folder / "s.onnx", status=1)
        )

    def test_a_mistyped_verb_gets_a_suggestion_and_help_has_examples(self):
        self.assertIn("did you mean 'simplify'?", self.graft("simplfy", LLAMA, status=2))
        self.assertIn("expected a verb before", self.graft(LLAMA, status=2))
        self.assertIn("  graft tile model.onnx --", self.graft("tile", "--help"))

    def test_names_cannot_drive_a_terminal(self):
        model = onnx.parser.parse_model('<opset_import: ["": 18]> g (float[n] x) => (y) { y = Relu(x) }')
        model.graph.output[0].name = model.graph.node[0].output[0] = name = "\u009b2J\u202e\u00e9"
        onnx.save(model, self.folder / "names.onnx")
        self.assertIn("\\u009b2J\\u202e\u00e9", self.graft("infer", self.folder / "names.onnx"))
        self.assertTrue(self.graft("infer", self.folder / "names.onnx", "--json").isascii())
        self.assertIn(name, self.ask("infer", self.folder / "names.onnx")["values"])

    @unittest.skipUnless(sys.platform == "linux", "reads /proc")
    @unittest.skipUnless(Path("/dev/pts/ptmx").exists() or sys.platform != "linux", "this system has no terminals")
    def test_long_work_shows_progress_on_a_terminal(self):
        nodes = [onnx.helper.make_node("Relu", [f"v{k}"], [f"v{k + 1}"]) for k in range(50_000)]
        ports = [[onnx.helper.make_tensor_value_info(name, 1, ["n"])] for name in ("v0", "v50000")]
        onnx.save(onnx.helper.make_model(onnx.helper.make_graph(nodes, "g", *ports)), self.folder / "long.onnx")
        screen, terminal = pty.openpty()
        words = [GRAFT, "lower", self.folder / "long.onnx", "-o", self.folder / "long.air"]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=terminal) as child:
            # Pausing it once it has opened the model makes the work long on any machine.
            while "long.onnx" not in Path(f"/proc/{child.pid}/maps").read_text() and child.poll() is None:
                pass
            child.send_signal(signal.SIGSTOP)
            time.sleep(2.1)
            child.send_signal(signal.SIGCONT)
        self.assertTrue(select.select([screen], [], [], 0)[0])
        self.assertRegex(os.read(screen, 4096).decode(), r"graft: \d+ s, \w+ing")

    def test_a_broken_guard_is_named_with_its_node(self):
        said = self.graft("infer", LLAMA, "--bind=seq=5", "--bind=past=2", "--bind=total=6", status=1)
        self.assertRegex(said, r"\(GatherND\) needs total >= past \+ seq, but")

    def test_refusals_are_one_line(self):
        (self.folder / "text.onnx").write_text("This is no model.")
        for words in (
            [self.folder / "none.onnx"],
            [self.folder / "text.onnx"],
            [self.folder],
            [LLAMA, "--bind=x=1"],
            [LLAMA, "--why=x"],
        ):
            self.assertEqual(self.graft("infer", *words, status=1).count("\n"), 1)

    def test_misuse_has_status_2(self):
        for words in (
            [],
            ["infer"],
            ["infer", LLAMA, "--bind=seq"],
            ["slice", LLAMA, "--value=x"],
            ["tile", UNET, "-o", "x.onnx"],
        ):
            self.assertTrue(self.graft(*words, status=2))

    def test_a_bad_value_names_its_option_once(self):
        for command, option in (
            ("infer", "--input"),
            ("infer", "--bind"),
            ("slice", "--range"),
            ("tile", "--tiles"),
            ("tile", "--max-memory"),
        ):
            self.assertRegex(self.graft(command, LLAMA, f"{option}=x", status=2), f"^{option}: expected .*, found 'x'")

    def test_the_summary_counts_what_is_known(self):
        self.assertRegex(self.graft("infer", LLAMA, "--all"), r"\n(\d+) of \1 values known exactly\n$")
        self.assertIn("nothing was lost", self.graft("infer", LLAMA, "--why", "ids"))

    def test_every_format_gives_the_same_shapes(self):
        expected = self.ask("infer", UNET)["values"]
        for command, source, target in (
            ("convert", UNET, "a.json"),
            ("infer", "a.json", "b.onnx"),
            ("lower", "b.onnx", "c.air"),
            ("convert", "c.air", "d.json"),
        ):
            self.graft(command, self.folder / source, "-o", self.folder / target)
            found = self.ask("infer", self.folder / target)["values"]
            self.assertEqual({name: found[name] for name in expected}, expected)
        self.graft("convert", UNET, "-o", self.folder / "e.dot")
        self.assertIn('label="float32[batch, 3, height, width]"', (self.folder / "e.dot").read_text())

    def test_a_command_of_your_own_knows_your_operator(self):
        halve = onnx.parser.parse_model('<opset_import: ["acme": 1]> g (float[n] x) => (y) { y = acme.Halve(x) }')
        onnx.save(halve, self.folder / "halve.onnx")
        self.assertEqual(self.shapes(self.folder / "halve.onnx"), [["n"], None])
        self.assertIn(
            "y  float32  [n]", subprocess.check_output([CUSTOM, "infer", self.folder / "halve.onnx"], text=True)
        )

    def test_slices(self):
        first = next(
            name for name, value in self.ask("infer", RESNET)["values"].items() if "(height + 1) // 2" in value["shape"]
        )
        needs = self.ask("slice", RESNET, f"--value={first}", "--axis=2", "--range=4:6", "--input=pixels=1,3,64,64")
        self.assertEqual(needs["inputs"]["pixels"], [[0, 1], [0, 3], [5, 14], [0, 64]])
        self.assertIn("SLIDINGWINDOW", self.graft("slice", RESNET, "--node", "node_Conv_663"))
        channels = self.ask("slice", RESNET, "--node", "node_Conv_663")["axes"][-1]
        self.assertEqual((channels["inputs"], channels["pieces"]), ([{"port": k, "dim": 1} for k in (0, 1)], "sum"))
        self.assertIn("has no node 'absent'", self.graft("slice", RESNET, "--node", "absent", status=1))

    def test_stream_tells_a_person_how_to_call_the_result(self):
        words = "stream", MODELS / "vocoder.onnx", "--along=time"
        self.assertRegex(self.graft(*words), r"history +5\n +look-ahead +5\n +hop +1\n +chunks +1, 2, 3, ...\n$")
        text = self.graft(*words, "--chunk=4", "-o", self.folder / "streaming.onnx")
        self.assertRegex(text, r"input +frames +2 +4\n +output +sound +2 +64 +76\n")
        self.assertIn("'stream.length' is -1 until the signal ends", text)

    def test_an_impossible_budget_names_one_that_works(self):
        words = ["tile", UNET, "--input=pixels=1,3,24,24", "-o", self.folder / "tiled.onnx", "--max-memory"]
        smallest = int(self.graft(*words, 1, status=1).split()[-1])
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertLessEqual(self.ask(*words, smallest)["after"]["peak_bytes"], smallest)

    def saved(self, text):
        path = self.folder / "model.onnx"
        onnx.save(onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 21]>' + text), path)
        return path

    def test_check_has_status_1_for_an_invalid_model(self):
        self.assertTrue(self.ask("check", UNET)["valid"])
        done = subprocess.run([GRAFT, "check", UNET, "--bind=height=2", "--json"], capture_output=True)
        self.assertEqual((done.returncode, json.loads(done.stdout)["nearest"]), (1, {"height": 4}))

    def test_initializers_can_be_fixed(self):
        model = self.saved("g (float[6] x, int64[2] s) => (float[?, ?] y) <int64[2] s = {2, 3}> { y = Reshape(x, s) }")
        self.assertNotIn([2, 3], self.shapes(model))
        self.assertIn([2, 3], self.shapes(model, "--fixed-initializers"))

    def test_a_slice_says_where_it_falls_back(self):
        model = self.saved("g (float[n, 3, 3] x) => (float[n, 3, 3] y) { y = Unheard(x) }")
        self.assertIn(
            "(Unheard): the slice falls back",
            self.ask("slice", model, "--value=y", "--axis=0", "--range=0:1")["warnings"][-1],
        )

    def test_a_picture_shows_the_flow_of_data(self):
        model = self.saved(
            'g (float[n, 3] x) => (float[?, ?] y) { s = Shape(x) ["/a/b/R"] r = Reshape(x, s) y = Unheard(r) }'
        )
        picture = self.folder / "model.dot"
        self.graft("convert", model, "-o", picture)
        self.assertNotIn('"Shape', picture.read_text())
        self.assertIn('cluster1 { label="b"', picture.read_text())
        self.assertIn('[label="Unheard", fillcolor=salmon]', picture.read_text())
        self.graft("convert", model, "--all", "-o", picture)
        self.assertIn('"Shape', picture.read_text())

    def test_a_rewrite_is_counted_and_can_be_skipped(self):
        model = self.saved("g (float[n] x) => (float[n] y) <float one = {1}> { a = Mul(x, one) y = Relu(a) }")
        words = ["simplify", model, "-o", self.folder / "simple.onnx"]
        (name,) = self.ask(*words)["rewrites"]
        self.assertIn(name, self.graft("simplify", "--list-rewrites"))
        self.assertEqual(self.ask(*words, "--skip", name)["nodes_after"], 2)
        self.assertIn("there is no rewrite", self.graft(*words, "--skip", name[:-1], status=1))

    def test_a_part_keeps_its_formulas_and_only_its_weights(self):
        model = self.saved(
            "g (float[n] x) => (float[?] y) <float u = {2}, float v = {3}>"
            "{ a = Mul(x, u) b = Concat<axis = 0>(a, a) y = Add(b, v) }"
        )
        self.graft("extract", model, "--from", "b", "-o", self.folder / "part.onnx")
        part = onnx.load(self.folder / "part.onnx").graph
        self.assertEqual([weight.name for weight in part.initializer], ["v"])
        self.assertEqual(part.input[0].type.tensor_type.shape.dim[0].dim_param, "2*n")

    def test_simplifying_twice_changes_nothing_more(self):
        once, twice = self.folder / "once.onnx", self.folder / "twice.onnx"
        counts = self.ask("simplify", LLAMA, "-o", once)
        self.assertLess(counts["nodes_after"], counts["nodes_before"])
        self.graft("simplify", once, "-o", twice)
        self.assertEqual(once.read_bytes(), twice.read_bytes())
        self.assertIn("holds only where seq == 1", self.graft("simplify", LLAMA, "--bind=seq=1", "-o", once))


unittest.main()
