#include <doctest/doctest.h>
#include <graft/formats/air.hpp>
#include <graft/lower/lower.hpp>
#include <graft/targets/standard/terms.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
struct Weigh : category::same_shape {
  static constexpr schema decl{"acme", "Weigh", {1}, {"x"}, {"y"}, {{"axis", -1}}};
};
}  // namespace

template <> struct graft::expansion<Weigh> {
  static void apply(lowering_context<Weigh> c) {
    c.result(emit<onnx::Mul>(c, {c.in(0), emit<onnx::Softmax>(c, {c.in(0)}, {{"axis", c.integer("axis")}})}));
  }
};

namespace {
result<lowered> to_onnx(const model& source) {
  static const driver::toolchain mine = *driver::toolchain_of<registry<family<Weigh>>>().over(tools());
  return lower(source, *mine.rules, *mine.raisings);
}

/// Each node as `Type(operands){attributes}`, with a Const as its value; or the error.
std::string listing(const result<lowered>& out) {
  if (!out) return out.error().message;
  const graph& main = out->model.main;
  std::vector<std::string> text(main.values.size());
  for (const node& op : main.nodes) {
    std::vector<std::string> operands, attributes;
    for (const value_id input : op.inputs)
      if (input != value_id::none) operands.push_back(text[to_index(input)]);
    for (const attribute& entry : op.attributes)
      if (!entry.name.starts_with("_"))
        attributes.push_back(
            concat({entry.name, "=",
                    entry.value.get<std::int64_t>() != nullptr  ? std::to_string(*entry.value.get<std::int64_t>())
                    : entry.value.get<std::string>() != nullptr ? *entry.value.get<std::string>()
                                                                : "..."}));
    if (is_ge_output(op)) return join(operands);
    workspace space;
    const auto* data = op.attributes.get<tensor>("value");
    text[to_index(op.outputs[0])] =
        is_ge_input(op) ? op.name
        : data != nullptr
            ? show(space.constant_of(*data))
            : concat({op.type, "(", join(operands), ")", attributes.empty() ? "" : "{" + join(attributes) + "}"});
  }
  return "";
}

result<lowered> to_ge(const model& source, bool keep_calls = false) {
  return lower(source, driver::builtin_rules(), *tools().lowerings, {.keep_calls = keep_calls});
}
std::string lowered_text(std::string_view text, bool keep_calls = false) {
  return listing(to_ge(parse_model(text), keep_calls));
}
}  // namespace

TEST_CASE("Int8Transpose becomes a Transpose by an int64 Const") {
  const auto at = [](int opset, std::string_view rest, bool keep_calls = false) {
    return lowered_text(concat({"opset ", opset, "; x: int8[2, 3, 4]; y = Int8Transpose", rest}), keep_calls);
  };
  CHECK(at(8, "(x) {axes=[1, 2, 0]}") == "Transpose(x, int64[3] = 1, 2, 0)");
  CHECK(at(16, "(x)") == "Transpose(x, int64[3] = 2, 1, 0)");
  CHECK(at(9, "(x)", true) == "PartitionedCall(x){original_type=ai.onnx::11::Int8Transpose}");
  CHECK(contains(at(11, "(x) {axes=[0, 0, 1]}"), "(Int8Transpose): expected distinct axes"));
  CHECK(contains(at(11, "(x) {axes=[1, 0]}"), "expected a permutation of 3 dims"));
  CHECK(contains(at(11, "(x, x)"), "expected at most 1 inputs"));
  for (const int opset : {7, 17})
    CHECK(contains(at(opset, "(x)"), "1 x Int8Transpose: graft does not know it at this opset"));
}

TEST_CASE("NPUOneHot becomes OneHotD between Casts") {
  const auto at = [](int opset, std::string_view rest, bool keep_calls = false) {
    return lowered_text(concat({"opset ", opset, "; x: int64[n]; y = ", rest}), keep_calls);
  };
  const auto expansion = [](int on, int off, int axis) {
    return concat({"OneHotD(Cast(x){dst_type=3}, Cast(int32[] = ", on, "){dst_type=0}, Cast(int32[] = ", off,
                   "){dst_type=0}){depth=5, axis=", axis, "}"});
  };
  for (const int opset : {11, 18}) CHECK(at(opset, "NPUOneHot(x) {depth=5}") == expansion(1, 0, -1));
  CHECK(at(20, "npu::NPUOneHot(x) {depth=5, on_value=7, off_value=-2, num_classes=0}") == expansion(7, -2, 0));
  CHECK(at(11, "NPUOneHot(x) {depth=5}", true) == "PartitionedCall(x){depth=5, original_type=npu::1::NPUOneHot}");
  CHECK(at(11, "NPUOneHot(x)") == "the node of 'y' (NPUOneHot): expected the attribute 'depth', found none");
  for (const int opset : {10, 19})
    CHECK(contains(at(opset, "NPUOneHot(x) {depth=5}"), "does not know it at this opset"));
  model newer = parse_model("x: int64[n]; y = npu::NPUOneHot(x) {depth=5}");
  newer.opsets[1].version = 2;
  CHECK(!to_ge(newer));
}

