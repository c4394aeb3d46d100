// What makes a node of your own operator valid.
#include <cstdio>
#include <graft/check/check.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/categories.hpp>
#include <graft/registry/registry.hpp>

// [contract]
struct Blend : graft::category::elementwise {
  static constexpr graft::schema decl{"acme", "Blend", {1}, {"a", "b", "weight?"}, {"y"}, {{"mode", "linear"}}};
};

template <> struct graft::contract<Blend> : clauses {
  static constexpr auto all =
      std::array{takes("a b y", float16 | float32), takes("a b y", bfloat16).since(2), takes("weight", float32),
                 has_input("weight").since(2), one_of("mode", "linear screen")};
};
// [end]

struct operators : graft::registry<graft::family<Blend>> {};

int main() {
  graft::graph_builder g;
  const graft::value_id x = g.input("x", graft::dtype::bfloat16, {"n"}), y = g.value("y");
  g.add("acme::Blend", {x, x}, {{"mode", "overlay"}}, {y});
  g.output(y);
  const graft::model model{.main = std::move(g).finish(), .opsets = {{"acme", 1}}};
  // [call]
  const auto found = graft::check(model, graft::table_of<graft::inference_entry, operators>,
                                  graft::table_of<graft::contract_entry, operators>);
  if (!found) return 1;
  for (const graft::error& fault : found->faults) std::puts(fault.message.c_str());
  // [end]
  return found->faults.size() == 2 ? 0 : 1;  // the mode, and bfloat16 at opset 1
}
