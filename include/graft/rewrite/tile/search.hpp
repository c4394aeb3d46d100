// Trying plans, and dividing each of their stretches as coarsely as a budget allows.
//
// A *division* says into how many tiles, or how long ones, a stretch is cut. A finer one needs less memory and repeats
// more work, so a bisection finds the coarsest that fits. Stretches run one after the other, so each is divided on its
// own.
#pragma once

#include <cmath>
#include <graft/rewrite/tile/estimate.hpp>

namespace graft::detail::tiling {

/// What the user has fixed about the tiles.
struct tile_shape {
  std::optional<by_direction<std::int64_t>> grid{};
  /// The input size that each direction was named by: a symbol, or a number. Empty if the directions were not named.
  std::vector<expr> along{};
  std::optional<std::int64_t> piece{};  // in positions of those sizes
  bool loops = false;
  bindings sizes{};  // at which plans are compared
};

/// A plan with a division for each stretch.
struct candidate {
  const step_graph* steps = nullptr;
  std::shared_ptr<const plan> planned{};
  std::vector<division> divisions{};
  std::int64_t peak_bytes = 0;
  double work = 0;
};

class plan_search {
 public:
  plan_search(const step_graph& steps, tile_shape wanted) : graph_(steps), wanted_(std::move(wanted)) {
    const auto number = [&](expr e) { return at_most(e, wanted_.sizes).value_or(0); };
    std::vector<std::int64_t> changes(steps.lives().order().size() + 1);
    for (std::size_t k = 0; k < steps.source().values.size(); ++k) {
      const lifetime& value = steps.lives()[static_cast<value_id>(k)];
      if (value.role != value_role::intermediate) continue;
      changes[value.born] += std::min(number(value.bytes), most_bytes);
      changes[value.last_use] -= std::min(number(value.bytes), most_bytes);
    }
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    for (const step& one : steps.steps()) {
      step_bytes& own = bytes_.emplace_back(step_bytes{.scratch = number(one.scratch)});
      for (const value_id id : one.outputs) {
        if (id == value_id::none) continue;
        own.outputs += std::min(number(steps.lives()[id].bytes), most_bytes);
        own.alive_after = changes[steps.lives()[id].born];
      }
    }
  }

  /// The ways of keeping values that are worth trying. A larger graph gets fewer.
  [[nodiscard]] std::vector<keeping> ways() const {
    std::vector<keeping> out{{}};
    for (const std::int64_t bytes : thresholds(&step_bytes::outputs)) {
      out.push_back({keeping::where::everywhere, bytes});
      out.push_back({keeping::where::shared, bytes});
    }
    for (const std::int64_t bytes : thresholds(&step_bytes::alive_after))
      out.push_back({keeping::where::narrow, bytes});
    return out;
  }

  /// Every step that can be cut is, on the grid.
  [[nodiscard]] std::optional<candidate> on_grid() const {
    std::optional<plan> planned = planner(graph_, bytes_, {}, cutting::all).run();
    if (!planned) return std::nullopt;
    candidate out{&graph_, std::make_shared<const plan>(std::move(*planned))};
    for (const stretch& part : out.planned->stretches) out.divisions.push_back(divisions_of(part).back());
    add_up(out, estimator(graph_, *out.planned, &wanted_.sizes));
    return out;
  }

  /// The plan with its divisions still open.
  [[nodiscard]] std::optional<candidate> planned(keeping kept) const {
    std::optional<plan> made = planner(graph_, bytes_, kept, cutting::where_it_spares_memory).run();
    if (!made) return std::nullopt;
    return candidate{&graph_, std::make_shared<const plan>(std::move(*made))};
  }

  /// Each stretch gets the coarsest division within the budget, or else the one that needs least.
  [[nodiscard]] candidate divided(candidate out, std::int64_t budget) const {
    const estimator costs(graph_, *out.planned, &wanted_.sizes);
    out.divisions.clear();
    for (std::size_t k = 0; k < out.planned->stretches.size(); ++k) {
      const std::vector<division> all = divisions_of(out.planned->stretches[k]);
      const auto bytes = [&](const division& how) { return bytes_of(costs.of_stretch(k, how)); };
      const std::int64_t whole = bytes(all.front()), finest = whole <= budget ? whole : bytes(all.back());
      if (whole <= std::max(budget, finest))
        out.divisions.push_back(all.front());
      else if (finest > budget)
        out.divisions.push_back(all.back());
      else
        out.divisions.push_back(*std::partition_point(all.begin() + 1, all.end() - 1,
                                                      [&](const division& how) { return bytes(how) > budget; }));
    }
    add_up(out, costs);
    return out;
  }

 private:
  static constexpr std::int64_t most_bytes = std::int64_t{1} << 44;  // so that sums cannot overflow

  [[nodiscard]] static std::int64_t bytes_of(const stretch_cost& cost) {
    return cost.memory.at_most().value_or(int64_max);
  }

  static void add_up(candidate& out, const estimator& costs) {
    out.peak_bytes = bytes_of(costs.of_whole_steps());
    out.work = costs.of_whole_steps().work;
    for (std::size_t k = 0; k < out.divisions.size(); ++k) {
      const stretch_cost cost = costs.of_stretch(k, out.divisions[k]);
      out.peak_bytes = std::max(out.peak_bytes, bytes_of(cost));
      out.work += cost.work;
    }
  }

