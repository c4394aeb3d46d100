#include <doctest/doctest.h>
#include <graft/expr/parse.hpp>
#include <graft/infer/infer.hpp>
#include <graft/slice/ge_layout.hpp>
#include <graft/slice/trace.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
struct every_other;

std::string shown(const data_slice& slices) {
  std::vector<std::string> parts;
  for (const std::optional<range>& part : slices) parts.push_back(part ? to_string(*part) : "-");
  return join(parts, " ");
}

/// An addition of [4, 8], [8], [1] and [6].
std::string input_slices(const axis_description& along, const std::vector<data_slice>& outputs) {
  const result<std::vector<data_slice>> found =
      infer_input_slices({"Add", {{4, 8}, {8}, {1}, {6}}, {{4, 8}}}, along, outputs);
  std::vector<std::string> all;
  for (const data_slice& one : found ? *found : std::vector<data_slice>()) all.push_back(shown(one));
  return found ? join(all, "; ") : found.error().message;
}

/// What `begin:end` along `axis` of the model's output needs of each input.
std::string needs_of(std::string_view text, std::size_t axis, std::string_view begin, std::string_view end) {
  const model source = parse_model(text);
  const analysis known = *infer(source, driver::builtin_rules());
  const auto position = [&](std::string_view formula) {
    return *parse_expr(formula,
                       [&](std::string_view name) { return known.space().symbols.symbol(name, {0, int64_max}); });
  };
  region wanted = whole(known[source.main.outputs[0].value].dims);
  wanted[axis] = {position(begin), position(end)};
  const result<needs> found = slice(known, *tools().inferers, source.main.outputs[0].value, wanted);
  if (!found) return found.error().message;
  std::vector<std::string> all;
  for (const declaration& input : source.main.inputs)
    all.push_back((*found)[input.value] ? to_string(*(*found)[input.value]) : "none");
  return join(all, " ");
}
}  // namespace

template <> struct graft::axis_rule<every_other> {
  static constexpr std::string_view name = "EVERY_OTHER";
  static constexpr int number = 100;
  static constexpr combine pieces = combine::concatenate;
  static range input_range(range output, expr, const axis_geometry&) { return {2 * output.begin, 2 * output.end - 1}; }
};

TEST_CASE("GE's 13 kinds are found by number, and a user can add one") {
  for (int number = 0; number < 13; ++number) CHECK(ge_axis_kinds::find(number)->number == number);
  CHECK(ge_axis_kinds::find(5)->pieces == combine::weighted_mean);
  CHECK(!ge_axis_kinds::find(100));
  CHECK(input_slices({*ge_axis_kinds::with<every_other>::find(100), {{1, 0}}, {{0, 1}}}, {{{}, range{1, 3}}}) == "2:5");
}

TEST_CASE("an axis gives each input a range on its cut dim only") {
  const std::vector<data_slice> wanted{{{}, range{2, 5}}};
  CHECK(input_slices({axis_kind_of<axis::elementwise>, {{0, 1}, {1, 0}, {2, 0}}, {{0, 1}}}, wanted) ==
        "- 2:5; 2:5; 0:1");
  CHECK(input_slices({axis_kind_of<axis::reduce_sum>, {{1, 0}}, {{0, 1}}}, wanted) == "0:8");
  CHECK(input_slices({axis_kind_of<axis::sliding_window>, {{1, 0}}, {{0, 1}}, {{3, 2, 1, 1}}}, wanted) == "3:8");
  CHECK(input_slices({axis_kind_of<axis::sliding_window_grad>, {{1, 0}}, {{0, 1}}, {{2, 2}}}, wanted) == "1:3");
  CHECK(input_slices({axis_kind_of<axis::elementwise_with_factor>, {{1, 0}}, {{0, 1}}, {.grow = 2}}, wanted) == "1:3");
}

