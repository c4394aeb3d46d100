// `provable` beside isl, on random affine statements. isl finds the least value of a formula under some assumptions.
// That bound is the hardest true statement about it, and one more is the nearest false one.
#include <isl/ilp.h>
#include <isl/set.h>
#include <isl/val.h>
#include <chrono>
#include <cstdio>
#include <graft/expr/prove.hpp>
#include <graft/support/text.hpp>
#include "support/random.hpp"

namespace {

using graft::concat;

/// One formula, for both.
struct twin {
  graft::expr formula;
  std::string text;
};

twin draw(graft::test::dice& dice, graft::arena& symbols, int depth) {
  if (depth == 0) {
    const std::string name(1, "abcd"[dice.below(4)]);
    return {symbols.symbol(name, {0, graft::int64_max}), name};
  }
  const twin a = draw(dice, symbols, depth - 1), b = draw(dice, symbols, static_cast<int>(dice.between(0, depth - 1)));
  const std::int64_t k = dice.between(2, 8), shift = dice.between(-8, 8);
  switch (dice.below(8)) {
    case 0: return {a.formula + b.formula, concat({"(", a.text, " + ", b.text, ")"})};
    case 1: return {a.formula - b.formula, concat({"(", a.text, " - ", b.text, ")"})};
    case 2: return {k * a.formula - b.formula, concat({"(", k, " * ", a.text, " - ", b.text, ")"})};
    case 3: return {a.formula + shift, concat({"(", a.text, " + (", shift, "))"})};
    case 4: return {floor_div(a.formula + shift, k), concat({"floor((", a.text, " + (", shift, ")) / ", k, ")"})};
    case 5: return {floor_mod(a.formula, k), concat({"((", a.text, ") mod ", k, ")"})};
    case 6: return {min(a.formula, b.formula), concat({"(min(", a.text, ", ", b.text, "))"})};
    default: return {max(a.formula, b.formula), concat({"(max(", a.text, ", ", b.text, "))"})};
  }
}

/// Nothing if the constraints have no solution, or the formula no least value.
std::optional<std::int64_t> least_by_isl(isl_ctx* context, const std::string& formula, const std::string& constraints) {
  const std::string text = concat({"{ [v, a, b, c, d] : v = ", formula, " and a, b, c, d >= 0", constraints, " }"});
  isl_val* least = isl_set_dim_min_val(isl_set_read_from_str(context, text.c_str()), 0);
  const auto out = isl_val_is_int(least) == isl_bool_true ? std::optional(isl_val_get_num_si(least)) : std::nullopt;
  isl_val_free(least);
  return out;
}

}  // namespace

int main() {
  constexpr std::size_t wanted = 2000;
  isl_ctx* context = isl_ctx_alloc();
  std::size_t by_algebra = 0, by_prover = 0, wrong = 0;
  std::vector<double> times, hard_times;
  for (std::uint64_t seed = 0; times.size() < wanted; ++seed) {
    graft::test::dice dice(seed);
    graft::arena symbols;
    std::string constraints;
    for (std::int64_t count = dice.between(0, 4); count > 0; --count) {
      const twin a = draw(dice, symbols, static_cast<int>(dice.between(0, 2))),
                 b = draw(dice, symbols, static_cast<int>(dice.below(2)));
      const std::int64_t slack = dice.between(-4, 16);
      if (assume(a.formula <= b.formula + slack))
        constraints += concat({" and ", a.text, " <= ", b.text, " + (", slack, ")"});
    }
    const twin a = draw(dice, symbols, static_cast<int>(dice.between(1, 3))),
               b = draw(dice, symbols, static_cast<int>(dice.between(0, 2)));
    const std::optional<std::int64_t> least = least_by_isl(context, a.text + " - " + b.text, constraints);
    if (!least) continue;
    const graft::condition goal = a.formula - b.formula >= *least;
    const auto start = std::chrono::steady_clock::now();
    by_prover += graft::provable(goal) ? 1U : 0U;
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    if (proved(simplified(goal)))
      ++by_algebra;
    else
      hard_times.push_back(times.back());
    wrong += graft::provable(a.formula - b.formula > *least) ? 1U : 0U;
  }
  isl_ctx_free(context);
  std::sort(times.begin(), times.end());
  std::sort(hard_times.begin(), hard_times.end());
  std::printf("of %zu true statements, provable proves %zu and the algebra alone %zu; %zu false ones are proved\n",
              wanted, by_prover, by_algebra, wrong);
  std::printf("median %.2f us (%.0f us where the algebra fails), 99th percentile %.0f us, slowest %.0f us\n",
              times[wanted / 2], hard_times[hard_times.size() / 2], times[wanted * 99 / 100], times.back());
  return wrong == 0 && by_prover * 100 >= wanted * 99 ? 0 : 1;
}
