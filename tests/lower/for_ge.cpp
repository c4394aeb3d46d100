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
  CHECK(*first_of(out.main, "NetOutput").ge->inputs[0].attributes.get<std::string>("_origin_output_tensor_name") ==
        "y");
}

TEST_CASE("the result of a While's condition is tied to no output") {
  const model out = for_ge(
                        "x: float32[3]; t: int64[]; y = Loop(t, _, x) {body={i: int64[]; c: bool[]; v: float32[3]; w = "
                        "Neg(v); return c, w}}")
                        .model;
  REQUIRE(out.subgraphs.size() == 2);
  for (const graph& part : out.subgraphs)
    CHECK((first_of(part, "NetOutput").ge->inputs[0].attributes.find(parent_index_attribute) == nullptr) ==
          (part.name == first_of(out.main, "While").ge->subgraphs[0]));
}

TEST_CASE("descriptors have the ranges that are proved, and origin shapes") {
  const model out = for_ge("x: float32[n, m]; y = Concat(x, x) {axis=0}", {.assumptions = {"n >= 2", "n <= 64"}}).model;
  const attribute_list& port = first_of(out.main, "ConcatD").ge->outputs[0].attributes;
  const auto& ranges = *port.get<std::vector<std::vector<std::int64_t>>>("shape_range");
  CHECK(ranges[0] == std::vector<std::int64_t>{4, 128});
  CHECK(ranges[1][1] == -1);
  CHECK(*port.get<std::vector<std::int64_t>>("origin_shape") == std::vector<std::int64_t>{-1, -1});
  CHECK(*port.get<bool>("origin_shape_initialized"));
}

TEST_CASE("dim names survive GE, which drops symbolic shapes, and avoid its words") {
  model out = for_ge("x: float32[Max, Max_]; z: float32[Max, Max_]; y = Add(x, z)").model;
  CHECK(first_of(out.main, "Add").ge->outputs[0].symbolic_shape == texts{"Max_", "Max__"});
  for (node& op : out.main.nodes)
    for (descriptor& port : op.ge->outputs) port.symbolic_shape.clear();
  CHECK(outcome(*read_air(blob(*write_air(out)))) == "float32[Max, Max_]");
}

TEST_CASE("a type that a prototype lacks gives a warning") {
  CHECK(for_ge("x: uint32[3]; a = Add(x, x); y = Add(a, x)").warnings ==
        texts{"the prototype of ge::Add does not take uint32"});
  CHECK(for_ge("x: int32[3]; y = Add(x, x)").warnings.empty());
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
    const fact y = (*infer(*compiled, driver::builtin_rules()))["y:0"];
    return concat({y, y.trusted ? " on trust" : ""});
  };
  CHECK(contains(pooled("[1, 2, 2, 2, 16]", "[1, 2, 2, 20]"), "float16[1, 2, 2, 2, 16]"));
  CHECK(!contains(pooled("[1, 2, 2, 2, 16]", "[1, 2, 2, 20]"), "on trust"));
  CHECK(contains(pooled("[1, 2, 3, 3, 16]", "[1, 3, 3, 20]"), "on trust"));
}
