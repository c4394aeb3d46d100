// Which nodes can run on a tile, and what each then reads and yields.
#pragma once

#include <graft/rewrite/cost.hpp>
#include <graft/rewrite/detail/schedule.hpp>
#include <graft/slice/slice.hpp>

namespace graft::detail {

/// A half-open range of numbers; empty at first.
struct extent {
  std::int64_t begin = int64_max, end = 0;

  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] std::int64_t size() const { return empty() ? 0 : end - begin; }
  void cover(extent other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
  friend bool operator==(extent, extent) = default;
};

/// Tiles have rows and columns. A tensor with one spatial dim has only rows.
inline constexpr std::size_t directions = 2;

/// Along one dim. A negative `after` of a transposed convolution is output padding.
struct padding {
  std::int64_t before = 0, after = 0;
};

/// What a node does along one direction of one tile.
struct tile_step {
  extent read, made;
  padding pads{};
};

/// One direction of a node.
struct tile_axis {
  axis_description along;
  std::int64_t input_size = 0;
  bool mirrors = false;  // its padding repeats the input, and so needs a part of it

  [[nodiscard]] std::size_t output_dim() const { return along.outputs[0].dim; }
  [[nodiscard]] bool is(const axis_kind& kind) const { return along.kind.number == kind.number; }

  [[nodiscard]] tile_step step(extent wanted) const {
    const range raw = along.kind.input_range({wanted.begin, wanted.end}, input_size, along.geometry);
    const window& w = along.geometry.sweep;
    tile_step out{{std::max<std::int64_t>(raw.begin.offset(), 0), std::min(raw.end.offset(), input_size)}, wanted};
    if (is(axis_kind_of<axis::sliding_window>)) {
      const std::int64_t before = std::max<std::int64_t>(-raw.begin.offset(), 0),
                         after = std::max<std::int64_t>(raw.end.offset() - input_size, 0);
      if (before > 0 && (mirrors || out.read.empty())) out.read.cover({0, std::min(before + 1, input_size)});
      if (after > 0 && (mirrors || out.read.empty()))
        out.read.cover({std::max<std::int64_t>(input_size - after - 1, 0), input_size});
      const std::int64_t origin = out.read.begin - before + w.before.offset();
      if (w.stride == 1) out.made = {origin, origin + before + out.read.size() + after - w.reach().offset() + 1};
      out.pads = {before, after};
    } else if (is(axis_kind_of<axis::sliding_window_grad>)) {
      out.read.cover({std::min((wanted.begin + w.before.offset()) / w.stride, input_size - 1), 0});
      out.pads = cropping(out.read, wanted);
    } else if (is(axis_kind_of<axis::elementwise_with_factor>)) {
      out.made = {out.read.begin * along.geometry.grow / along.geometry.shrink,
                  out.read.end * along.geometry.grow / along.geometry.shrink};
    }
    return out;
  }

  /// The pads that make the whole output of the whole input, with no help from ceil_mode or an output size.
  [[nodiscard]] padding uncut(std::int64_t output_size) const {
    const window& w = along.geometry.sweep;
    if (is(axis_kind_of<axis::sliding_window_grad>)) return cropping({0, input_size}, {0, output_size});
    const std::int64_t before = w.before.offset();
    return {before,
            std::max(w.after.offset(), (output_size - 1) * w.stride + w.reach().offset() - before - input_size)};
  }

  /// What a transposed convolution of `read` has to drop, so as to leave `wanted`.
  [[nodiscard]] padding cropping(extent read, extent wanted) const {
    const window& w = along.geometry.sweep;
    return {wanted.begin - (read.begin * w.stride - w.before.offset()),
            (read.end - 1) * w.stride - w.before.offset() + w.reach().offset() - wanted.end};
  }
};

/// A node can be tiled if it has an axis for its rows.
struct tile_node {
  std::array<std::optional<tile_axis>, directions> axes;
  [[nodiscard]] bool tileable() const { return axes[0].has_value(); }
};

class tile_analysis {
 public:
  tile_analysis(const analysis& known, const slicing_table& inferers, const schedule& plan)
      : known_(known), plan_(plan), dims_(plan.bytes.size()) {
    for (const node* op : plan.steps)
      candidates_.push_back(can_run_on_piece(*op) ? usable_axes(*op, inferers) : std::vector<axis_description>());
    for (std::size_t step = 0; step < plan.steps.size(); ++step) spread_labels(step);
    for (std::size_t step = plan.steps.size(); step-- > 0;) spread_labels(step);
    for (std::size_t step = 0; step < plan.steps.size(); ++step) {
      nodes.push_back(choose_axes(step));
      uncut_pads.push_back(pads_of_windows(step));
      if (!covers_windows(step)) nodes[step] = {};
    }
  }