TEST_CASE("the other vendor operators get GE's ports and attributes") {
  CHECK(lowered_text("a: float32[4, n]; y = npu::NPUGiou(a, a) {mode=1}") ==
        "Transpose(GIoU(a, a){trans=..., mode=iof, is_cross=...}, int64[2] = 1, 0)");
  CHECK(lowered_text("a: float32[n, 4]; s: float32[n]; i: float32[]; y = npu::NPUNmsV4(a, s, i, i) {max_output_size=7}")
            .starts_with("NonMaxSuppressionV4(a, s, int32[] = 7, i, i)"));
  CHECK(lowered_text("x: float32[t, n, 3]; h: float32[1, n, 5]; w: float32[3, 15]; r: float32[5, 15]; e: float32[0]; "
                     "y = npu::NPUGru(x, h, w, r, e, e)") == "DynamicGRUV2(x, w, r, h){gate_order=rzh}");
  CHECK(lowered_text("opset 11; x: int8[n, 6]; w: int8[5, 6]; y = Int8FC(x, w) {x_scale=4.0, w_scale=3.0, Y_scale=1.0, "
                     "b_scale=2.0}")
            .starts_with("AscendQuant(Mul(Cast(FullyConnection(x, w){num_output=5}){dst_type=0}, float32[] = 4))"));
}

TEST_CASE("lowering kept calls finishes the job, and they can be inferred meanwhile") {
  const model source = parse_model("opset 11; x: float32[n, 2, 3]; t = Int8Transpose(x); r = Relu(t); y = Softmax(r)");
  const model halfway = *read_air(blob(*write_air(to_ge(source, true)->model)));
  CHECK(types_of(halfway.main) == "Data PartitionedCall Relu PartitionedCall NetOutput");
  CHECK(outcome(halfway) == "float32[3, 2, n]");
  CHECK(listing(to_ge(halfway)) == listing(to_ge(source)));
}

TEST_CASE("control flow is never kept as a call") {
  const model source = parse_model(
      "x: float32[n]; c = Less(0, 1); y = If(c) {then_branch={r = Relu(x); t = Neg(r)}, else_branch={e = "
      "Identity(x)}}");
  CHECK(listing(to_ge(source, true)) == "Identity(Neg(Relu(x)))");
}

TEST_CASE("lowering keeps ONNX's meaning where GE's own plugins depart from it") {
  CHECK(lowered_text("x: int64[n]; y = Mod(x, x)") == "FloorMod(x, x)");
  CHECK(lowered_text("x: int64[n]; y = Div(x, x)") == "TruncateDiv(x, x)");
  CHECK(lowered_text("x: float32[a, b]; y = Transpose(x)") == "Transpose(x, int64[2] = 1, 0)");
  CHECK(lowered_text("x: int32[n]; y = ReduceL2(x)").starts_with("Cast(Sqrt(Cast("));
  CHECK(lowered_text("x: int64[n]; y = Clip(x)") == "Identity(x)");
  CHECK(lowered_text("x: float32[2, 2]; y = Gemm(x, x) {alpha=2.0}").ends_with(", float32[] = 2)"));
  CHECK(contains(lowered_text("x: float32[1, 1, 2, 2, 2]; y = GlobalMaxPool(x)"), "int64[3] = 2, 3, 4"));
  CHECK(lowered_text("x: float32[a, b]; y = Shape(x) {start=1}").starts_with("StridedSliceV2(Shape(x)"));
}

TEST_CASE("an average over a window that misses every cell divides by 1") {
  const std::string text =
      lowered_text("x: float32[1, 1, 1]; y = AveragePool(x) {kernel_shape=[2], dilations=[2], pads=[1, 1]}");
  CHECK(contains(text, ", Maximum(ReduceSum"));
  CHECK(text.ends_with(", float32[] = 1))"));
}

