// A rewrite of your own.
#include <cstdio>
#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/rewrite.hpp>

// [rewrite]
struct my_pass;

// Abs(Neg(x)) is Abs(x).
template <> struct graft::rewrite_rule<graft::onnx::Abs, my_pass> {
  static void apply(rewrite_context<onnx::Abs> c) {
    if (const auto found = c.editor().match(c.in(0), {"Neg"})) c.become("Abs", found->front().inputs);
  }
};
// [end]

struct operators : graft::registry<graft::onnx::unary_family> {};

int main() {
  graft::graph_builder g;
  g.output(g.add("Abs", {g.add("Neg", {g.input("x", graft::dtype::float32, {"n"})})}));
  const graft::model model = std::move(g).finish(21);
  // [call]
  const auto& rules = graft::table_of<graft::inference_entry, operators>;
  const graft::result<graft::analysis> known = graft::infer(model, rules);
  if (!known) return 1;
  const graft::model rewritten =
      graft::rewrite(*known, rules, graft::table_of<graft::rewrite_entry<my_pass>, operators>);
  // [end]
  for (const graft::node& op : rewritten.main.nodes) std::puts(op.type.c_str());
  return rewritten.main.nodes.size() == 1 ? 0 : 1;
}