TEST_CASE("each fault in a single-operator call has its own error") {
  const auto fault = [](std::vector<cut> inputs, std::vector<cut> outputs, const std::vector<data_slice>& slices) {
    return input_slices({axis_kind_of<axis::elementwise>, std::move(inputs), std::move(outputs)}, slices);
  };
  const auto on = [&](range part, std::size_t port = 0) {
    return fault({{port, port == 0 ? 1U : 0U}}, {{0, 1}}, {{{}, part}});
  };
  const data_slice good{{}, range{0, 1}};
  CHECK(fault({}, {{0, 1}}, {good}) == "Add: the axis has no cut information for the inputs");
  CHECK(fault({{0, 1}}, {}, {good}) == "Add: the axis has no cut information for the outputs");
  CHECK(fault({{0, 1}}, {{0, 1}}, {good, good}) == "Add: expected 1 output slices, one for each cut, found 2");
  CHECK(fault({{0, 1}}, {{0, 1}}, {data_slice(2)}) == "Add: output 0 has no range on its cut dim 1");
  CHECK(fault({{0, 1}}, {{0, 1}}, {{range{0, 1}, range{0, 1}}}) ==
        "Add: output 0 has a range on dim 0, which is not cut");
  CHECK(fault({{0, 1}}, {{0, 1}}, {data_slice(1)}) == "Add: expected a slice of 2 dims for output 0, found 1");
  CHECK(fault({{9, 1}}, {{0, 1}}, {good}) == "Add: there is no input 9");
  CHECK(fault({{0, 1}}, {{0, 2}}, {good}) == "Add: output 0 has no dim 2");
  CHECK(on({-1, 2}) == "Add: the range -1:2 is negative");
  CHECK(on({3, 2}) == "Add: the range 3:2 is reversed");
  CHECK(on({0, 9}) == "Add: the range 0:9 is past the extent 8 of output 0");
  CHECK(on({0, 7}, 3) == "Add: the range 0:7 is past the extent 6 of input 3");
}

TEST_CASE("_data_slice holds inclusive ranges") {
  descriptor port;
  CHECK(!read_data_slice(port));
  REQUIRE(write_data_slice(port, {{}, range{0, 2}}));
  CHECK(*port.attributes.get<std::vector<std::vector<std::int64_t>>>("_data_slice") ==
        std::vector<std::vector<std::int64_t>>{{}, {0, 1}});
  CHECK(shown(*read_data_slice(port)) == "- 0:2");
  CHECK(!write_data_slice(port, {range{2, 2}}));
}

TEST_CASE("ranges and axes map between origin and storage layouts") {
  const tensor_layout blocked =
      *tensor_layout::of({dtype::float16,
                          std::vector<std::int64_t>{1, 3, 7, 7, 16},
                          "NC1HWC0",
                          {{"origin_format", "NHWC"}, {"origin_shape", std::vector<std::int64_t>{1, 7, 7, 40}}}});
  CHECK(shown(*to_storage(blocked, {{}, range{1, 3}, {}, range{17, 33}})) == "- 1:3 1:3 - -");
  CHECK(shown(*to_origin(blocked, {{}, range{1, 3}, {}, {}, {}})) == "- - - 16:40");
  CHECK(!to_origin(blocked, {{}, {}, {}, {}, range{0, 8}}));
  CHECK(*tensor_layout{"NCHW", "HWCN", {1, 2, 3, 4}, {3, 4, 2, 1}}.stored_at(0) == std::vector<std::size_t>{3});
  CHECK(*tensor_layout{"NCDHW", "NDC1HWC0", {1, 32, 2, 3, 4}, {1, 2, 2, 3, 4, 16}}.stored_at(1) ==
        std::vector<std::size_t>{2, 5});
  CHECK(*tensor_layout{"NCHW", "NC1HWC0", {32}, {1, 2, 1, 1, 16}, "C"}.stored_at(0) == std::vector<std::size_t>{1, 4});
  const tensor_layout fractal{"ND", "FRACTAL_NZ", {5, 32, 48}, {5, 3, 2, 16, 16}};
  CHECK(*fractal.stored_at(1) == std::vector<std::size_t>{2, 3});
  CHECK(*fractal.stored_at(2) == std::vector<std::size_t>{1, 4});
  CHECK(!tensor_layout{"NCHW", "FRACTAL_Z", {1, 1, 1, 1}, {1, 1, 16, 16}}.stored_at(0));
  const std::span one(&blocked, 1);
  CHECK(to_storage({axis_kind_of<axis::elementwise>, {{0, 3}}, {{0, 3}}}, one, one)->inputs[0].dim == 1);
  CHECK(!to_storage({axis_kind_of<axis::reduce_mean>, {{0, 3}}, {{0, 3}}}, one, one));
}

