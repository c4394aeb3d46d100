// What each member of a stretch reads and makes in one tile.
#pragma once

#include <graft/rewrite/tile/plan.hpp>
#include <numeric>

namespace graft::detail::tiling {

/// How a stretch is divided. In a direction with neither a count nor a length it runs whole.
struct division {
  /// Of tiles that are written out one after the other, and are as equal as can be.
  by_direction<std::int64_t> counts{1, 1};
  /// Of the pieces that a Loop takes, the last one excepted; 0 where there is no Loop.
  by_direction<std::int64_t> lengths{0, 0};

  [[nodiscard]] bool loops() const { return lengths[0] > 0 || lengths[1] > 0; }
  [[nodiscard]] bool cuts(std::size_t direction) const { return counts[direction] > 1 || lengths[direction] > 0; }
  [[nodiscard]] bool is_whole() const { return !cuts(0) && !cuts(1); }
};

/// One member in one direction. In a Loop a range may reach past its tensor, and stands for the part inside.
using piece_step = swept_axis::step;

/// By member; nothing for one that is not cut in this direction.
using direction_layout = std::vector<std::optional<piece_step>>;

/// In a Loop, cutting off the spoilt edge of a piece costs a copy. So a member takes what its sources hold, as long as
/// that is only a little more than it needs.
inline void spare_small_crops(const stretch& part, std::size_t direction, direction_layout& steps) {
  constexpr std::int64_t tolerated_share = 8;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const member& one = part.members[k];
    if (!steps[k] || one.axes[direction]->reduces() || !one.axes[direction]->placed.empty()) continue;
    const tile_axis& way = *one.axes[direction];
    std::optional<range> held;
    for (const cut at : way.along.inputs) {
      if (!one.sources[at.port]) continue;
      const range own = steps[*one.sources[at.port]]->made;
      held = held ? range{max(held->begin, own.begin), min(held->end, own.end)} : own;
    }
    if (held && way.is_aligned(*held) &&
        proved(tolerated_share * (held->size() - steps[k]->read.size()) <= steps[k]->read.size()))
      steps[k] = piece_step{*held, way.makes(*held)};
  }
}

/// `share` is the part of the results that the tile is for.
[[nodiscard]] inline direction_layout lay_out(const stretch& part, const division& how, std::size_t direction,
                                              range share) {
  direction_layout steps(part.members.size());
  if (!how.cuts(direction)) return steps;
  std::vector<std::optional<range>> wanted(steps.size());
  const auto want = [&](std::size_t k, range more) {
    wanted[k] = wanted[k] ? range{min(wanted[k]->begin, more.begin), max(wanted[k]->end, more.end)} : more;
  };
  for (std::size_t k = steps.size(); k-- > 0;) {
    const member& one = part.members[k];
    const tile_axis* way = one.axes[direction];
    if (way == nullptr) continue;
    if (one.is_result) want(k, share);
    if (way->reduces())
      steps[k] = piece_step{share, share};
    else if (how.loops())
      steps[k] = piece_step{way->reads(*wanted[k]), way->makes(way->reads(*wanted[k]))};
    else
      steps[k] = way->pads_exactly ? way->padded_exactly(*wanted[k]) : way->padded_as_whole(*wanted[k]);
    for (const cut at : way->along.inputs)
      if (one.sources[at.port]) want(*one.sources[at.port], way->made_for(at.port, steps[k]->read));
  }
  if (how.loops()) spare_small_crops(part, direction, steps);
  return steps;
}

/// The keys that a member takes in one tile, and the dims in which it has them.
struct key_step {
  range keys;
  key_axis dims;
};

/// By member; nothing for one that takes all keys, or has none.
using key_layout = std::vector<std::optional<key_step>>;

/// A member whose keys are cut makes no others. It reads only those too, so its sources may do the same, unless another
/// reader needs more of them.
[[nodiscard]] inline key_layout lay_out_keys(const step_graph& steps, const stretch& part,
                                             const by_direction<direction_layout>& layout) {
  struct demand {
    std::size_t dim;
    range keys;
    bool operator==(const demand&) const = default;
  };
  key_layout out(part.members.size());
  std::vector<std::vector<std::optional<demand>>> demands(out.size());  // one for each reader
  for (std::size_t k = out.size(); k-- > 0;) {
    const member& one = part.members[k];
    const bool is_agreed = !one.is_result && !demands[k].empty() && steps.steps()[one.index].outputs.size() == 1 &&
                           std::ranges::count(demands[k], demands[k][0]) == std::ssize(demands[k]);
    const demand* asked = is_agreed && demands[k][0] ? &*demands[k][0] : nullptr;
    const std::size_t d = one.axes[0] != nullptr ? 0 : 1;
    const bool is_cut_once = one.axes[1 - d] == nullptr && k < layout[d].size() && layout[d][k];
    if (const key_axis* band = is_cut_once ? steps.keys_of(one.index, *one.axes[d]) : nullptr) {
      const range seen{layout[d][k]->made.begin - band->back, layout[d][k]->made.end + band->ahead};
      if (!band->output || (asked != nullptr && *asked == demand{*band->output, seen})) out[k] = {seen, *band};
    } else if (const tile_axis* way =
                   asked != nullptr && is_cut_once ? steps.axis_through(one.index, {0, asked->dim}) : nullptr;
               way != nullptr && !way->along.kind.overhangs && way->placed.empty()) {
      out[k] = {asked->keys, {.output = asked->dim, .extent = way->output_extent}};
      for (const cut at : way->along.inputs) out[k]->dims.inputs.emplace(at.port, at.dim);
    }
    for (std::size_t port = 0; port < one.sources.size(); ++port) {
      if (!one.sources[port]) continue;
      const bool has_keys = out[k] && out[k]->dims.inputs.contains(port);
      demands[*one.sources[port]].push_back(has_keys ? std::optional(demand{out[k]->dims.inputs.at(port), out[k]->keys})
                                                     : std::nullopt);
    }
  }
  return out;
}

/// The least length of a piece that is a whole number of positions in every value of the stretch. With a multiple of
/// it, every range moves by a fixed step from one iteration to the next.
[[nodiscard]] inline std::int64_t period_of(const stretch& part, std::size_t direction) {
  constexpr std::int64_t longest = 1 << 20;
  struct rate {
    std::int64_t positions = 1, per = 1;  // of a value, for so many of the results
  };
  std::vector<rate> rates(part.members.size());
  std::int64_t period = 1;
  for (std::size_t k = rates.size(); k-- > 0;) {
    const tile_axis* way = part.members[k].axes[direction];
    if (way == nullptr) continue;
    const std::int64_t finer = way->cycle().reads, coarser = way->cycle().makes;
    if (std::max({finer, coarser, rates[k].positions, rates[k].per, period}) > longest) return 1;
    const std::int64_t common = std::gcd(rates[k].positions * finer, rates[k].per * coarser);
    const rate read{rates[k].positions * finer / common, rates[k].per * coarser / common};
    period = std::lcm(period, read.per);
    for (const cut at : way->along.inputs)
      if (part.members[k].sources[at.port]) rates[*part.members[k].sources[at.port]] = read;
  }
  return period <= longest ? period : 1;
}

}  // namespace graft::detail::tiling