  /// Some of the figures of the steps, the largest first, each well below the one before.
  [[nodiscard]] std::vector<std::int64_t> thresholds(std::int64_t step_bytes::* figure) const {
    constexpr std::size_t most_planned_steps = 20'000, most_tried = 16;
    const std::size_t count = std::clamp<std::size_t>(most_planned_steps / (bytes_.size() + 1), 2, most_tried);
    std::set<std::int64_t, std::greater<>> all{0};
    for (std::size_t k = 0; k < bytes_.size(); ++k)
      if (graph_.steps()[k].varies) all.insert(bytes_[k].*figure);
    std::vector<std::int64_t> out;
    const std::int64_t gap = count == most_tried ? 8 : 2;
    for (const std::int64_t bytes : all)
      if (out.size() < count && (out.empty() || bytes <= out.back() - out.back() / gap)) out.push_back(bytes);
    return out;
  }

  /// From the coarsest, which leaves the stretch whole, to the finest.
  [[nodiscard]] std::vector<division> divisions_of(const stretch& part) const {
    std::vector<division> out{{}};
    const auto is_open = [](const std::optional<expr>& extent) { return extent && !extent->is_constant(); };
    if (!wanted_.loops && std::ranges::any_of(part.extents, is_open)) return out;
    const by_direction<std::int64_t> extents{extent_of(part, 0), extent_of(part, 1)};
    if (wanted_.grid) {
      by_direction<std::int64_t> counts = *wanted_.grid;
      if (!part.extents[1]) counts = {counts[0] * counts[1], 1};
      out.push_back(with_counts(part, {std::min(counts[0], extents[0]), std::min(counts[1], extents[1])}));
    } else if (wanted_.piece) {
      out.push_back(with_piece(part, *wanted_.piece));
    } else if (!wanted_.along.empty() && wanted_.loops) {
      for (std::int64_t piece = 1 << 20; piece >= 1; piece /= 2)
        if (const division how = with_piece(part, piece);
            std::max(extents[0] - how.lengths[0], extents[1] - how.lengths[1]) > 1)
          out.push_back(how);
    } else {
      // Each next grid has more tiles in the direction in which they are longer.
      for (by_direction<std::int64_t> counts{1, 1}; counts != extents;) {
        const std::size_t d = extents[0] / counts[0] >= extents[1] / counts[1] && counts[0] < extents[0] ? 0 : 1;
        counts[d] = std::min(counts[d] + counts[d] / 6 + 1, extents[d]);
        if (counts[0] * counts[1] > limits::searched_tiles) break;
        out.push_back(with_counts(part, counts));
      }
    }
    return out;
  }

  [[nodiscard]] std::int64_t extent_of(const stretch& part, std::size_t d) const {
    return part.extents[d] ? std::max<std::int64_t>(at_most(*part.extents[d], wanted_.sizes).value_or(1), 1) : 1;
  }

  [[nodiscard]] static std::int64_t in_periods(const stretch& part, std::size_t d, std::int64_t length) {
    const std::int64_t period = period_of(part, d);
    return divide_up(std::max<std::int64_t>(length, 1), period) * period;
  }

  [[nodiscard]] division with_counts(const stretch& part, by_direction<std::int64_t> counts) const {
    if (!wanted_.loops) return {counts};
    division out;
    for (std::size_t d = 0; d < directions; ++d)
      if (counts[d] > 1) out.lengths[d] = in_periods(part, d, divide_up(extent_of(part, d), counts[d]));
    return out;
  }

  [[nodiscard]] division with_piece(const stretch& part, std::int64_t piece) const {
    division out;
    for (std::size_t d = 0; d < wanted_.along.size(); ++d) {
      if (!part.extents[d]) continue;
      const std::int64_t length = in_periods(part, d, std::llround(static_cast<double>(piece) * rate_of(part, d)));
      if (wanted_.loops)
        out.lengths[d] = length;
      else
        out.counts[d] = divide_up(extent_of(part, d), length);
    }
    return out;
  }

  /// How many positions the results of a stretch have for one position of the input.
  [[nodiscard]] double rate_of(const stretch& part, std::size_t d) const {
    constexpr std::int64_t far = std::int64_t{720720} * 64;  // which all usual strides divide
    const expr size = wanted_.along[d];
    if (size.is_constant())
      return static_cast<double>(extent_of(part, d)) / static_cast<double>(std::max<std::int64_t>(size.offset(), 1));
    const auto extent_at = [&](std::int64_t length) {
      bindings sizes = wanted_.sizes;
      sizes[std::string(symbol_name(size))] = length;
      return evaluate(*part.extents[d], sizes).value_or(0);
    };
    const std::int64_t growth = extent_at(2 * far) - extent_at(far);
    return growth > 0 && growth / far < far ? static_cast<double>(growth) / far : 1;
  }

  const step_graph& graph_;
  tile_shape wanted_;
  std::vector<step_bytes> bytes_;  // by step
};

}  // namespace graft::detail::tiling