TEST_CASE("slices run through a whole graph") {
  const std::string_view convolution =
      "x: float32[1, 1, height]; k: float32[1, 1, 3]; y = Conv(x, k) {strides=[2], pads=[1, 1]}";
  CHECK(needs_of(convolution, 2, "a", "b") == "[0:1, 0:1, max(2*a - 1, 0):min(2*b, height)] [0:1, 0:1, 0:3]");
  CHECK(needs_of("x: float32[6]; z: float32[2, 3]; s = Shape(z); y = Reshape(x, s)", 0, "1", "2") == "[3:6] none");
  CHECK(needs_of("x: float32[2]; z: float32[3]; y = Concat(x, z) {axis=0}", 0, "3", "4") == "none [1:2]");
  CHECK(needs_of("x: float32[3]; y = Pad(x, [7, 0]) {mode=reflect}", 0, "0", "2") == "[0:3]");
  CHECK(needs_of("x: float32[4]; s: float32[1]; z: float32[8]; r = Resize(x, _, s); m = MatMul(r, z); return r", 0, "6",
                 "7") == "[0:4] [0:1] none");
  CHECK(needs_of("x: float32[9]; y = Gather(x, [4, -1, 2])", 0, "0", "2") == "[4:9]");
  CHECK(needs_of("x: float32[4, 5]; z: float32[1, 5]; a = Add(x, z); y = Softmax(a)", 0, "1", "2") ==
        "[1:2, 0:5] [0:1, 0:5]");
  CHECK(needs_of("x: float32[4]; c: bool[]; y = If(c) {then_branch={t = Neg(x)}, else_branch={e = Abs(x)}}", 0, "1",
                 "2") == "[0:4] []");
  CHECK(needs_of("x: float32[4]; y = Neg(x)", 0, "1", "5") == "[1:5] is not a part of 'y', which is float32[4]");
}

TEST_CASE("a window reports the padding that its piece needs") {
  workspace space;
  const operator_call pool{{space.tensor_of(dtype::float32, {1, 1, 9})},
                           {{"kernel_shape", std::vector<std::int64_t>{5}}, {"pads", std::vector<std::int64_t>{2, 2}}}};
  const piece_padding pads =
      slice_operator(space, driver::builtin_rules(), *tools().inferers, "", "MaxPool", pool, {{0, 1}, {0, 1}, {1, 4}})
          ->padding.at(0);
  CHECK((identical(pads.before, 1) && identical(pads.after, 0)));
}

TEST_CASE("an axis is traced through a Transpose and a Reshape, to the node that needs all of it") {
  const model source =
      parse_model("x: float32[n, 6]; t = Transpose(x); r = Reshape(t, [2, 3, -1]); s = Softmax(r); y = Neg(s)");
  const analysis known = *infer(source, driver::builtin_rules());
  const axis_trace found = trace_axis(known, *tools().inferers, source.main.inputs[0].value, 0);
  std::set<std::string> dims;
  for (const value_dim at : found.dims) dims.insert(concat({source.main.values.name(at.value), at.dim}));
  CHECK(join(dims, " ") == "r2 t1 x0");
  REQUIRE(found.ends.size() == 1);
  CHECK(source.main.nodes[to_index(found.ends[0])].type == "Softmax");
}
