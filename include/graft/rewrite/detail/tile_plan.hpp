// Choosing which stretches of a graph to tile, and how finely: a shortest path over the places between its steps.
#pragma once

#include <graft/rewrite/detail/tile_axes.hpp>
#include <numeric>

namespace graft::detail {

using grid = std::array<std::int64_t, directions>;

/// The steps from `first` up to `last`, run tile by tile.
struct stretch {
  std::size_t first = 0, last = 0;
  grid tiles{1, 1};
};

class tile_planner {
 public:
  tile_planner(const schedule& plan, const tile_analysis& tiling, std::optional<grid> fixed, progress_monitor* monitor)
      : plan_(plan), tiling_(tiling), fixed_(fixed), monitor_(monitor) {}

  /// An error if the monitor has stopped a search.
  [[nodiscard]] const result<>& outcome() const { return outcome_; }

  /// The stretches with the least work whose estimated peak is within `budget`; without one, those with the lowest
  /// peak.
  [[nodiscard]] std::optional<std::vector<stretch>> choose(std::optional<std::int64_t> budget) {
    const std::size_t count = plan_.steps.size();
    std::vector<route> best(count + 1);
    best[0].cost = 0;
    const std::vector<bool> may_end = places_to_end();
    for (std::size_t last = 1; last <= count; ++last) {
      if (outcome_) outcome_ = report_progress(monitor_, "planning tiles", last, count);
      const auto offer = [&](const stretch& part, double peak, double work) {
        if (budget && peak > static_cast<double>(*budget)) return;
        const double before = best[part.first].cost, cost = budget ? before + work : std::max(before, peak);
        if (cost < best[last].cost) best[last] = {cost, part};
      };
      offer({last - 1, last}, static_cast<double>(plan_.peak_at[last - 1]),
            static_cast<double>(plan_.multiply_adds[last - 1]));
      if (outcome_ && may_end[last] && (!budget || plan_.alive_before[last] <= *budget)) offer_stretches(last, offer);
    }
    if (best[count].cost == infinity) return std::nullopt;
    std::vector<stretch> out;
    for (std::size_t at = count; at > 0; at = best[at].last_part.first)
      if (best[at].last_part.tiles != grid{1, 1}) out.push_back(best[at].last_part);
    std::reverse(out.begin(), out.end());
    return out;
  }

