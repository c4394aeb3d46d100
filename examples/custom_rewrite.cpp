// A rewrite of your own.
//
// `rewrites::all::with<Mine>::without<rewrites::fuse_gelu>` extends and trims the built-in list while compiling. For a
// command of your own, pass a list as the second template argument of `toolchain_of`.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/simplify.hpp>

// [rewrite]
namespace onnx = graft::onnx;
using graft::matchers::any, graft::matchers::op;

struct add_of_neg {
  static constexpr std::string_view name = "add-of-neg";
  static constexpr std::string_view summary = "Makes a Sub of an Add of a negated value";
  static constexpr auto matcher = op<onnx::Add>(any("x"), op<onnx::Neg>(any("y")).once());

  static void apply(graft::matched<add_of_neg> m) { m.become<onnx::Sub>({m["x"], m["y"]}); }
};
// [end]

int main() {
  graft::graph_builder g;
  const graft::value_id x = g.input("x", graft::dtype::float32, {"n"}), y = g.input("y", graft::dtype::float32, {"n"});
  g.output(g.add("Add", {g.add("Neg", {y}), x}));
  const graft::model model = std::move(g).finish(21);
  // [call]
  const graft::driver::toolchain tools = graft::driver::builtin_toolchain();
  graft::rewrite_set rewrites = graft::rewrite_list<add_of_neg>{};
  rewrites.add(tools.rewrites);
  const graft::result<graft::model> simple = graft::simplify(model, *tools.rules, rewrites);
  // [end]
  if (!simple) return 1;
  for (const graft::node& left : simple->main.nodes) std::puts(left.type.c_str());
  return simple->main.nodes.size() == 1 ? 0 : 1;
}
