#include <doctest/doctest.h>
#include <graft/rewrite/tile.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
result<tiled> tile_with(std::string_view text, const tile_options& options) {
  return tile(parse_model(text), driver::builtin_rules(), *tools().inferers, tools().rewrites, options);
}

constexpr std::string_view divided_by_a_pool = R"(
    x: float32[1, 1, 31, 33]; k: float32[16, 1, 3, 3]; j: float32[1, 16, 1, 1]; t: float32[1, 16, 2, 2];
    p = Pad(x, [0, 0, 1, 1, 0, 0, 1, 1]) {mode=reflect};
    a = Conv(p, k);
    b = Conv(a, j);
    g = GlobalAveragePool(b);
    m = Mul(b, g);
    c = ConvTranspose(m, t) {strides=[2, 2]};)";
const std::string narrow_net = concat({divided_by_a_pool, "y = Conv(c, j)"});
const std::string enlarged = concat(
    {divided_by_a_pool, "d = DepthToSpace(c) {blocksize=4};", "y = Resize(d, _, _, [1, 1, 496, 264]) {mode=linear}"});
}  // namespace

TEST_CASE("a tile reads its halo, and pads only at the edge of the image") {
  const result<tiled> out =
      tile_with("x: float32[1, 1, 9]; y = MaxPool(x) {kernel_shape=[3], pads=[1, 1]}", {.grid = {{2, 1}}});
  REQUIRE(types_of(out->model.main) == "Slice MaxPool Slice MaxPool Concat");
  const analysis known = *infer(out->model, driver::builtin_rules());
  const std::vector<node>& nodes = out->model.main.nodes;
  CHECK(show(known[nodes[0].inputs[2]]) == "int64[1] = 5");
  CHECK(show(known[nodes[2].inputs[1]]) == "int64[1] = 3");
  CHECK(*nodes[1].attributes.get<std::vector<std::int64_t>>("pads") == std::vector<std::int64_t>{1, 0});
  CHECK(*nodes[3].attributes.get<std::vector<std::int64_t>>("pads") == std::vector<std::int64_t>{0, 1});
}

