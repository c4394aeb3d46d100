// The memory and the work of a plan, without writing it.
//
// A stretch has two peaks. While its last tile runs, it holds what was alive before it, the pieces of all its results,
// and the values of that one tile. While it joins a result, its inputs are gone, and that result is there twice.
//
//     alive before | pieces of the results | one tile
//     alive after  | pieces of one result
#pragma once

#include <graft/rewrite/tile/layout.hpp>

namespace graft::detail::tiling {

struct stretch_cost {
  peak memory{};
  double work = 0;
  expr beside_tile = 0;  // the bytes that are alive while its last tile runs, other than that tile's own
};

/// It gives numbers at the sizes that it is made with, or formulas if it is made with none.
class estimator {
 public:
  estimator(const step_graph& steps, const plan& planned, const bindings* sizes)
      : graph_(steps), plan_(planned), sizes_(sizes) {
    std::unordered_map<value_id, std::size_t> last_reader;
    for (std::size_t k = 0; k < planned.order.size(); ++k)
      for (const value_list* values : {&planned.order[k].makes, &planned.order[k].reads})
        for (const value_id id : *values) last_reader[id] = k;
    std::vector<expr> freed(planned.order.size(), 0);
    for (const auto& [id, k] : last_reader) freed[k] += counted_bytes(id);
    around_.resize(planned.stretches.size());
    expr alive = 0;
    for (std::size_t k = 0; k < planned.order.size(); ++k) {
      const unit& next = planned.order[k];
      const expr before = alive;
      for (const value_id id : next.makes) alive += counted_bytes(id);
      if (next.is_stretch) {
        around_[next.index] = {before, alive - freed[k]};
      } else {
        whole_steps_.memory.add(alive + size(steps.steps()[next.index].scratch));
        whole_steps_.work += work_of(steps.steps()[next.index]);
      }
      alive += -freed[k];
    }
  }

  [[nodiscard]] const stretch_cost& of_whole_steps() const { return whole_steps_; }

  [[nodiscard]] stretch_cost of_stretch(std::size_t index, const division& how) const {
    const stretch& part = plan_.stretches[index];
    by_direction<direction_layout> layout;
    expr tiles = 1;
    for (std::size_t d = 0; d < directions; ++d) {
      layout[d] = lay_out(part, how, d, typical_share(part, how, d));
      tiles *= how.lengths[d] > 0 ? ceil_div(size(*part.extents[d]), how.lengths[d]) : how.counts[d];
    }
    stretch_cost out;
    expr results = 0;
    for (const member& one : part.members) {
      for (const value_id id : one.is_result && !how.is_whole() ? graph_.steps()[one.index].outputs : value_list()) {
        const expr pieces = whole_bytes(id) * (one.any_axis().reduces() ? 2 * tiles : 1);
        results += pieces;
        out.memory.add(around_[index].after + pieces + (graph_.steps()[one.index].outputs.size() > 1 ? results : 0));
      }
    }
    out.beside_tile = around_[index].before + results;
    add_tile(out, part, layout, out.beside_tile, how);
    out.work *= static_cast<double>(tiles.constant().value_or(1));
    return out;
  }

 private:
  /// What a runtime spends on starting a node, and on writing a byte, in multiply-adds.
  static constexpr double work_per_node = 2000, work_per_byte = 2;

  struct alive_around {
    expr before, after;
  };

  [[nodiscard]] expr size(expr e) const {
    if (sizes_ != nullptr) return at_most(e, *sizes_).value_or(0);
    return e.known() ? e : 0;
  }
  [[nodiscard]] expr whole_bytes(value_id id) const {
    return id != value_id::none ? size(graph_.lives()[id].bytes) : 0;
  }
  [[nodiscard]] expr counted_bytes(value_id id) const {
    return id != value_id::none && graph_.lives()[id].role == value_role::intermediate ? whole_bytes(id) : 0;
  }
  [[nodiscard]] static double number(expr e) { return static_cast<double>(e.constant().value_or(0)); }

  [[nodiscard]] double work_of(const step& one) const {
    double work = number(size(one.work));
    for (const value_id id : one.outputs) work += work_per_byte * number(whole_bytes(id));
    return one.varies ? work : 0;
  }

  /// That of a tile in the middle, which has neighbours on both sides.
  [[nodiscard]] static range typical_share(const stretch& part, const division& how, std::size_t d) {
    if (how.lengths[d] > 0 || !how.cuts(d)) return {how.lengths[d], 2 * how.lengths[d]};
    const expr begin = floor_div(*part.extents[d] * (how.counts[d] / 2), how.counts[d]);
    return {begin, begin + ceil_div(*part.extents[d], how.counts[d])};
  }

