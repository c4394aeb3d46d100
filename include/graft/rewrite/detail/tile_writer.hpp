// Writing the nodes of a tiled stretch.
#pragma once

#include <graft/rewrite/detail/tile_plan.hpp>
#include <graft/rewrite/editor.hpp>

namespace graft::detail {

class tile_writer {
 public:
  tile_writer(graph_editor& editor, const schedule& plan, const tile_analysis& tiling, const stretch& part)
      : editor_(editor), plan_(plan), tiling_(tiling), part_(part) {}

  void write() {
    std::vector<value_id> results;
    for (std::size_t step = part_.first; step < part_.last; ++step)
      if (const value_id id = plan_.steps[step]->outputs[0];
          plan_.last_use[to_index(id)] > part_.last || plan_.is_output[to_index(id)])
        results.push_back(id);
    std::vector<value_list> rows(results.size());
    for (std::int64_t row = 0; row < part_.tiles[0]; ++row) {
      std::vector<value_list> cells(results.size());
      for (std::int64_t column = 0; column < part_.tiles[1]; ++column) {
        write_tile({row, column});
        for (std::size_t k = 0; k < results.size(); ++k) {
          const box share{share_of(results[k], 0, row), share_of(results[k], 1, column)};
          if (!share[0].empty() && !share[1].empty()) cells[k].push_back(piece(results[k], share));
        }
      }
      for (std::size_t k = 0; k < results.size(); ++k)
        if (!cells[k].empty())
          rows[k].push_back(cells[k].size() == 1 ? cells[k][0]
                                                 : editor_.add("Concat", cells[k], joining(results[k], 1)));
    }
    for (std::size_t k = 0; k < results.size(); ++k)
      editor_.insert({"Concat", rows[k], {results[k]}, joining(results[k], 0)});
  }

 private:
  using box = std::array<extent, directions>;

  [[nodiscard]] attribute_list joining(value_id id, std::size_t direction) const {
    return {{"axis", to_signed(*tiling_.dim_of(id, direction))}};
  }
  [[nodiscard]] box whole_of(value_id id) const {
    return {extent{0, tiling_.size_of(id, 0)}, extent{0, tiling_.size_of(id, 1)}};
  }
  [[nodiscard]] extent share_of(value_id id, std::size_t direction, std::int64_t index) const {
    const std::int64_t size = tiling_.size_of(id, direction);
    return {index * size / part_.tiles[direction], (index + 1) * size / part_.tiles[direction]};
  }

  value_id integers(const std::vector<std::int64_t>& numbers) {
    const auto [entry, added] = lists_.try_emplace(numbers);
    if (added) entry->second = editor_.constant(make_vector(numbers));
    return entry->second;
  }

  /// A part of a value, cut from this tile's piece of it or else from the whole.
  value_id piece(value_id id, const box& wanted) {
    const auto made = made_.find(id);
    const auto [source, held] = made != made_.end() ? made->second : std::pair(id, whole_of(id));
    std::vector<std::int64_t> starts, ends, axes;
    for (std::size_t d = 0; d < directions; ++d) {
      if (wanted[d] == held[d]) continue;
      starts.push_back(wanted[d].begin - held[d].begin);
      ends.push_back(wanted[d].end - held[d].begin);
      axes.push_back(to_signed(*tiling_.dim_of(id, d)));
    }
    if (axes.empty()) return source;
    if (editor_.opset() < 10)
      return editor_.add("Slice", {source}, {{"starts", starts}, {"ends", ends}, {"axes", axes}});
    return editor_.add("Slice", {source, integers(starts), integers(ends), integers(axes)});
  }

