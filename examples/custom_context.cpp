// Rules that name their ports, meet a size that the data decides and look into a subgraph, and a host that calls them.
#include <graft/expr/prove.hpp>
#include <graft/infer/math/control.hpp>

/// It accepts `[n, m]` times `[k, 4]`, with the guard `m == k`.
struct Project {
  static constexpr graft::schema decl{"acme", "Project", {1}, {"X", "W", "B?"}, {"Y"}};
};

template <> struct graft::shape_rule<Project> {
  static void apply(context<Project> c) {
    const shape x = c.dims("X", 2, 2), w = c.dims("W", 2, 2);
    c.require(x[1] == w[0], {"expected a row of W for each column of X"});
    if (c.has("B")) c.same(c.dims("B", 1, 1)[0], w[1], "the length of B");
    c.set("Y", {x[0], w[1]});
  }
};

struct KeepPositive {
  static constexpr graft::schema decl{"acme", "KeepPositive", {1}, {"x"}, {"kept", {"places", graft::dtype::int64}}};
};

template <> struct graft::shape_rule<KeepPositive> {
  static void apply(context<KeepPositive> c) {
    const expr count = c.data_size("kept", c.dims("x", 1, 1)[0]);
    c.set("kept", {count});
    c.set("places", {count});
  }
};

struct Twice {  // runs its body on its inputs, and again on the results
  static constexpr graft::schema decl{"acme",   "Twice",  {1},
                                      {"x..."}, {"y..."}, {graft::required("body", graft::attribute_kind::graph)}};
};

template <> struct graft::shape_rule<Twice> {
  static void apply(context<Twice> c) {
    const auto* body = c.find<graph>("body");
    // The last argument is the condition under which the body runs. It is assumed inside, and the guards that are found
    // there hold only under it.
    const std::span<const fact> once = math::run(c, body, c.inputs(), true);
    math::set_all(c, math::run(c, body, once, true));
  }
};

namespace {

/// A host that removes or replaces an operator has to withdraw its guards.
bool rolls_back() {
  graft::workspace space;
  const graft::expr n = space.symbols.symbol("n"), m = space.symbols.symbol("m");
  const graft::fact x = space.tensor_of(graft::dtype::float32, {n, m});

  const graft::workspace::checkpoint before = space.mark();
  const auto squared = graft::infer_operator<Project>(space, {{x, x}});  // adds the guard n == m
  const bool was_assumed = proved(simplified(n == m));                   // true
  space.roll_back(before);
  const bool is_assumed = proved(simplified(n == m));  // false
  return squared && was_assumed && !is_assumed;
}

bool proves() {
  // [prove]
  graft::arena symbols;
  const graft::expr n = symbols.symbol("n");                            // a size, from 1 on
  const graft::expr tile = symbols.symbol("i", {0, graft::int64_max});  // a position, from 0 on
  const bool consistent = assume(tile < ceil_div(n, 8));
  const bool starts_inside = provable(8 * tile < n);     // true
  const bool ends_inside = provable(8 * tile + 8 <= n);  // false: the last tile may be short
  // [end]
  return consistent && starts_inside && !ends_inside;
}

bool filters_twice() {
  struct filter final : graft::region_inferer {
    graft::result<std::vector<graft::fact>> infer(std::string_view, std::span<const graft::fact> arguments) override {
      return graft::infer_operator<KeepPositive>(space, {{arguments[0]}});
    }
    graft::workspace space;
  } host;
  const graft::fact x = host.space.tensor_of(graft::dtype::float32, {100});
  const auto out =
      graft::infer_operator<Twice>(host.space, {.inputs = {x}, .region_names = {"body"}, .regions = &host});
  return out && to_string(out->front()) == "float32[kept1]" && proved(out->front().dims[0] <= 100);
}

}  // namespace

int main() { return rolls_back() && proves() && filters_twice() ? 0 : 1; }