  std::vector<tile_node> nodes;                            // by step
  std::vector<std::map<std::size_t, padding>> uncut_pads;  // by step, and by dim that has a window

  /// The dim of a value that runs in this direction.
  [[nodiscard]] std::optional<std::size_t> dim_of(value_id id, std::size_t direction) const {
    return dims_[to_index(id)][direction];
  }
  [[nodiscard]] std::int64_t size_of(value_id id, std::size_t direction) const {
    return dim_of(id, direction) ? known_[id].dims[*dim_of(id, direction)].offset() : 1;
  }

 private:
  /// Runtimes disagree on an average that counts pads which are uneven, as those of a piece would be.
  [[nodiscard]] static bool is_padded(const node& op) {
    const auto* pads = op.attributes.get<std::vector<std::int64_t>>("pads");
    const auto* mode = op.attributes.get<std::string>("auto_pad");
    return (mode != nullptr && mode->starts_with("SAME")) ||
           (pads != nullptr &&
            std::any_of(pads->begin(), pads->end(), [](std::int64_t amount) { return amount != 0; }));
  }

  [[nodiscard]] bool can_run_on_piece(const node& op) const {
    const auto flag = [&](std::string_view name) {
      return op.attributes.get<std::int64_t>(name) != nullptr && *op.attributes.get<std::int64_t>(name) != 0;
    };
    const auto sized = [&](value_id id) {
      return id == value_id::none || (constant_dims(known_[id]) && !known_[id].trusted);
    };
    // These say in an input or an attribute what the whole tensor is like, or are not the same on a piece of it.
    constexpr std::array<std::string_view, 8> whole_only{"Expand",        "Tile",    "Slice",     "Split",
                                                         "CenterCropPad", "Squeeze", "Bernoulli", "RotaryEmbedding"};
    return canonical_domain(op.domain).empty() && op.outputs.size() == 1 && op.outputs[0] != value_id::none &&
           known_[op.outputs[0]].count() > 0 && std::all_of(op.inputs.begin(), op.inputs.end(), sized) &&
           std::find(whole_only.begin(), whole_only.end(), op.type) == whole_only.end() &&
           !(flag("count_include_pad") && (flag("ceil_mode") || is_padded(op)));
  }

  [[nodiscard]] std::vector<axis_description> usable_axes(const node& op, const slicing_table& inferers) const {
    std::vector<axis_description> axes = axes_of(known_, inferers, op);
    const auto* mode = op.attributes.get<std::string>("mode");
    if (op.type == "Pad" && mode != nullptr && (*mode == "reflect" || *mode == "edge")) add_mirrored_padding(op, axes);
    constexpr std::array<std::string_view, 7> reshaping{"Conv", "ConvTranspose", "MaxPool",     "AveragePool",
                                                        "Pad",  "Resize",        "DepthToSpace"};
    std::erase_if(axes, [&](const axis_description& along) {
      const window& w = along.geometry.sweep;
      const bool inside = along.kind.number != axis_kind_of<axis::sliding_window>.number || op.type == "Pad" ||
                          (proved(w.before < w.reach() && w.after < w.reach()) &&
                           (op.type == "Conv" || w.dilation == 1));  // a pool's pads must be less than its kernel
      return along.kind.pieces != combine::concatenate || along.outputs.empty() || along.inputs.empty() || !inside ||
             (along.kind.overhangs && std::find(reshaping.begin(), reshaping.end(), op.type) == reshaping.end());
    });
    return axes;
  }

  void add_mirrored_padding(const node& op, std::vector<axis_description>& axes) const {
    const std::span<const expr> from = known_[op.inputs[0]].dims, to = known_[op.outputs[0]].dims;
    const auto* listed = op.attributes.get<std::vector<std::int64_t>>("pads");
    const std::span<const element> given =
        op.inputs.size() > 1 ? known_[op.inputs[1]].value : std::span<const element>();
    for (std::size_t dim = 0;
         dim < from.size() && (listed != nullptr ? listed->size() : given.size()) == 2 * from.size() &&
         op.inputs.size() < 4;
         ++dim) {
      const expr before = listed != nullptr ? (*listed)[dim] : given[dim].integer(),
                 after = to[dim] - from[dim] - before;
      if (from[dim] != to[dim] && proved(before >= 0 && after >= 0))
        axes.push_back(
            {axis_kind_of<axis::sliding_window>, {{0, dim}}, {{0, dim}}, {{.before = before, .after = after}}});
    }
  }