  void write_tile(const grid& at) {
    made_.clear();
    const std::array traces{trace_tile(plan_, tiling_, part_.first, part_.last, 0, at[0], part_.tiles[0]),
                            trace_tile(plan_, tiling_, part_.first, part_.last, 1, at[1], part_.tiles[1])};
    for (std::size_t step = part_.first; step < part_.last; ++step) {
      const node& whole_op = *plan_.steps[step];
      const std::array steps{traces[0][step - part_.first], traces[1][step - part_.first]};
      node op = whole_op;
      for (std::size_t port = 0; port < op.inputs.size(); ++port) {
        if (op.inputs[port] == value_id::none) continue;
        box wanted = whole_of(op.inputs[port]);
        for (std::size_t d = 0; d < directions; ++d)
          if (const std::optional<tile_axis>& along = tiling_.nodes[step].axes[d])
            for (const cut through : along->along.inputs)
              if (through.port == port) wanted[d] = steps[d].read;
        op.inputs[port] = piece(op.inputs[port], wanted);
      }
      const std::string suffix = concat({"/tile_", at[0], "_", at[1]});
      op.outputs[0] = editor_.new_value(concat({editor_.name(whole_op.outputs[0]), suffix}));
      if (!op.name.empty()) op.name = editor_.new_node_name(op.name + suffix);
      adapt(op, step, steps);
      made_[whole_op.outputs[0]] = {op.outputs[0], {steps[0].made, steps[1].made}};
      editor_.insert(std::move(op));
    }
  }

  /// Rewrites what the node says about the whole tensor.
  void adapt(node& op, std::size_t step, const std::array<tile_step, directions>& steps) {
    const node& whole_op = *plan_.steps[step];
    std::vector<std::int64_t> dims = *constant_dims(editor_.about(whole_op.outputs[0]));
    std::vector<padding> pads(dims.size());
    for (const auto& [dim, whole] : tiling_.uncut_pads[step]) pads[dim] = whole;
    for (std::size_t d = 0; d < directions; ++d) {
      if (!tiling_.nodes[step].axes[d]) continue;
      const std::size_t dim = tiling_.nodes[step].axes[d]->output_dim();
      dims[dim] = steps[d].made.size();
      pads[dim] = steps[d].pads;
    }
    if (op.type == "Reshape") op.inputs[1] = integers(dims);
    if (op.type == "Resize" && op.inputs.size() > 3 && editor_.about(op.inputs[3]).count() > 0) {
      if (const auto* axes = op.attributes.get<std::vector<std::int64_t>>("axes")) dims = picked(dims, *axes);
      op.inputs[3] = integers(dims);
    }
    if (op.type == "Pad" && editor_.opset() < 11) op.attributes.set("pads", listed(pads));
    if (op.type == "Pad" && editor_.opset() >= 11)
      op.inputs = {op.inputs[0], integers(listed(pads)), op.inputs.size() > 2 ? op.inputs[2] : value_id::none};
    if (op.type != "Pad" && !tiling_.uncut_pads[step].empty()) set_window_pads(op, std::span(pads).subspan(2));
  }

  static void set_window_pads(node& op, std::span<padding> pads) {
    std::vector<std::int64_t> output_padding;
    for (padding& dim : pads) {
      output_padding.push_back(std::max<std::int64_t>(-dim.after, 0));
      dim.after += output_padding.back();
    }
    for (const std::string_view name : {"auto_pad", "ceil_mode", "output_shape"}) op.attributes.remove(name);
    op.attributes.set("pads", listed(pads));
    if (op.type == "ConvTranspose") op.attributes.set("output_padding", output_padding);
  }

  /// All beginnings, then all ends.
  [[nodiscard]] static std::vector<std::int64_t> listed(std::span<const padding> pads) {
    std::vector<std::int64_t> out;
    for (const padding dim : pads) out.push_back(dim.before);
    for (const padding dim : pads) out.push_back(dim.after);
    return out;
  }

  [[nodiscard]] static std::vector<std::int64_t> picked(const std::vector<std::int64_t>& dims,
                                                        std::vector<std::int64_t> axes) {
    for (std::int64_t& axis : axes) axis = dims[to_index(axis < 0 ? axis + std::ssize(dims) : axis)];
    return axes;
  }

  graph_editor& editor_;
  const schedule& plan_;
  const tile_analysis& tiling_;
  stretch part_;
  std::unordered_map<value_id, std::pair<value_id, box>> made_;
  std::map<std::vector<std::int64_t>, value_id> lists_;
};

}  // namespace graft::detail