  /// The length of a piece. With numbers, one that is longer than its tensor is cut down to it.
  [[nodiscard]] expr length_of(range piece, expr extent) const {
    return sizes_ != nullptr || extent.is_constant() ? min(piece.size(), size(extent)) : piece.size();
  }

  /// `key_dim` is cut to `keys`, if there is one.
  [[nodiscard]] expr piece_bytes(value_id id, const cut_dims& dims, const by_direction<range>& parts,
                                 std::optional<std::size_t> key_dim, range keys) const {
    if (id == value_id::none || !graph_.lives()[id].bytes.known()) return 0;
    shape piece = graph_.known()[id].dims;
    for (expr& dim : piece) dim = size(dim);
    for (std::size_t d = 0; d < directions; ++d)
      if (dims[d]) piece[*dims[d]] = length_of(parts[d], graph_.known()[id].dims[*dims[d]]);
    if (key_dim) piece[*key_dim] = length_of(keys, graph_.known()[id].dims[*key_dim]);
    fact cut_value = graph_.known()[id];
    cut_value.dims = piece;
    return size(bytes_of(cut_value));
  }

  struct member_cost {
    expr outputs = 0, passing = 0;  // bytes: of its pieces, and of the cuts and the scratch that go when it is done
    double work = 0;
  };

  [[nodiscard]] member_cost of_member(const stretch& part, const by_direction<direction_layout>& layout,
                                      const std::optional<key_step>& band, std::size_t k) const {
    const member& one = part.members[k];
    const step& whole = graph_.steps()[one.index];
    member_cost out{0, size(whole.scratch), work_of(whole)};
    by_direction<range> read, made;
    const auto narrow = [&](range piece, expr whole_extent) {
      const expr extent = max(size(whole_extent), 1), length = length_of(piece, whole_extent);
      out.passing = floor_div(out.passing, extent) * length;
      out.work *= sizes_ != nullptr ? number(length) / number(extent) : 0;
    };
    for (std::size_t d = 0; d < directions; ++d) {
      if (!layout[d][k]) continue;
      read[d] = layout[d][k]->read;
      made[d] = layout[d][k]->made;
      narrow(made[d], one.axes[d]->output_extent);
    }
    const auto [keys, key_dims] = band.value_or(key_step{});
    if (band) narrow(keys, key_dims.extent);
    for (std::size_t port = 0; port < std::max(whole.inputs.size(), whole.outputs.size()); ++port) {
      cut_dims in, result;
      bool is_cropped = false;
      for (std::size_t d = 0; d < directions; ++d) {
        if (!layout[d][k]) continue;
        in[d] = one.axes[d]->input_dim(port);
        if (!one.axes[d]->reduces()) result[d] = one.axes[d]->output_dim(port);
        is_cropped = is_cropped || (in[d] && (!one.sources[port] || layout[d][*one.sources[port]]->made != read[d]));
      }
      if (port < whole.outputs.size())
        out.outputs += piece_bytes(whole.outputs[port], result, made, key_dims.output, keys);
      const auto key_dim = key_dims.inputs.contains(port) ? std::optional(key_dims.inputs.at(port)) : std::nullopt;
      if (!is_cropped && (!key_dim || one.sources[port])) continue;
      const expr cropped = piece_bytes(whole.inputs[port], in, read, key_dim, keys);
      out.passing += cropped;
      out.work += work_per_byte * number(cropped) + work_per_node;
    }
    return out;
  }

  void add_tile(stretch_cost& out, const stretch& part, const by_direction<direction_layout>& layout, expr alive,
                const division& how) const {
    const std::size_t count = part.members.size();
    std::vector<std::size_t> last_reader(count);
    for (std::size_t k = 0; k < count; ++k) {
      last_reader[k] = part.members[k].is_result ? count : k;
      for (const std::optional<std::size_t> source : part.members[k].sources)
        if (source) last_reader[*source] = std::max(last_reader[*source], k);
    }
    std::vector<expr> freed(count + 1, 0);
    const key_layout keys = lay_out_keys(graph_, part, layout);
    for (std::size_t k = 0; k < count; ++k) {
      member_cost cost = of_member(part, layout, keys[k], k);
      const value_id first = graph_.steps()[part.members[k].index].outputs[0];
      if (how.is_whole() && graph_.lives()[first].role == value_role::output) cost.outputs = 0;
      alive += cost.outputs;
      freed[last_reader[k]] += cost.outputs;
      out.memory.add(alive + cost.passing);
      out.work += cost.work + (how.is_whole() ? 0 : work_per_node);
      alive += -freed[k];
    }
  }

  const step_graph& graph_;
  const plan& plan_;
  const bindings* sizes_;
  stretch_cost whole_steps_;
  std::vector<alive_around> around_;  // by stretch
};

}  // namespace graft::detail::tiling
