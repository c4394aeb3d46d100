// Dividing the steps of a graph into stretches.
//
// A *stretch* is a set of steps that run tile by tile. Its *results* are joined into whole tensors, and its other
// values only ever exist in pieces. The planner goes through the steps from the last to the first, and knows at each
// what its readers demand. If they all take pieces, cut along the same dims, and the step can make those, it joins each
// of their stretches. Otherwise its output has to be whole. The step then runs whole, or becomes a result of some
// stretch.
//
// A stretch's *stage* counts how many others have to come after it. Whatever it reads whole, or from outside, is made
// at a higher stage, so no two stretches wait for each other. Results of one stage and one size share a stretch,
// wherever they stand in the file.
#pragma once

#include <graft/rewrite/tile/steps.hpp>
#include <numeric>

namespace graft::detail::tiling {

/// Which values stay whole although they need not. That ends a stretch, so less is computed twice.
struct keeping {
  enum class where : std::uint8_t {
    shared,  // only where several stretches would compute the value
    narrow,  // also where little else is alive
    everywhere
  };
  where places = where::shared;
  std::int64_t most_bytes = int64_max;
};

struct member {
  std::size_t index = 0;  // of its step
  step_axes axes{};
  bool is_result = false;
  /// By port, the member that makes the input, if it is one.
  std::vector<std::optional<std::size_t>> sources{};

  [[nodiscard]] const tile_axis& any_axis() const { return *(axes[0] != nullptr ? axes[0] : axes[1]); }
};

struct stretch {
  std::vector<member> members;                // each after those that it reads
  by_direction<std::optional<expr>> extents;  // of its results, or of what they reduce
  std::size_t stage = 0;
};

/// A stretch, or a step that runs whole.
struct unit {
  bool is_stretch = false;
  std::size_t index = 0;
  value_list reads{}, makes{};
};

struct plan {
  std::vector<stretch> stretches;
  std::vector<unit> order;
};

/// The bytes of each step's outputs, of its scratch, and of all that is alive after it in the untouched graph.
struct step_bytes {
  std::int64_t outputs = 0, scratch = 0, alive_after = 0;
};

/// Which of the steps that can be cut are.
enum class cutting : std::uint8_t { where_it_spares_memory, all };

class planner {
 public:
  planner(const step_graph& steps, std::span<const step_bytes> bytes, keeping kept, cutting cuts)
      : graph_(steps), bytes_(bytes), kept_(kept), cuts_(cuts), demands_(steps.source().values.size()) {}

  /// Nothing if the stretches would repeat too many steps.
  [[nodiscard]] std::optional<plan> run() && {
    for (const declaration& output : graph_.source().outputs) demand_whole(output.value, 0);
    for (std::size_t index = graph_.steps().size(); index-- > 0;) {
      place(index);
      if (members_ > limits::repeated_steps * (graph_.steps().size() + 1)) return std::nullopt;
    }
    for (std::size_t k = 0; k < out_.stretches.size(); ++k) link(k);
    sort_units();
    return std::move(out_);
  }

 private:
  struct demand {
    bool whole = false, conflicts = false;
    std::size_t stage = 0;  // the least at which it can be made for those who need it whole
    cut_dims dims{};
    std::set<std::size_t> stretches{};  // that read it in pieces
  };

  void demand_whole(value_id id, std::size_t stage) {
    if (id == value_id::none) return;
    demand& asked = demands_[to_index(id)];
    asked.whole = true;
    asked.stage = std::max(asked.stage, stage);
  }

  void place(std::size_t index) {
    const step& one = graph_.steps()[index];
    step_axes axes{};
    const demand asked = merged_demand(index, axes);
    const bool takes_pieces = !asked.stretches.empty() && !asked.conflicts && one.varies;
    if (takes_pieces && !asked.whole && !keeps(index, asked.stretches.size())) {
      for (const std::size_t reader : asked.stretches) add_member(reader, {index, axes});
      return;
    }
    if (takes_pieces && gains(index, axes)) {
      if (const std::optional<std::size_t> host = host_for(asked, axes)) return add_member(*host, {index, axes, true});
    }
    std::size_t stage = asked.stage;
    for (const std::size_t reader : asked.stretches) stage = std::max(stage, out_.stretches[reader].stage + 1);
    if (axes = graph_.own_axes(index); gains(index, axes))
      return add_member(stretch_for(stage, axes), {index, axes, true});
    out_.order.push_back({false, index, one.reads, one.outputs});
    for (const value_id input : one.reads) demand_whole(input, stage);
  }

