#pragma once

#include <graft/infer/detail/pass.hpp>
#include <graft/infer/infer.hpp>

namespace graft {

namespace detail {

/// Input sizes are positive until a rule finds a cache among them; then the pass starts again with that size widened.
inline result<analysis> infer_widening(const model& source, const inference_table& rules,
                                       const inference_options& options) {
  constexpr int impatient_rounds = 2, most_rounds = 8;
  name_set may_be_zero = options.may_be_zero;
  std::vector<fact> facts;
  for (int round = 0;; ++round) {
    const std::size_t known = may_be_zero.size();
    result<analysis> out = inference_pass(source, rules, options, round < impatient_rounds).run(may_be_zero, facts);
    if (may_be_zero.size() == known) return out;
    if (round == most_rounds) return failure({"cannot settle which input sizes may be 0; state them as assumptions"});
  }
}

/// The error of the guard that the user's sizes break, which says more than the fault that they lead to.
inline result<> find_broken_guard(const model& source, const inference_table& rules, const inference_options& options) {
  const result<analysis> general =
      infer_widening(source, rules, {.limits = options.limits, .monitor = options.monitor});
  if (!general) return {};
  return check_conditions(general->guards(), given_sizes(*general, options), " needs ");
}

}  // namespace detail

GRAFT_INLINE result<analysis> infer(const model& source, const inference_table& rules,
                                    const inference_options& options) {
  result<analysis> out = detail::infer_widening(source, rules, options);
  // A rule may let constant sizes pass with a warning where it would guard symbolic ones.
  if ((out && out->warnings().empty()) || (options.sizes.empty() && options.inputs.empty())) return out;
  if (const result<> guards = detail::find_broken_guard(source, rules, options); !guards) return guards.error();
  return out;
}

}  // namespace graft
