// A registry of a few built-in operators and one of your own, applied to a graph.
#include <cstdio>
#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/unary.hpp>

// [operator]
struct Halve : graft::category::pointwise {
  static constexpr graft::schema decl{"acme", "Halve", {1}, {"x"}, {"y"}};
};
// [end]

// [registry]
struct mine : graft::family<Halve, graft::onnx::MatMul> {};
struct operators : graft::registry<graft::onnx::unary_family, mine> {};
static_assert(graft::all_have<graft::shape_rule, operators>);

const graft::inference_table& rules = graft::table_of<graft::inference_entry, operators>;
// [end]

int main() {
  graft::graph_builder g;
  const auto x = g.input("x", graft::dtype::float32, {"batch", "width"});
  const auto w = g.input("w", graft::dtype::float32, {16, 4});
  const auto y = g.add("acme::Halve", {g.add("MatMul", {x, w})});
  g.output(y);
  const graft::model model = std::move(g).finish(21);

  const graft::result<graft::analysis> known = graft::infer(model, rules);
  if (!known) return 1;
  std::puts(to_string((*known)[y]).c_str());                        // float32[batch, 4]
  std::puts(known->check({{"width", 8}}).error().message.c_str());  // ... needs width == 16, but width = 8
  return to_string((*known)[y]) == "float32[batch, 4]" && !known->check({{"width", 8}}) ? 0 : 1;
}
