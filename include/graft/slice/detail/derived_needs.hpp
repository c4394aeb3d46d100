// The part of each input that a part of the output needs, from what a definition reads.
#pragma once

#include <graft/infer/math/dense.hpp>
#include <graft/slice/detail/index_ranges.hpp>
#include <graft/slice/reads.hpp>

namespace graft::detail {

class derived_needs {
 public:
  derived_needs(node_context c, const defined_tensor& defined, const tree_reads& reads, const region& wanted)
      : c_(c), reads_(reads) {
    for (std::size_t dim = 0; dim < wanted.size(); ++dim) ranges_.set(defined.indices()[dim], wanted[dim]);
    for (const expr index : defined.indices()) in_place_.set(index, {index, index + 1});
    for (const scalar_parts* binder : reads.binders)
      if (binder->kind == scalar_kind::lookup) look_up(*binder);
  }

  /// The box around all that is read of an input, clipped to it. Nothing if no load of it can be chosen.
  [[nodiscard]] std::optional<region> of(std::size_t port) {
    const std::span<const expr> extents = c_.input(port).dims;
    std::optional<region> out;
    for (const input_read& read : reads_.by_port[port]) {
      index_ranges ranges = ranges_;
      for (const condition holds : read.narrowing) ranges.narrow(holds);
      region box;
      for (std::size_t dim = 0; dim < extents.size(); ++dim)
        box.push_back(touched(ranges, read.dims[dim], extents[dim]));
      if (ranges.is_empty() || std::ranges::any_of(box, [](range part) { return part.proved_empty(); })) continue;
      for (std::size_t dim = 0; out && dim < box.size(); ++dim) {
        const range all{0, extents[dim]}, earlier = (*out)[dim];
        box[dim] = earlier == all || earlier == box[dim] ? earlier : box[dim] == all ? all : hull(earlier, box[dim]);
      }
      out = box;
    }
    for (std::size_t dim = 0; out && dim < extents.size(); ++dim)
      (*out)[dim] = with_edges({port, dim}).value_or((*out)[dim]);
    return out;
  }

  /// Whether the range of some position could not be found.
  [[nodiscard]] bool gave_up() const { return gave_up_; }

 private:
  [[nodiscard]] static range reached(const index_ranges& ranges, const dim_access& access) {
    if (access.window == nullptr || !access.window->scaled.known()) return ranges.of(access.position);
    const range scaled = ranges.of(access.window->scaled);
    return {ceil_div(scaled.begin, access.window->sweep.stride), ceil_div(scaled.end, access.window->sweep.stride)};
  }

  /// Where all loads of a dim repeat its edges, they are one window. It is held at the edge only if all of it can lie
  /// beyond, which spares the formula a case for each load.
  [[nodiscard]] std::optional<range> with_edges(cut at) const {
    const expr extent = c_.input(at.port).dims[at.dim];
    std::optional<range> reached;
    bool repeats = false, starts_inside = false, ends_inside = false;
    for (const input_read& read : reads_.by_port[at.port]) {
      const dim_access& access = read.dims[at.dim];
      const bool is_edge = access.outside && access.outside->sees == border::kind::edge;
      if (!read.narrowing.empty() || (!is_edge && (access.outside || !identical(access.position, access.unfolded))))
        return std::nullopt;
      repeats = repeats || is_edge;
    }
    if (!repeats) return std::nullopt;
    for (const input_read& read : reads_.by_port[at.port]) {
      const expr unfolded = read.dims[at.dim].unfolded;
      const range own = ranges_.of(unfolded), at_one_place = in_place_.of(unfolded);
      reached = reached ? range{min(reached->begin, own.begin), max(reached->end, own.end)} : own;
      starts_inside = starts_inside || proved(at_one_place.begin < extent);
      ends_inside = ends_inside || proved(at_one_place.end > 0);
    }
    return clip({starts_inside ? reached->begin : min(reached->begin, extent - 1),
                 ends_inside ? reached->end : max(reached->end, 1)},
                extent);
  }

  /// A window with gaps may touch neither end of what it overhangs, so with numbers its taps are taken one by one.
  [[nodiscard]] range touched(const index_ranges& ranges, const dim_access& access, expr extent) {
    constexpr std::int64_t most_taps = 4096;
    if (access.reads_all ||
        (identical(extent, 1) && is_index(access.position) && identical(extent_of(access.position), 1)))
      return {0, extent};
    const range outer = reached(ranges, access);
    gave_up_ = gave_up_ || !outer.known();
    const bool spreads = access.window != nullptr && access.window->scaled.known();
    if (!(outer.size() + extent).is_constant() || !outer.begin.is_constant() ||
        (!spreads && proved(outer.begin >= 0 && outer.end <= extent)))
      return clip(outer, extent);

    std::vector<expr> indices = indices_in(spreads ? access.window->scaled : access.position);
    std::ranges::sort(indices, {}, level_of);
    const range taps = indices.size() == 2 ? ranges.of(indices[1]) : range{0, 1};
    if (!taps.begin.is_constant() || !taps.end.is_constant() || taps.size().offset() > most_taps)
      return clip(outer, extent);
    std::optional<range> out;
    for (std::int64_t tap = taps.begin.offset(); tap < taps.end.offset(); ++tap) {
      index_ranges one = ranges;
      if (indices.size() == 2) one.set(indices[1], {tap, tap + 1});
      for (const expr margin : {access.position, extent - 1 - access.position}) one.narrow_to_non_negative(margin);
      const range own = clip(reached(one, access), extent);
      if (!one.is_empty() && !own.proved_empty()) out = hull(out.value_or(own), own);
    }
    return out.value_or(range{0, 0});
  }

  /// Narrows an index that is loaded to what is known of the elements that it comes from.
  void look_up(const scalar_parts& lookup) {
    const scalar_parts& load = decompose(lookup.operands[0]);
    if (load.kind != scalar_kind::load) return;
    const expr index = lookup.indices[0];
    const fact& positions = c_.input(load.source);
    if (!c_.has_value(load.source)) {
      if (proved(positions.least() >= 0)) ranges_.set(index, {positions.least(), positions.most() + 1});
      return;
    }
    region part;
    for (const expr position : load.indices) part.push_back(ranges_.of(position));
    const math::dense table(c_, load.source);
    math::position at = math::position::filled(part.size(), 0);
    std::optional<range> covered;
    for (const element item : c_.value(load.source)) {
      bool inside = true;
      for (std::size_t k = 0; k < at.size(); ++k)
        inside = inside && !refuted(part[k].begin <= at[k] && at[k] < part[k].end);
      const expr place = select(item.integer() < 0, item.integer() + extent_of(index), item.integer());
      if (inside) covered = hull(covered.value_or(range{place, place + 1}), {place, place + 1});
      math::advance(at, table.dims());
    }
    if (covered) ranges_.set(index, *covered);
  }

  node_context c_;
  const tree_reads& reads_;
  index_ranges ranges_;
  index_ranges in_place_;  // each index of the output stands for itself
  bool gave_up_ = false;
};

}  // namespace graft::detail