  /// Every longest stretch that can be tiled, on the fixed grid.
  [[nodiscard]] std::vector<stretch> everything() const {
    std::vector<stretch> out;
    for (std::size_t last = plan_.steps.size(); last > 0; --last) {
      const std::size_t first = earliest_start(last);
      if (first == last) continue;
      if (const grid tiles = grids(last)[0]; tiles != grid{1, 1}) out.insert(out.begin(), {first, last, tiles});
      last = first + 1;
    }
    return out;
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr std::size_t longest_stretch = 256;  // which keeps planning linear
  static constexpr std::int64_t most_searched_tiles = 1024;
  static constexpr double node_overhead = 2000;  // in multiply-adds, so that the coarser of two equal grids wins

  struct route {
    double cost = infinity;
    stretch last_part{};
  };

  /// Of all tiles in one direction, by step: the largest and the total of what is made and read.
  struct profile {
    std::vector<double> most_made, most_read, total_made, total_read;
    std::vector<std::vector<tile_step>> tiles;
  };

  [[nodiscard]] std::size_t earliest_start(std::size_t last) const {
    std::size_t first = last;
    const auto is_flat = [&](std::size_t step) { return !tiling_.nodes[step].axes[1]; };
    while (first > 0 && last - first < longest_stretch && tiling_.nodes[first - 1].tileable() &&
           is_flat(first - 1) == is_flat(last - 1))
      --first;
    return first;
  }

  /// Trying an end costs as much as its longest stretch is long. Where that adds up to too much, only some are tried:
  /// those where tiling has to end, and among each few neighbours the one where least is alive.
  [[nodiscard]] std::vector<bool> places_to_end() const {
    constexpr std::size_t most_traced_steps = 10'000, most_neighbours = longest_stretch / 4;
    const std::size_t count = plan_.steps.size();
    std::size_t traced = 0;
    for (std::size_t last = 1; last <= count; ++last) traced += last - earliest_start(last);
    const std::size_t neighbours = std::min(traced / most_traced_steps + 1, most_neighbours);
    std::vector<bool> out(count + 1);
    for (std::size_t first = 1; first <= count; first += neighbours) {
      const auto alive = std::span(plan_.alive_before).subspan(first, std::min(neighbours, count + 1 - first));
      out[first + to_index(std::min_element(alive.begin(), alive.end()) - alive.begin())] = true;
    }
    for (std::size_t last = 1; last <= count; ++last)
      if (last == count || !tiling_.nodes[last].tileable()) out[last] = true;
    return out;
  }

  [[nodiscard]] std::vector<grid> grids(std::size_t last) const {
    const value_id output = plan_.steps[last - 1]->outputs[0];
    const bool flat = !tiling_.dim_of(output, 1);
    const grid size{tiling_.size_of(output, 0), tiling_.size_of(output, 1)};
    if (fixed_) return {{std::min((*fixed_)[0] * (flat ? (*fixed_)[1] : 1), size[0]), std::min((*fixed_)[1], size[1])}};
    constexpr std::array<std::int64_t, 19> counts{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64, 128, 256};
    std::vector<grid> out;
    for (const std::int64_t rows : counts) {
      for (const std::int64_t columns : counts) {
        const bool squarish = flat || rows * columns <= 4 ||
                              (size[0] * columns <= 2 * size[1] * rows && size[1] * rows <= 2 * size[0] * columns);
        if (rows <= size[0] && columns <= size[1] && rows * columns > 1 && rows * columns <= most_searched_tiles &&
            squarish)
          out.push_back({rows, columns});
      }
    }
    return out;
  }

  [[nodiscard]] profile profile_of(std::size_t first, std::size_t last, std::size_t direction,
                                   std::int64_t count) const {
    const std::vector<double> zeros(last - first);
    profile out{zeros, zeros, zeros, zeros, {}};
    for (std::int64_t index = 0; index < count; ++index) {
      const std::vector<tile_step>& steps =
          out.tiles.emplace_back(trace_tile(plan_, tiling_, first, last, direction, index, count));
      for (std::size_t k = 0; k < steps.size(); ++k) {
        const auto made = static_cast<double>(steps[k].made.size()), read = static_cast<double>(steps[k].read.size());
        out.most_made[k] = std::max(out.most_made[k], made);
        out.most_read[k] = std::max(out.most_read[k], read);
        out.total_made[k] += made;
        out.total_read[k] += read;
      }
    }
    return out;
  }

  /// The bytes of one position of a value's rows and columns.
  [[nodiscard]] double depth_of(value_id id) const {
    return static_cast<double>(plan_.bytes[to_index(id)]) / area_of(id);
  }
  [[nodiscard]] double area_of(value_id id) const {
    return static_cast<double>(tiling_.size_of(id, 0) * tiling_.size_of(id, 1));
  }

  /// By step: the bytes of the pieces alive in the largest tile, and of the cuts that the step makes of its inputs.
  struct pieces {
    std::vector<double> alive, own_cuts;
  };

  [[nodiscard]] pieces pieces_of(std::size_t first, std::size_t last, const profile& rows,
                                 const profile& columns) const {
    pieces out{std::vector<double>(last - first + 1), std::vector<double>(last - first)};
    for (std::size_t k = 0; k < last - first; ++k) {
      const node& op = *plan_.steps[first + k];
      const std::size_t value = to_index(op.outputs[0]);
      const double made = depth_of(op.outputs[0]) * rows.most_made[k] * columns.most_made[k];
      out.alive[k] += made;
      out.alive[std::min(plan_.last_use[value], last) - first] -= made;
      for (const cut at : tiling_.nodes[first + k].axes[0]->along.inputs) {
        const std::size_t born = plan_.born[to_index(op.inputs[at.port])];
        const auto differs = [&](const profile& side) {
          return std::any_of(side.tiles.begin(), side.tiles.end(), [&](const std::vector<tile_step>& tile) {
            return tile[born - 1 - first].made != tile[k].read;
          });
        };
        const double read = depth_of(op.inputs[at.port]) * rows.most_read[k] * columns.most_read[k];
        if (born <= first || differs(rows) || differs(columns)) out.own_cuts[k] += read;
      }
    }
    std::partial_sum(out.alive.begin(), out.alive.end(), out.alive.begin());
    return out;
  }

  void offer_stretches(std::size_t last, function_ref<void(const stretch&, double, double)> offer) const {
    const std::size_t first = earliest_start(last);
    if (first == last) return;
    std::array<std::map<std::int64_t, profile>, directions> profiles;
    for (const grid tiles : grids(last)) {
      for (std::size_t d = 0; d < directions; ++d)
        if (!profiles[d].contains(tiles[d])) profiles[d][tiles[d]] = profile_of(first, last, d, tiles[d]);
      const profile &rows = profiles[0][tiles[0]], &columns = profiles[1][tiles[1]];
      const pieces inside = pieces_of(first, last, rows, columns);
      double work = 0, largest = 0, results = 0, joining = 0;
      for (std::size_t k = last - first; k-- > 0;) {
        const node& op = *plan_.steps[first + k];
        const std::size_t value = to_index(op.outputs[0]);
        const double repeats = op.type == "ConvTranspose"
                                   ? rows.total_read[k] * columns.total_read[k] / area_of(op.inputs[0])
                                   : rows.total_made[k] * columns.total_made[k] / area_of(op.outputs[0]);
        work += static_cast<double>(plan_.multiply_adds[first + k]) * repeats +
                node_overhead * static_cast<double>(tiles[0] * tiles[1]);
        largest = std::max(largest, inside.alive[k] + inside.own_cuts[k]);
        if (plan_.last_use[value] > last || plan_.is_output[value]) {
          const auto bytes = static_cast<double>(plan_.bytes[value]);
          results += bytes;
          // While pieces are joined they are there twice: a row of them, or all unless the whole is a graph output.
          joining = std::max(joining, plan_.is_output[value] ? 2 * bytes / static_cast<double>(tiles[0]) : bytes);
        }
        offer({first + k, last, tiles},
              static_cast<double>(plan_.alive_before[first + k]) + results + std::max(largest, joining), work);
      }
    }
  }

  const schedule& plan_;
  const tile_analysis& tiling_;
  std::optional<grid> fixed_;
  progress_monitor* monitor_;
  result<> outcome_;
};

}  // namespace graft::detail