TEST_CASE("a budget that the model meets leaves it whole") {
  const result<tiled> out = tile_with(narrow_net, {.max_memory = 600'000});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(out->before.peak_bytes == 4 * 16 * 62 * 66 + 4 * 31 * 33);
  CHECK(out->stretches.empty());
}

TEST_CASE("tiling meets a budget in stretches that a global pool divides, and keeps the output's shape") {
  const result<tiled> out = tile_with(narrow_net, {.max_memory = 60'000});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(out->after.peak_bytes <= 60'000);
  CHECK(out->stretches.size() == 2);
  CHECK(outcome(out->model) == "float32[1, 1, 62, 66]");
}

TEST_CASE("a fixed grid tiles every stretch, unless it has too many tiles") {
  const result<tiled> out = tile_with(enlarged, {.grid = {{3, 2}}});
  CHECK(out->stretches.size() == 2);
  CHECK(outcome(out->model) == "float32[1, 1, 496, 264]");
  CHECK(contains(tile_with(enlarged, {.grid = {{100, 100}}}).error().message, "1 to 4096 tiles"));
}

TEST_CASE("tiling needs every size") {
  CHECK(contains(tile_with("x: float32[n]; a = Neg(x); y = Neg(a)", {.max_memory = 9}).error().message,
                 "give the size of every input"));
}

TEST_CASE("a budget is met by a grid that repeats little work") {
  const result<tiled> out = tile_with(
      "x: float32[1, 1, 64, 64]; k: float32[16, 1, 3, 3]; j: float32[1, 16, 3, 3]; a = Conv(x, k); r = Relu(a); y = "
      "Conv(r, j)",
      {.max_memory = 100'000});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(out->after.peak_bytes <= 100'000);
  CHECK(out->after.multiply_adds * 10 < out->before.multiply_adds * 11);
}

TEST_CASE("a window keeps its output's size along a dim that is not cut") {
  const auto tiled_shape = [](std::string_view start, std::string_view window) {
    const result<tiled> out = tile_with(concat({start, window}), {.grid = {{2, 2}}});
    REQUIRE_MESSAGE(out, out.error().message);
    CHECK(out->model.main.nodes.back().type == "Concat");
    return outcome(out->model);
  };
  // The Transpose moves the columns into the batch, which leaves the last dim whole.
  const std::string_view turned =
      "x: float32[4, 1, 6, 6]; k: float32[1, 1, 2, 2]; p = MaxPool(x) {kernel_shape=[1, 1]}; t = Transpose(p) "
      "{perm=[3, 1, 2, 0]};";
  CHECK(tiled_shape(turned, "y = ConvTranspose(t, k) {strides=[2, 2], output_padding=[0, 1]}") ==
        "float32[6, 1, 12, 9]");
  CHECK(tiled_shape(turned, "y = ConvTranspose(t, k) {strides=[2, 2], output_shape=[12, 9]}") ==
        "float32[6, 1, 12, 9]");
  CHECK(tiled_shape(turned, "y = MaxPool(t) {kernel_shape=[2, 3], strides=[2, 2], ceil_mode=1}") ==
        "float32[6, 1, 3, 2]");
  const std::string_view volume = "x: float32[1, 1, 5, 6, 6]; k: float32[1, 1, 2, 2, 2];";
  CHECK(tiled_shape(volume, "y = MaxPool(x) {kernel_shape=[2, 2, 2], strides=[2, 2, 2], ceil_mode=1}") ==
        "float32[1, 1, 3, 3, 3]");
  CHECK(tiled_shape(volume, "y = ConvTranspose(x, k) {strides=[2, 2, 2], output_padding=[1, 0, 0]}") ==
        "float32[1, 1, 11, 12, 12]");
}

TEST_CASE("a RegNet block is tiled through its squeeze-and-excite, wherever its shortcut stands") {
  constexpr std::string_view block = R"(
      x: float32[1, 3, 224, 224]; stem: float32[32, 3, 3, 3]; k1: float32[48, 32, 1, 1]; k2: float32[48, 8, 3, 3];
      squeeze: float32[8, 48, 1, 1]; excite: float32[48, 8, 1, 1]; k3: float32[48, 48, 1, 1]; ks: float32[48, 32, 1, 1];
      s0 = Conv(x, stem) {strides=[2, 2], pads=[1, 1, 1, 1]}; s = Relu(s0);
      a0 = Conv(s, k1); a = Relu(a0);
      b0 = Conv(a, k2) {group=6, strides=[2, 2], pads=[1, 1, 1, 1]}; b = Relu(b0);
      g = GlobalAveragePool(b); g1 = Conv(g, squeeze); g2 = Relu(g1); g3 = Conv(g2, excite); gate = Sigmoid(g3);
      m = Mul(b, gate); c = Conv(m, k3);
      shortcut = Conv(s, ks) {strides=[2, 2]};
      sum = Add(c, shortcut); y = Relu(sum))";
  const model source = parse_model(block);
  const analysis known = *infer(source, driver::builtin_rules());
  const std::int64_t untouched = cost_at(estimate_cost(known), {}).peak_bytes;
  const result<tiled> out = tile_with(block, {.max_memory = untouched * 2 / 5});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(out->after.peak_bytes * 5 <= out->before.peak_bytes * 2);
  CHECK(out->after.multiply_adds * 2 <= out->before.multiply_adds * 3);
}

TEST_CASE("along a dynamic size the pieces run in a Loop, and nothing is as large as its square") {
  const result<tiled> out =
      tile_with("x: float32[seq, 8]; k = Transpose(x); s = MatMul(x, k); p = Softmax(s); y = MatMul(p, x)",
                {.along = {"seq"}, .piece = 16});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(contains(types_of(out->model.main), "Loop"));
  CHECK(contains(out->peak_before.at_large_sizes, "seq*seq"));
  CHECK(!contains(out->peak_after.everywhere, "seq*seq"));
}

TEST_CASE("a node that cannot run on a tile is named with the reason") {
  const result<tiled> out =
      tile_with("x: float32[1, 1, 8, 8]; a = MaxPool(x) {kernel_shape=[2, 2]}; y = CumSum(a, 2); z = CumSum(y, 3)",
                {.grid = {{2, 2}}});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(contains(out->stretches.at(0).end, "CumSum"));
  CHECK(contains(out->obstacles.at(0).node, "CumSum"));
  CHECK(out->obstacles.at(0).reason == "it has no axis through the dims that are cut");
}

TEST_CASE("no budget is met where the memory is not known") {
  const result<tiled> out = tile_with("x: float32[1, 1, 8, 8]; a = Mystery(x); y = Relu(a)", {.max_memory = 1});
  REQUIRE(!out);
  CHECK(contains(out.error().message, "Mystery"));
}
