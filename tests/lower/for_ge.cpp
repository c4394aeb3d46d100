// What GE needs of a lowered file beyond its operators, and what graft makes of the graphs that GE compiles.
#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/formats/air.hpp>
#include <graft/formats/text.hpp>
#include <graft/lower/lower.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
using texts = std::vector<std::string>;

lowered for_ge(std::string_view text, const inference_options& sizes = {}) {
  result<lowered> out = lower(parse_model(text), driver::builtin_rules(), *tools().lowerings, {.sizes = sizes});
  REQUIRE_MESSAGE(out, out.error().message);
  out->model = *read_air(blob(*write_air(out->model)));
  return *std::move(out);
}

const node& first_of(const graph& part, std::string_view type) {
  const auto found =
      std::find_if(part.nodes.begin(), part.nodes.end(), [&](const node& op) { return op.type == type; });
  REQUIRE(found != part.nodes.end());
  return *found;
}

/// Or the error.
std::string types_for_ge(std::string_view text) {
  const result<lowered> out = lower(parse_model(text), driver::builtin_rules(), *tools().lowerings);
  return out ? types_of(out->model.main) : out.error().message;
}

model raised(const model& source) {
  result<lowered> out = lower(source, driver::builtin_rules(), *tools().raisings);
  REQUIRE_MESSAGE(out, out.error().message);
  return std::move(out->model);
}

/// In GE's text form.
std::string port_text(std::string_view layout, std::string_view dims, std::string_view origin_dims) {
  return concat({"{ dtype: DT_FLOAT16 layout: '", layout, "' shape { dim: ", dims,
                 " } attr { key: 'origin_format' value { s: 'NHWC' } } attr { key: 'origin_shape' value { list { i: ",
                 origin_dims, " val_type: VT_LIST_INT } } } }"});
}
}  // namespace

TEST_CASE("a lowered operator names its ports, and the model its outputs") {
  const model out = for_ge("x: float32[n, 4]; a, b = Split(x, [1, 3]) {axis=1}; y = Concat(b, a) {axis=1}").model;
  CHECK(*first_of(out.main, "ConcatD").attributes.get<texts>("_input_name_key") == texts{"x0", "x1"});
  const attribute_list& split = first_of(out.main, "SplitV").attributes;
  CHECK(*split.get<texts>("_input_name_key") == texts{"x", "size_splits", "split_dim"});
  CHECK(*split.get<texts>("_output_name_key") == texts{"y0", "y1"});
  CHECK(*split.get<std::vector<std::int64_t>>("_output_name_value") == std::vector<std::int64_t>{0, 1});
  CHECK(*first_of(out.main, "NetOutput").ge->inputs[0]->attributes.get<std::string>("_origin_output_tensor_name") ==
        "y");
}

TEST_CASE("the result of a While's condition is tied to no output") {
  const model out = for_ge(
                        "x: float32[3]; t: int64[]; y = Loop(t, _, x) {body={i: int64[]; c: bool[]; v: float32[3]; w = "
                        "Neg(v); return c, w}}")
                        .model;
  REQUIRE(out.subgraphs.size() == 2);
  for (const graph& part : out.subgraphs)
    CHECK((first_of(part, "NetOutput").ge->inputs[0]->attributes.find(parent_index_attribute) == nullptr) ==
          (part.name == first_of(out.main, "While").ge->subgraphs[0]));
}

TEST_CASE("descriptors have the ranges that are proved, and origin shapes") {
  const model out = for_ge("x: float32[n, m]; y = Concat(x, x) {axis=0}", {.assumptions = {"n >= 2", "n <= 64"}}).model;
  const attribute_list& port = first_of(out.main, "ConcatD").ge->outputs[0]->attributes;
  const auto& ranges = *port.get<std::vector<std::vector<std::int64_t>>>("shape_range");
  CHECK(ranges[0] == std::vector<std::int64_t>{4, 128});
  CHECK(ranges[1][1] == -1);
  CHECK(*port.get<std::vector<std::int64_t>>("origin_shape") == std::vector<std::int64_t>{-1, -1});
  CHECK(*port.get<bool>("origin_shape_initialized"));
}

