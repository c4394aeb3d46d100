// An operator of your own, with a shape rule, a definition and a kernel.
#include <cstdio>
#include <graft/infer/rules.hpp>

struct Stutter {  // repeats each element of a list
  static constexpr graft::schema decl{"acme", "Stutter", {1}, {"x"}, {"y"}, {{"times", 2}}};
};

template <> struct graft::shape_rule<Stutter> {
  static void apply(context<Stutter> c) { c.set(0, {c.dims(0, 1, 1)[0] * c.attr<std::int64_t>("times")}); }
};

template <> struct graft::definition<Stutter> {
  static scalar apply(definition_context<Stutter> c) {
    return c.load(0, {floor_div(c.index()[0], c.integer("times"))});
  }
};

/// It passes formulas on as elements, for a model that computes shapes with the operator.
template <> struct graft::symbolic_kernel<Stutter> {
  static void apply(context<Stutter> c) {
    const std::span<const element> in = c.value(0);
    const std::span<element> out = c.set_value(0, {c.dims(0, 1, 1)[0] * c.integer("times")});
    for (std::size_t k = 0; k < out.size(); ++k) out[k] = in[k / to_index(c.integer("times"))];
  }
};

int main() {
  // [call]
  graft::workspace space;
  const graft::expr n = space.symbols.symbol("n");
  const auto out =
      graft::infer_operator<Stutter>(space, {{space.tensor_of(graft::dtype::float32, {n})}, {{"times", 3}}});
  std::puts(out ? to_string(out->front()).c_str() : out.error().message.c_str());  // float32[3*n]
  // [end]
  const std::array<graft::element, 2> sizes{n, 7};
  const auto valued = graft::infer_operator<Stutter>(space, {{space.tensor_of(graft::dtype::int64, {2}, sizes)}});
  return out && proved(out->front().dims[0] == 3 * n) && valued && proved(valued->front().value[1] == n) &&
                 proved(valued->front().value[2] == 7)
             ? 0
             : 1;
}
