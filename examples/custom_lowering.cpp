// A plugin that lowers an operator of your own to GE.
#include <cstdio>
#include <graft/lower/lower.hpp>
#include <graft/ops/ge/binary.hpp>
#include <graft/ops/ge/generators.hpp>

// [lowering]
struct Power : graft::category::pointwise {
  static constexpr graft::schema decl{"acme", "Power", {1}, {"x"}, {"y"}, {{"exponent", 2}}};
};

template <> struct graft::lowering<Power, graft::ge::target> {
  static std::int64_t read(context<Power> c) {
    const std::int64_t exponent = c.integer("exponent");
    c.check(exponent >= 1 && exponent <= 8, {"expected an exponent from 1 to 8, found ", exponent});
    return exponent;
  }

  static void build(builder c, std::int64_t exponent) {
    term product = c.in(0);
    for (std::int64_t k = 1; k < exponent; ++k) product = emit<ge::Mul>(c, {product, c.in(0)});
    c.result(product);
  }
};
// [end]

/// A target of your own. `lower` takes the table of `lowering_entry<own_target>` for a registry.
struct own_target {
  static constexpr std::string_view domain = "own";
  static constexpr int opset = 1;
};

struct Square : graft::category::pointwise {
  static constexpr graft::schema decl{"own", "Square", {1}, {"x"}, {"y"}};
};

template <> struct graft::lowering<Power, own_target> {
  static void apply(lowering_context<Power> c) {
    if (c.integer("exponent") != 2) c.unsupported({"the target only squares"});
    c.result(emit<Square>(c, {c.in(0)}));
  }
};

struct sources : graft::registry<graft::family<Power>> {};
static_assert(graft::all_have<graft::lowering_to<own_target>::trait, sources>);

struct operators : graft::registry<graft::family<Power, Square, graft::ge::Mul>> {};

int main() {
  const auto& rules = graft::table_of<graft::inference_entry, operators>;
  const auto& lowerings = graft::table_of<graft::lowering_entry<graft::ge::target>, operators>;
  graft::workspace space;
  const auto out = graft::lower_operator<Power>(rules, lowerings,
                                                {{space.tensor_of(graft::dtype::float32, {4})}, {{"exponent", 3}}});
  const auto own = graft::lower_operator<Power>(rules, graft::table_of<graft::lowering_entry<own_target>, sources>,
                                                {{space.tensor_of(graft::dtype::float32, {4})}});
  if (!out || !own || own->model.main.nodes.size() != 1 || own->model.main.nodes[0].type != "Square") return 1;
  for (const graft::node& op : out->model.main.nodes) std::puts(op.type.c_str());
  return out->model.main.nodes.size() == 4 ? 0 : 1;  // Data, Mul, Mul, NetOutput
}