  /// The demands on all outputs of a step, and in `axes` those that meet them.
  [[nodiscard]] demand merged_demand(std::size_t index, step_axes& axes) const {
    const value_list& outputs = graph_.steps()[index].outputs;
    demand out;
    for (std::size_t port = 0; port < outputs.size(); ++port) {
      if (outputs[port] == value_id::none) continue;
      const demand& own = demands_[to_index(outputs[port])];
      out.whole = out.whole || own.whole;
      out.stage = std::max(out.stage, own.stage);
      if (own.stretches.empty()) continue;
      step_axes fitting{};
      for (std::size_t d = 0; d < directions; ++d) {
        fitting[d] = own.dims[d] ? graph_.axis_through(index, {port, *own.dims[d]}) : nullptr;
        out.conflicts = out.conflicts || (own.dims[d] && fitting[d] == nullptr);
      }
      out.conflicts = out.conflicts || own.conflicts || (!out.stretches.empty() && fitting != axes);
      out.stretches.insert(own.stretches.begin(), own.stretches.end());
      axes = fitting;
    }
    return out;
  }

  /// Whether the output of a step stays whole, if so many stretches read it.
  [[nodiscard]] bool keeps(std::size_t index, std::size_t readers) const {
    if (bytes_[index].outputs > kept_.most_bytes || graph_.is_square(graph_.steps()[index].outputs[0])) return false;
    return readers > 1 || kept_.places == keeping::where::everywhere ||
           (kept_.places == keeping::where::narrow && bytes_[index].alive_after <= kept_.most_bytes);
  }

  /// Whether cutting a step whose output is whole can spare memory: that of an input, or its scratch.
  [[nodiscard]] bool gains(std::size_t index, const step_axes& axes) const {
    if (axes == step_axes{}) return false;
    if (cuts_ == cutting::all || bytes_[index].scratch > bytes_[index].outputs) return true;
    for (const tile_axis* way : axes) {
      for (const cut at : way != nullptr ? std::span<const cut>(way->along.inputs) : std::span<const cut>()) {
        const value_id input = graph_.steps()[index].inputs[at.port];
        const std::optional<std::size_t> from = graph_.producer(input);
        if (from && way->takes_pieces_of(at.port) && graph_.steps()[*from].varies &&
            graph_.steps()[*from].outputs[0] != value_id::none && !keeps(*from, 1))
          return true;
      }
    }
    return false;
  }

  [[nodiscard]] static by_direction<std::optional<expr>> extents_of(const step_axes& axes) {
    by_direction<std::optional<expr>> out;
    for (std::size_t d = 0; d < directions; ++d)
      if (axes[d] != nullptr) out[d] = axes[d]->output_extent;
    return out;
  }
  [[nodiscard]] static bool has_extents(const stretch& part, const step_axes& axes) {
    const auto same = [](const std::optional<expr>& a, const std::optional<expr>& b) {
      return a && b ? a->is_same_formula(*b) : !a && !b;
    };
    const by_direction<std::optional<expr>> own = extents_of(axes);
    return std::equal(own.begin(), own.end(), part.extents.begin(), same);
  }

  /// The stretch that reads a value first, if that can also give the others the whole of it.
  [[nodiscard]] std::optional<std::size_t> host_for(const demand& asked, const step_axes& axes) const {
    const auto stage_of = [&](std::size_t k) { return out_.stretches[k].stage; };
    const std::size_t first = *std::ranges::max_element(
        asked.stretches, [&](std::size_t a, std::size_t b) { return stage_of(a) < stage_of(b); });
    const bool is_alone = std::ranges::none_of(
        asked.stretches, [&](std::size_t k) { return k != first && stage_of(k) == stage_of(first); });
    const bool serves_others = asked.whole || asked.stretches.size() > 1;
    return serves_others && is_alone && asked.stage <= stage_of(first) && has_extents(out_.stretches[first], axes)
               ? std::optional(first)
               : std::nullopt;
  }

