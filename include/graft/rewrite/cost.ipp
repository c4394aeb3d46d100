#pragma once

#include <graft/rewrite/cost.hpp>
#include <graft/rewrite/detail/schedule.hpp>

namespace graft {

GRAFT_INLINE result<run_cost> cost_of(const analysis& known) {
  const result<detail::schedule> plan = detail::schedule::of(known);
  if (!plan) return plan.error();
  run_cost out;
  for (const std::int64_t bytes : plan->peak_at) out.peak_bytes = std::max(out.peak_bytes, bytes);
  for (const std::int64_t work : plan->multiply_adds) out.multiply_adds = detail::capped_sum(out.multiply_adds, work);
  return out;
}

}  // namespace graft
