#pragma once

#include <graft/rewrite/rounding.hpp>

namespace graft {

namespace detail {
/// A value of unknown type may be a real.
[[nodiscard]] inline bool may_be_rounded(const fact& value) {
  return value.present() && (is_real(value.type) || is_half(value.type) || value.type == dtype::undefined);
}

class jump_finder {
 public:
  explicit jump_finder(const analysis& known) : known_(known) {}

  [[nodiscard]] bool jumps(const graph& owner, const node& op) {
    const resolution<inference_entry> found = known_.operators().resolve(op, known_.rules());
    if (found.callee != nullptr || has_subgraphs(op)) return jumps_inside(op);
    if (!found.row) return true;
    const operator_properties& kind = found.row.entry->properties;
    if (kind.measuring || kind.tests_finiteness) return false;
    const std::span<const fact> facts = known_.facts_in(owner);
    const auto about = [&](value_id id) { return to_index(id) < facts.size() ? facts[to_index(id)] : fact{}; };
    const auto reads = [&](auto test) {
      return std::ranges::any_of(op.inputs, [&](value_id id) { return id != value_id::none && test(about(id)); });
    };
    if (!reads(may_be_rounded)) return false;
    const auto is_coarser = [&](value_id id) {
      if (is_half(about(id).type)) return reads([](const fact& input) { return is_real(input.type); });
      return !may_be_rounded(about(id)) && !(kind.elementwise && reads(is_infinity));
    };
    return kind.discontinuous || std::ranges::any_of(op.outputs, is_coarser);
  }

  [[nodiscard]] bool jumps_inside(const node& op) {
    const function* callee = known_.operators().resolve(op, known_.rules()).callee;
    bool found = callee != nullptr && has_jump(callee->body);
    for_each_subgraph(op, [&](const graph& inner) { found = found || has_jump(inner); });
    return found;
  }

 private:
  /// A mask is found by comparing with one, which no rounding comes near.
  [[nodiscard]] static bool is_infinity(const fact& input) {
    return input.value.size() == 1 && std::isinf(input.value[0].literal().value_or(0));
  }

  /// A graph that the analysis has not entered is not followed, which also bounds the depth.
  [[nodiscard]] bool has_jump(const graph& body) {
    const auto [entry, is_new] = graphs_.try_emplace(&body, true);
    if (is_new && !known_.facts_in(body).empty())
      entry->second = std::ranges::any_of(body.nodes, [&](const node& op) { return jumps(body, op); });
    return entry->second;
  }

  const analysis& known_;
  std::map<const graph*, bool> graphs_;
};

/// Marks the reals that feed a node for which `starts` is true. It sees the nodes from the last to the first.
inline void mark_feeders(const analysis& known, std::vector<bool>& marked, function_ref<bool(const node&)> starts) {
  const graph& main = known.source().main;
  for (std::size_t step = known.order().size(); step-- > 0;) {
    const node& op = main.nodes[to_index(known.order()[step])];
    if (!starts(op) && !makes_any(op, marked)) continue;
    for (const value_id input : values_read(main, op))
      if (may_be_rounded(known[input])) marked[to_index(input)] = true;
  }
}
}  // namespace detail

GRAFT_INLINE std::vector<bool> values_before_jumps(const analysis& known) {
  const graph& main = known.source().main;
  std::vector<bool> marked(main.values.size());
  detail::jump_finder finder(known);
  detail::mark_feeders(known, marked, [&](const node& op) {
    if (!finder.jumps(main, op)) return false;
    if (finder.jumps_inside(op))
      for (const value_id output : op.outputs)
        if (output != value_id::none) marked[to_index(output)] = true;
    return true;
  });
  return marked;
}

GRAFT_INLINE std::vector<bool> magnified_values(const analysis& known) {
  const graph& main = known.source().main;
  std::vector<bool> returned(main.values.size()), marked = values_before_jumps(known);
  for (const declaration& output : main.outputs) returned[to_index(output.value)] = true;
  detail::mark_feeders(known, marked, [&](const node& op) {
    const operator_properties kind = makes_any(op, returned) ? known.properties_of(op) : operator_properties{};
    if ((kind.only_moves() || kind.casting) && !op.inputs.empty() && op.inputs[0] != value_id::none)
      returned[to_index(op.inputs[0])] = true;
    return kind.exponential;
  });
  return marked;
}

}  // namespace graft
