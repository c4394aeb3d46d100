// A slice inferer of your own, checked against a reference function.
#include <cstdio>
#include <graft/slice/check.hpp>

// [inferer]
struct Difference {  // y[r, t] = x[r, t + 1] - x[r, t]
  static constexpr graft::schema decl{"acme", "Difference", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Difference> {
  static void apply(context<Difference> c) { c.set(0, {c.dims(0, 2, 2)[0], c.dims(0)[1] - 1}); }
};

template <> struct graft::slice_inferer<Difference> {
  static void apply(slice_context<Difference> c) {
    c.along<axis::elementwise>({{0, 0}}, 0);
    c.along<axis::sliding_window>({{0, 1}}, 1, {{.size = 2}});
  }
};
// [end]

int main() {
  // [check]
  const auto make_trial = [](graft::draw between) { return graft::trial{{{{between(1, 4), between(2, 9)}}}}; };
  const auto reference = [](const graft::trial& given) {
    const graft::sample& x = given.inputs[0];
    return graft::sample::of({x.dims[0], x.dims[1] - 1},
                             [&](const auto& at) { return x.at({at[0], at[1] + 1}) - x.at(at); });
  };
  const graft::result<> verdict = graft::check_operator<Difference>(make_trial, reference, {.tight_slices = true});
  // [end]
  std::puts(verdict ? "the rule and the inferer agree with the reference" : verdict.error().message.c_str());
  return verdict ? 0 : 1;
}