TEST_CASE("dim names survive GE, which drops symbolic shapes, and avoid its words") {
  model out = for_ge("x: float32[Max, Max_]; z: float32[Max, Max_]; y = Add(x, z)").model;
  CHECK(first_of(out.main, "Add").ge->outputs[0]->symbolic_shape == texts{"Max_", "Max__"});
  for (node& op : out.main.nodes)
    for (shared_descriptor& port : op.ge->outputs) edit(port).symbolic_shape.clear();
  CHECK(outcome(*read_air(blob(*write_air(out)))) == "float32[Max, Max_]");
}

TEST_CASE("a type that a prototype lacks is converted, or else refused") {
  CHECK(types_for_ge("x: uint32[3]; z: uint32[3]; y = Add(x, z)") == "Data Data Cast Cast Add Cast NetOutput");
  CHECK(types_for_ge("x: int32[3]; y = Add(x, x)") == "Data Add NetOutput");
  CHECK(types_for_ge("x: float32[3]; z: float16[3]; y = CastLike(x, z)") == "Data Data Cast NetOutput");
  const auto operand_type = [](std::string_view text, std::string_view type, std::size_t port) {
    return first_of(for_ge(text).model.main, type).ge->inputs[port]->type;
  };
  CHECK(operand_type("x: int8[3]; y = Mod(x, x)", "FloorMod", 0) == dtype::int32);
  CHECK(operand_type("x: bool[3]; y = ReduceMax(x)", "ReduceMax", 0) == dtype::uint8);
  CHECK(operand_type("x: float32[1, 2, 3]; y = AffineGrid(x, [1, 1, 4, 4])", "AffineGrid", 1) == dtype::int32);
  CHECK(contains(types_for_ge("x: float16[1, 1, 3, 3]; y = ConvTranspose(x, x)"), "Conv2DTranspose"));
  CHECK(!contains(types_for_ge("x: float32[1, 1, 3, 3]; y = ConvTranspose(x, x)"), "Conv2DTranspose"));
  CHECK(contains(types_for_ge("x: int4[4]; y = Cast(x) {to=1}"), "as Cast, its prototype does not take int4"));
  CHECK(contains(types_for_ge("x: float32[4]; z: int2[4]; y = CastLike(x, z)"), "does not give int2"));
}

TEST_CASE("the operands of a product are matrices, or stacks of at most four dims") {
  for (const char* text :
       {"a: float32[k]; b: float32[k]; y = MatMul(a, b)", "a: uint8[k]; b: uint8[2, k, 3]; y = MatMulInteger(a, b)",
        "a: float32[2, 2, 2, 2, 2, 3, 4]; b: float32[4]; y = MatMul(a, b)"}) {
    const model out = for_ge(text).model;
    for (const shared_descriptor& port : first_of(out.main, "BatchMatMulV2").ge->inputs) {
      CHECK(port->dims->size() >= 2);
      CHECK(port->dims->size() <= 6);
    }
    CHECK(outcome(out) == outcome(text));
  }
}

TEST_CASE("the condition of a lowered If is a scalar, since to GE any other is true unless it is empty") {
  const model out =
      for_ge(
          "x: float32[n]; c: bool[1]; y = If(c) {then_branch={t = Relu(x)}, else_branch={e = Concat(x, x) {axis=0}}}")
          .model;
  CHECK(first_of(out.main, "If").ge->inputs[0]->dims->empty());
  CHECK(contains(types_of(raised(out).main), "If"));

  const auto tested = [&](std::size_t input) {
    model source = out;
    for (node& op : source.main.nodes)
      if (op.type == "If") op.inputs[0] = source.main.inputs[input].value;
    return source;
  };
  CHECK(outcome(tested(1)) == "float32[n]");
  CHECK(contains(types_of(raised(tested(1)).main), "Relu"));
  CHECK(!contains(types_of(raised(tested(1)).main), "If"));
  CHECK(contains(types_of(raised(tested(0)).main), "Size Greater If"));
}

