#pragma once

#include <graft/infer/detail/pass.hpp>
#include <graft/infer/infer.hpp>

namespace graft {

namespace detail {

/// Makes attempts until one finds no further cache; detail/pass.hpp says why.
inline result<analysis> infer_widening(const model& source, const inference_table& rules,
                                       const inference_options& options) {
  // Most models have one size for all their caches, and show it early. One with many would restart for each.
  constexpr int early_restarts = 2, most_restarts = 8;
  name_set may_be_zero = options.may_be_zero;
  for (int restarts = 0; restarts <= most_restarts; ++restarts) {
    const restart_timing timing = restarts < early_restarts ? restart_timing::at_once : restart_timing::at_the_end;
    std::variant<result<analysis>, restart> outcome = inference_pass(source, rules, options, may_be_zero).run(timing);
    const restart* again = std::get_if<restart>(&outcome);
    if (again == nullptr) return std::get<result<analysis>>(std::move(outcome));
    may_be_zero.insert(again->caches.begin(), again->caches.end());
  }
  return failure({"cannot settle which input sizes may be 0; state them as assumptions"});
}

/// The error of the guard that the user's sizes break, which says more than the fault that they lead to.
inline result<> find_broken_guard(const model& source, const inference_table& rules, const inference_options& options) {
  const result<analysis> general =
      infer_widening(source, rules, {.limits = options.limits, .monitor = options.monitor});
  const std::optional<bindings> sizes = general ? given_sizes(*general, options) : std::nullopt;
  return sizes ? check_conditions(general->guards(), *sizes, " needs ") : result<>();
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