  [[nodiscard]] std::size_t stretch_for(std::size_t stage, const step_axes& axes) {
    for (const std::size_t k : stages_[stage])
      if (has_extents(out_.stretches[k], axes)) return k;
    out_.stretches.push_back({{}, extents_of(axes), stage});
    return stages_[stage].emplace_back(out_.stretches.size() - 1);
  }

  void add_member(std::size_t host, member added) {
    const step& one = graph_.steps()[added.index];
    for (std::size_t port = 0; port < one.inputs.size(); ++port) {
      const cut_dims dims = dims_read(added, port);
      if (dims == cut_dims{}) {
        demand_whole(one.inputs[port], out_.stretches[host].stage + 1);
        continue;
      }
      demand& asked = demands_[to_index(one.inputs[port])];
      asked.conflicts = asked.conflicts || dims[0] == dims[1] || (!asked.stretches.empty() && asked.dims != dims);
      asked.dims = dims;
      asked.stretches.insert(host);
    }
    out_.stretches[host].members.push_back(std::move(added));
    ++members_;
  }

  [[nodiscard]] static cut_dims dims_read(const member& reader, std::size_t port) {
    cut_dims out;
    for (std::size_t d = 0; d < directions; ++d) {
      if (reader.axes[d] != nullptr) out[d] = reader.axes[d]->input_dim(port);
      if (out[d] && !reader.axes[d]->takes_pieces_of(port)) return {};
    }
    return out;
  }

  /// Puts the members of a stretch in order, finds their sources, and makes its unit.
  void link(std::size_t index) {
    std::vector<member>& members = out_.stretches[index].members;
    std::ranges::reverse(members);
    unit whole{true, index};
    std::unordered_map<value_id, std::size_t> made;
    for (std::size_t k = 0; k < members.size(); ++k) {
      const step& one = graph_.steps()[members[k].index];
      for (const value_id input : one.inputs) {
        const auto found = made.find(input);
        members[k].sources.push_back(found != made.end() ? std::optional(found->second) : std::nullopt);
        if (found == made.end() && input != value_id::none) whole.reads.push_back(input);
      }
      for (const value_id output : one.outputs) {
        if (output == value_id::none) continue;
        made.emplace(output, k);
        if (members[k].is_result) whole.makes.push_back(output);
      }
    }
    out_.order.push_back(std::move(whole));
  }

  /// Each unit comes after those that it reads from, and otherwise where its last step stands in the file.
  void sort_units() {
    std::vector<unit> units = std::exchange(out_.order, {});
    std::unordered_map<value_id, std::size_t> makers;
    for (std::size_t k = 0; k < units.size(); ++k)
      for (const value_id output : units[k].makes) makers.emplace(output, k);
    const auto last_step = [&](std::size_t k) {
      return std::pair(units[k].is_stretch ? out_.stretches[units[k].index].members.back().index : units[k].index, k);
    };
    const auto for_each_need = [&](std::size_t k, auto need) {
      std::vector<std::size_t> needs;
      for (const value_id input : units[k].reads)
        if (makers.contains(input)) needs.push_back(makers.at(input));
      std::ranges::sort(needs, std::greater(), last_step);  // the last one is placed first
      std::ranges::for_each(needs, need);
    };
    std::vector<std::size_t> roots(units.size());
    std::iota(roots.begin(), roots.end(), 0);
    std::ranges::sort(roots, {}, last_step);
    dependency_order<std::size_t> order(units.size());
    for (const std::size_t root : roots) order.place(root, for_each_need);
    for (const std::size_t k : std::move(order).finish()) out_.order.push_back(std::move(units[k]));
  }

  const step_graph& graph_;
  std::span<const step_bytes> bytes_;
  keeping kept_;
  cutting cuts_;
  std::vector<demand> demands_;                             // by value
  std::map<std::size_t, std::vector<std::size_t>> stages_;  // the stretches of each
  std::size_t members_ = 0;
  plan out_;
};

}  // namespace graft::detail::tiling