  /// The last two dims of a window's tensors are rows and columns, and axes carry those labels on.
  void spread_labels(std::size_t step) {
    const node& op = *plan_.steps[step];
    const bool seeds = op.type.starts_with("Conv") || op.type.ends_with("Pool") || op.type == "Resize";
    for (const axis_description& along : candidates_[step]) {
      const std::size_t rank = known_[op.outputs[0]].dims.size(), dim = along.outputs[0].dim,
                        first = std::max<std::size_t>(rank, 4) - 2;
      for (std::size_t direction = 0; direction < directions; ++direction) {
        const auto labelled = [&](cut at) { return dim_of(op.inputs[at.port], direction) == at.dim; };
        if (!(seeds && dim == first + direction) && dim_of(op.outputs[0], direction) != dim &&
            std::none_of(along.inputs.begin(), along.inputs.end(), labelled))
          continue;
        label(op.outputs[0], direction, dim);
        for (const cut at : along.inputs) label(op.inputs[at.port], direction, at.dim);
      }
    }
  }

  void label(value_id id, std::size_t direction, std::size_t dim) {
    if (!dim_of(id, direction) && dim_of(id, 1 - direction) != dim) dims_[to_index(id)][direction] = dim;
  }

  [[nodiscard]] std::map<std::size_t, padding> pads_of_windows(std::size_t step) const {
    const node& op = *plan_.steps[step];
    std::map<std::size_t, padding> out;
    for (const axis_description& along : candidates_[step]) {
      if (!along.kind.overhangs || along.kind.number == axis_kind_of<axis::elementwise_with_factor>.number) continue;
      const cut from = along.inputs[0];
      const tile_axis whole{along, known_[op.inputs[from.port]].dims[from.dim].offset()};
      out[whole.output_dim()] = whole.uncut(known_[op.outputs[0]].dims[whole.output_dim()].offset());
    }
    return out;
  }

  /// A piece is written with explicit pads, so they must be known for the dims that are not cut, too.
  [[nodiscard]] bool covers_windows(std::size_t step) const {
    const node& op = *plan_.steps[step];
    if (!nodes[step].tileable()) return true;
    const std::size_t rank = known_[op.outputs[0]].dims.size();
    if (op.type == "Pad") return candidates_[step].size() == rank;
    return uncut_pads[step].empty() || uncut_pads[step].size() + 2 == rank;
  }

  [[nodiscard]] tile_node choose_axes(std::size_t step) const {
    const node& op = *plan_.steps[step];
    tile_node out;
    for (std::size_t direction = 0; direction < directions && !candidates_[step].empty(); ++direction) {
      const std::optional<std::size_t> dim = dim_of(op.outputs[0], direction);
      if (!dim) continue;
      const auto found = std::find_if(candidates_[step].begin(), candidates_[step].end(),
                                      [&](const axis_description& along) { return along.outputs[0].dim == *dim; });
      const auto labelled = [&](cut at) { return dim_of(op.inputs[at.port], direction) == at.dim; };
      if (found == candidates_[step].end() || !std::all_of(found->inputs.begin(), found->inputs.end(), labelled))
        return {};
      out.axes[direction] = tile_axis{*found, size_of(op.inputs[found->inputs[0].port], direction), op.type == "Pad"};
    }
    return out;
  }

  const analysis& known_;
  const schedule& plan_;
  std::vector<std::vector<axis_description>> candidates_;
  std::vector<std::array<std::optional<std::size_t>, directions>> dims_;
};

/// For one tile and one direction, what the steps from `first` to `last` do; by step, from `first`.
[[nodiscard]] inline std::vector<tile_step> trace_tile(const schedule& plan, const tile_analysis& tiling,
                                                       std::size_t first, std::size_t last, std::size_t direction,
                                                       std::int64_t index, std::int64_t count) {
  std::vector<tile_step> steps(last - first);
  std::vector<extent> wanted(last - first);
  for (std::size_t step = last; step-- > first;) {
    const node& op = *plan.steps[step];
    const std::size_t value = to_index(op.outputs[0]);
    const std::int64_t size = tiling.size_of(op.outputs[0], direction);
    extent& own = wanted[step - first];
    // A tile that has no share of an output still makes one position of it, so that every node has something to do.
    const std::int64_t begin = index * size / count;
    if (plan.last_use[value] > last || plan.is_output[value] || own.empty())
      own.cover({begin, std::max(begin + 1, (index + 1) * size / count)});
    const std::optional<tile_axis>& along = tiling.nodes[step].axes[direction];
    steps[step - first] = along ? along->step(own) : tile_step{{0, 1}, {0, 1}};
    for (std::size_t port = 0; port < op.inputs.size(); ++port) {
      if (op.inputs[port] == value_id::none || plan.born[to_index(op.inputs[port])] <= first) continue;
      const bool is_cut = along && std::any_of(along->along.inputs.begin(), along->along.inputs.end(),
                                               [&](cut at) { return at.port == port; });
      wanted[plan.born[to_index(op.inputs[port])] - 1 - first].cover(
          is_cut ? steps[step - first].read : extent{0, tiling.size_of(op.inputs[port], direction)});
    }
  }
  return steps;
}

}  // namespace graft::detail