TEST_CASE("the bounds of dims that meet fit each other") {
  const auto least = [](std::string_view text, std::string_view type, std::size_t axis) {
    const model out = for_ge(text, {.assumptions = {"n >= 3", "m >= 2", "k >= 0"}}).model;
    std::vector<std::int64_t> bounds;
    for (const shared_descriptor& port : first_of(out.main, type).ge->inputs)
      bounds.push_back(port->attributes.get<std::vector<std::vector<std::int64_t>>>("shape_range")->at(axis)[0]);
    return join(bounds);
  };
  const std::string inputs = "a: float32[n, n]; b: float32[m, m]; c: float32[k, k]; ";
  CHECK(least(inputs + "y = Add(a, b)", "Add", 0) == "3, 3");
  CHECK(least(inputs + "y = Add(a, c)", "Add", 0) == "3, 1");
  CHECK(least(inputs + "y = Concat(a, c) {axis=0}", "ConcatD", 1) == "3, 3");
  CHECK(least(inputs + "d: float32[k, 2]; e: float32[n, 2]; y = Concat(d, e) {axis=-2}", "ConcatD", 0) == "0, 3");
  CHECK(least(inputs + "s = Concat(b, c) {axis=0}; t = Mul(a, b); return s, t", "ConcatD", 1) == "3, 3");
}

TEST_CASE("a writable input stays one when calls are expanded") {
  model halfway = lower(parse_model("opset 11; x: float32[2, 3, 4]; y = Softmax(x)"), driver::builtin_rules(),
                        *tools().lowerings, {.keep_calls = true})
                      ->model;
  halfway.main.nodes[0].type = "RefData";
  halfway.main.nodes[0].attributes.set("_owner", 7);
  const model out = lower(halfway, driver::builtin_rules(), *tools().lowerings)->model;
  CHECK(contains(types_of(out.main), "SoftmaxV2"));
  const node& input = first_of(out.main, "RefData");
  CHECK(*input.attributes.get<std::int64_t>("_owner") == 7);
  CHECK(input.ge->inputs[0]->dims == input.ge->outputs[0]->dims);
}

TEST_CASE("lowering prefers the operators that GE can fuse") {
  const auto last = [](std::string_view text) { return for_ge(text).model.main.nodes.end()[-2].type; };
  CHECK(last("x: float32[n]; y = Unsqueeze(x, [-1, 0])") == "Unsqueeze");
  CHECK(last("x: float32[n]; a: int64[1]; y = Unsqueeze(x, a)") == "UnsqueezeV3");
  CHECK(last("x: float32[n, 1]; y = Squeeze(x, [1])") == "Squeeze");
  CHECK(last("x: float32[3, 1]; y = Expand(x, [2, 1, 4])") == "BroadcastTo");
  CHECK(last("x: float32[1]; z: float32[n, m]; s = Shape(z); y = Expand(x, s)") == "BroadcastTo");
  CHECK(last("x: float32[n, 1]; y = Expand(x, [1, 4])") == "Expand");
}

TEST_CASE("a compiled node is proved where its rule gives the stored dims") {
  const auto pooled = [](std::string_view dims, std::string_view origin_dims) {
    const std::string flat = port_text("NHWC", "[1, 320]", "[1, 320]"),
                      image = port_text("NHWC", "[1, 4, 4, 20]", "[1, 4, 4, 20]"),
                      blocks = port_text("NC1HWC0", "[1, 2, 4, 4, 16]", "[1, 4, 4, 20]");
    const result<model> compiled = read_ge_text(concat(
        {"graph { op { name: 'x' type: 'Data' output_desc ", flat, " } op { name: 't' type: 'TransData' input: 'x:0' ",
         "attr { key: 'src_format' value { s: 'NHWC' } } attr { key: 'dst_format' value { s: 'NC1HWC0' } } input_desc ",
         image, " output_desc ", blocks,
         " } op { name: 'y' type: 'MaxPool' input: 't:0' attr { key: 'padding' value { s: 'VALID' } } ",
         "attr { key: 'ksize' value { list { i: [1, 2, 2, 1] } } } ",
         "attr { key: 'strides' value { list { i: [1, 2, 2, 1] } } } ", "input_desc ", blocks, " output_desc ",
         port_text("NC1HWC0", dims, origin_dims), " } }"}));
    REQUIRE_MESSAGE(compiled, compiled.error().message);
    const analysis inferred = *infer(*compiled, driver::builtin_rules());
    const fact y = inferred["y:0"];
    return concat({y, y.trusted ? " on trust" : ""});
  };
  CHECK(contains(pooled("[1, 2, 2, 2, 16]", "[1, 2, 2, 20]"), "float16[1, 2, 2, 2, 16]"));
  CHECK(!contains(pooled("[1, 2, 2, 2, 16]", "[1, 2, 2, 20]"), "on trust"));
  CHECK(contains(pooled("[1, 2, 3, 3, 16]", "[1, 3, 3, 20]"), "on trust"));
}
