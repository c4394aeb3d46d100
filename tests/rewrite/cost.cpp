#include <doctest/doctest.h>
#include <graft/cost/estimate.hpp>
#include <graft/cost/run_cost.hpp>
#include <graft/driver/cost.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/node_call.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/onnx/linear.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
/// The multiply-adds and the peak of memory, each as a formula or as `unknown`.
std::pair<std::string, std::string> figures_of(std::string_view text) {
  const model source = parse_model(text);
  const analysis known = *infer(source, driver::builtin_rules(), {.keep_subgraphs = true});
  const cost_estimate cost = estimate_cost(known);
  return {cost.unknown_work.empty() ? to_string(cost.multiply_adds) : "unknown",
          cost.knows_memory() ? to_string(cost.memory.formula()) : "unknown"};
}
}  // namespace

TEST_CASE("the cost counts the intermediate tensors that are alive at once, and the work of convolutions") {
  const model source =
      parse_model("x: float32[1, 2, 10]; k: float32[4, 2, 3]; a = Conv(x, k); b = Relu(a); c = Neg(b); y = Add(a, c)");
  const analysis known = *infer(source, driver::builtin_rules());
  const run_cost cost = cost_at(estimate_cost(known), {});
  CHECK(cost.peak_bytes == 3 * 4 * 8 * 4);
  CHECK(cost.multiply_adds == 4 * 8 * 2 * 3);
}

TEST_CASE("a host asks about one operator, or one analysed node") {
  workspace space;
  const fact rows = space.tensor_of(dtype::float32, {space.symbols.symbol("n"), 8}),
             weights = space.tensor_of(dtype::float32, {8, 3});
  CHECK(to_string(cost_operator<onnx::MatMul>(space, {{rows, weights}})->multiply_adds) == "24*n");
  CHECK(to_string(cost_operator(space, driver::builtin_rules(), "", "Relu", {{rows}})->scratch) == "0");
  CHECK(!cost_operator<onnx::MatMul>(space, {{weights, weights}}));
  CHECK(cost_operator<onnx::MatMul>(space, {{weights, rows}}));
  CHECK(space.guards.empty());

  const model source = parse_model("x: float32[n, 8]; a = Transpose(x); y = Gemm(a, a) {transA=1}");
  const analysis known = *infer(source, driver::builtin_rules());
  const std::vector<node_id> reading = readers(source.main)[to_index(source.main.values.find("a"))];
  REQUIRE(reading.size() == 1);
  node_call asked(known, source.main.nodes[to_index(reading[0])]);
  CHECK(!asked.as<onnx::MatMul>());
  CHECK(asked.as<onnx::Gemm>()->flag("transA"));
  CHECK(to_string(asked.as<onnx::Gemm>()->dims("B")) == "[8, n]");
}

TEST_CASE("multiply-adds are formulas") {
  CHECK(figures_of("a: float32[b, n, 8]; w: float32[8, 3]; y = MatMul(a, w)").first == "24*b*n");
  CHECK(figures_of("a: float32[8, n]; w: float32[8, 3]; y = Gemm(a, w) {transA=1}").first == "24*n");
  CHECK(figures_of("x: float32[1, 4, n]; k: float32[6, 2, 3]; y = Conv(x, k) {group=2, pads=[1, 1]}").first == "36*n");
  CHECK(figures_of("x: float32[1, 4, n]; k: float32[4, 5, 3]; y = ConvTranspose(x, k) {strides=[2]}").first == "60*n");
  CHECK(figures_of("x: float32[n]; y = Relu(x)").first == "0");
}

TEST_CASE("the peak counts the outputs, and a value only while it is needed") {
  CHECK(figures_of("x: float32[n]; a = Neg(x); b = Abs(a); c = Exp(b); y = Sin(c)").second == "8*n");
  CHECK(figures_of("x: float32[n]; a = Neg(x); b = Abs(a); c = Exp(b); y = Add(a, c)").second == "12*n");
}

TEST_CASE("what an unknown operator costs is unknown") {
  CHECK(figures_of("x: float32[4]; a = Mystery(x); y = Relu(a)") ==
        std::pair<std::string, std::string>("unknown", "unknown"));
}

TEST_CASE("a quantized group is counted in its stored type") {
  CHECK(figures_of("x: uint8[100]; a = DequantizeLinear(x, 0.5); b = Sigmoid(a); y = QuantizeLinear(b, 0.5)").second ==
        "100");
}

TEST_CASE("the peak is unknown where an operator's own memory is") {
  CHECK(figures_of("a: float32[n, n]; y = Einsum(a, a, a) {equation='ij,jk,kl->il'}").second == "unknown");
  CHECK(figures_of("a: float32[n, n]; y = com.microsoft::Inverse(a)").second == "unknown");
  CHECK(figures_of("a: float32[n, n]; y = Det(a)").second == "4");
}

TEST_CASE("onnxruntime's attention counts its projections and its scores") {
  CHECK(figures_of("x: float32[1, n, 8]; w: float32[8, 24]; y = com.microsoft::Attention(x, w) {num_heads=2}") ==
        std::pair<std::string, std::string>("16*n*n + 192*n", "160*n + 8*n*n"));
  const std::string linear =
      "opset 27; q: float32[1, n, 8]; k: float32[1, n, 4]; v: float32[1, n, 3]; y, s = LinearAttention(q, k, v) "
      "{q_num_heads=2, kv_num_heads=1, update_rule=";
  CHECK(figures_of(linear + "linear}").first == "36*n");
  CHECK(figures_of(linear + "delta}").first == "48*n");
  CHECK(figures_of("x: float32[n, 8]; r: float32[n, 4]; u: float32[4, 16, 8]; d: float32[4, 8, 16]; y = "
                   "com.microsoft::MoE(x, r, u, _, d) {k=2}")
            .first == "512*n");
}

TEST_CASE("a weight counts by its bits") {
  model source = parse_model("x: float32[2]; y = Neg(x)");
  source.main.initializers.push_back({source.main.values["w"], {dtype::float6e2m3, {400}, blob(std::string(300, 0))}});
  CHECK(weight_bytes_of(source).constant() == 300);
}

TEST_CASE("the calls of a function share its weights") {
  model source = parse_model("x: float32[2]; a = local::f(x); y = local::f(a)");
  graph_builder body;
  const value_id x = body.input("x", value_type{});
  body.output(body.add("Add", {x, body.add("Constant", {}, {{"value", make_vector(std::vector<float>{1, 2})}})}));
  source.functions.push_back({"local", "f", "", std::move(body).finish(), {}, {}, source.opsets, {}});
  CHECK(driver::cost(tools(), {source})->cost.weight_bytes.constant() == 8);
}
