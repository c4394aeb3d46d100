// GE runs an operator's shape function on the lower bounds of its inputs, and then on the upper ones. So being true is
// not enough for bounds: they have to fit each other as shapes would.
#pragma once

#include <graft/lower/detail/draft.hpp>
#include <map>

namespace graft::detail {

/// Notes in the current draft which dims of a new node's inputs have to agree.
class meeting_finder {
 public:
  meeting_finder(drafts& all, const node& op, const schema& decl) : drafts_(all), op_(op), decl_(decl) {}

  void run() const {
    if (decl_.operands == operand_fit::unstated || op_.inputs.size() < 2) return;
    const bool multiplies = decl_.operands == operand_fit::multiplied, joins = decl_.operands == operand_fit::joined;
    const std::size_t operands = multiplies ? 2 : op_.inputs.size();
    std::int64_t rank = 0;
    for (std::size_t port = 0; port < operands; ++port) rank = std::max(rank, to_signed(dims(port).size()));
    for (std::int64_t axis = multiplies ? -3 : -1; axis >= -rank; --axis) {
      if (joins && (axis == setting(0) || axis + rank == setting(0))) continue;
      dim_meeting column{.broadcasts = !joins};
      for (std::size_t port = 0; port < operands; ++port) add_dim(column, port, axis);
      keep(std::move(column));
    }
    if (!multiplies) return;
    dim_meeting summed;
    add_dim(summed, 0, setting(0) != 0 ? -2 : -1);
    add_dim(summed, 1, setting(1) != 0 ? -1 : -2);
    keep(std::move(summed));
  }

 private:
  [[nodiscard]] std::span<const expr> dims(std::size_t port) const {
    return drafts_.about(as_term(op_.inputs[port])).dims;
  }

  [[nodiscard]] std::int64_t setting(std::size_t position) const {
    const std::string_view name = decl_.attributes[position].name;
    if (const bool* flag = op_.attributes.get<bool>(name)) return *flag ? 1 : 0;
    const auto* number = op_.attributes.get<std::int64_t>(name);
    return number != nullptr ? *number : 0;
  }

  /// `axis` counts from the end.
  void add_dim(dim_meeting& meeting, std::size_t port, std::int64_t axis) const {
    const std::int64_t position = to_signed(dims(port).size()) + axis;
    if (position < 0) return;
    const expr size = dims(port)[to_index(position)];
    if (size.known() && !(meeting.broadcasts && identical(size, 1))) meeting.sizes.push_back(size);
  }

  void keep(dim_meeting meeting) const {
    if (std::ranges::any_of(meeting.sizes, [&](expr size) { return !identical(size, meeting.sizes[0]); }))
      drafts_.current->meetings.push_back(std::move(meeting));
  }

  drafts& drafts_;
  const node& op_;
  const schema& decl_;
};

/// The bounds of the dims of one graph, narrowed by what its nodes need. They stay true wherever the graph runs.
class fitted_bounds {
 public:
  explicit fitted_bounds(std::span<const dim_meeting> meetings) {
    // Each change takes a bound over from another dim, so this ends.
    for (bool changed = true; changed;) {
      changed = false;
      for (const dim_meeting& meeting : meetings) changed = fit(meeting) || changed;
    }
  }

  /// Null if the proved bounds stand.
  [[nodiscard]] const interval* narrowed(expr size) const {
    const auto found = narrowed_.find(size);
    return found != narrowed_.end() ? &found->second : nullptr;
  }

 private:
  [[nodiscard]] interval of(expr size) const { return narrowed(size) != nullptr ? *narrowed(size) : bounds(size); }

  bool fit(const dim_meeting& meeting) {
    const auto may_stretch = [&](expr size) { return meeting.broadcasts && of(size).lo <= 1; };
    interval common;
    for (const expr size : meeting.sizes)
      if (!may_stretch(size)) common = {std::max(common.lo, of(size).lo), std::min(common.hi, of(size).hi)};
    if (common.lo < 0 || common.empty()) return false;
    bool changed = false;
    for (const expr size : meeting.sizes) {
      // Beside a dim of at least 2, one that may stretch is 1 or as large, so it is not 0.
      const interval before = of(size), after = may_stretch(size) ? interval{1, before.hi} : common;
      if (after.empty() || (after.lo == before.lo && after.hi == before.hi)) continue;
      narrowed_[size] = after;
      changed = true;
    }
    return changed;
  }

  std::unordered_map<expr, interval> narrowed_;
};

}  // namespace graft::detail
