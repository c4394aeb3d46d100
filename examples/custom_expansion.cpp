// An operator of your own, written once in standard operators and lowered to GE through them.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/lower/lower.hpp>
#include <graft/targets/standard/terms.hpp>

// [expansion]
struct Gate : graft::category::elementwise {
  static constexpr graft::schema decl{"acme", "Gate", {1}, {"x", "gate"}, {"y"}};
};

template <> struct graft::expansion<Gate> {
  static void apply(lowering_context<Gate> c) {
    c.result(emit<onnx::Mul>(c, {c.in(0), emit<onnx::Sigmoid>(c, {c.in(1)})}));
  }
};
// [end]

int main() {
  const auto own = graft::driver::toolchain_of<graft::registry<graft::family<Gate>>>();
  const auto tools = own.over(graft::driver::builtin_toolchain());

  if (!tools) return 1;
  graft::workspace space;
  const graft::fact x = space.tensor_of(graft::dtype::float32, {4});
  const auto out = graft::lower_operator<Gate>(*tools->rules, *tools->lowerings, {{x, x}});
  if (!out) return 1;
  for (const graft::node& op : out->model.main.nodes) std::puts(op.type.c_str());
  return out->model.main.nodes[2].type == "Sigmoid" && out->model.main.nodes[3].type == "Mul" ? 0 : 1;
}