TEST_CASE("a lowering that has failed runs quickly to its end") {
  CHECK(contains(lowered_text("x: float32[1, 1, 5]; y = LpPool(x) {kernel_shape=[2], p=0, ceil_mode=1}"),
                 "expected a positive p, found 0"));
}

TEST_CASE("what a branch needs says nothing about the sizes after it") {
  const model source = parse_model(
      "x: float32[n]; c: bool[]; v = If(c) {then_branch={q = Squeeze(x, [0])}, else_branch={e = ReduceSum(x) "
      "{keepdims=0}}}; y = Add(x, v)");
  const model out = to_ge(source)->model;
  CHECK(out.main.nodes.back().ge->inputs.at(0)->symbolic_shape == std::vector<std::string>{"n"});
  for (const graph& branch : out.subgraphs)
    CHECK(branch.nodes.at(0).ge->outputs.at(0)->symbolic_shape == std::vector<std::string>{"n"});
}

TEST_CASE("names of values and dims survive, and two runs give the same bytes") {
  const model source = parse_model("x: float32[batch, 4]; s = Softmax(x); y = Concat(s, s) {axis=0}");
  const std::string bytes = *write_air(to_ge(source)->model);
  CHECK(bytes == *write_air(to_ge(source)->model));
  const model stored = *read_air(blob(bytes));
  const analysis inferred = *infer(stored, driver::builtin_rules());
  CHECK(to_string(inferred["y"]) == "float32[2*batch, 4]");
  CHECK(stored.main.nodes.at(2).ge->outputs.at(0)->symbolic_shape == std::vector<std::string>{"(2 * batch)", "4"});
}

TEST_CASE("operators share the small constants that lowering adds, but not with a named value") {
  const auto types = [](std::string_view text) { return types_of(to_ge(parse_model(text))->model.main); };
  CHECK(types("x: float32[a, b]; t = Transpose(x); y = Transpose(t)") == "Data Const Transpose Transpose NetOutput");
  CHECK(types("x: float32[a, b]; t = Transpose(x); y = Transpose(t) {perm=[0, 1]}") ==
        "Data Const Transpose Const Transpose NetOutput");

  const model out = to_ge(parse_model("x: float32[a, b]; t = Transpose(x); p = Constant() {value_ints=[1, 0]}; "
                                      "q = Constant() {value_ints=[1, 0]}; y = Add(p, q)"))
                        ->model;
  const analysis known = *infer(out, driver::builtin_rules());
  for (const char* name : {"p", "q"}) CHECK(show(known[name]) == "int64[2] = 1, 0");
}

TEST_CASE("all that is in the way is listed once, with counts and reasons") {
  CHECK(lowered_text("x: float32[n, 4, 1]; a = DFT(x); b = DFT(a); c = acme::Mystery(b); y = Cast(x) {to=21}") ==
        "the model cannot be lowered:\n  1 x Cast: GE has no type uint4\n  2 x DFT: it has no lowering\n  1 x "
        "acme::Mystery: graft does not know it at this opset");
}

TEST_CASE("a user's operator in an ONNX model is expanded, and the rest stays as it is") {
  model source =
      parse_model("opset 11; x: float32[n, 3, 4]; a = acme::Weigh(x); b = Softmax(a); y = other::Mystery(b)");
  source.metadata.emplace_back("author", "me");
  const model out = to_onnx(source)->model;
  CHECK(types_of(out.main) == "Softmax Mul Softmax Mystery");
  CHECK(opset_of(out.opsets, "") == 11);
  CHECK(out.metadata == source.metadata);
  CHECK(contains(listing(to_onnx(parse_model("opset 11; x: float32[n, 3, 4]; y = acme::Weigh(x) {axis=1}"))),
                 "as Softmax, it needs opset 13, and the model imports 11"));
  CHECK(to_onnx(parse_model("x: float32[n]; y = other::Mystery(x)"))->warnings ==
        std::vector<std::string>{"the model is in the target dialect already"});
}

TEST_CASE("a user's operator is expanded inside subgraphs") {
  const model source = parse_model(
      "x: float32[3]; t: int64[]; y = Loop(t, _, x) {body={i: int64[]; c: bool[]; v: float32[3]; s = Add(v, x); "
      "w = acme::Weigh(s); return c, w}}");
  const model out = to_onnx(source)->model;
  CHECK(types_of(*out.main.nodes.at(0).attributes.get<graph>("body")).starts_with("Add Softmax Mul"));
  CHECK(outcome(out) == "float32[3]");
}
