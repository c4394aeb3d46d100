// One load of a definition, for all values of its indices at once.
#pragma once

#include <graft/define/parts.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/written_out.hpp>

namespace graft::detail {

/// It replaces the dims of the input by indices, one group after the other. Dims are a *group* if their positions share
/// an index. A position that lies outside takes the nearest one, since a load is computed even where it is not chosen.
class load_writer {
 public:
  load_writer(indexed_writer& out, const stored_tensor& input, const scalar_parts& load)
      : out_(out), value_(input.value), type_(load.type) {
    for (std::size_t dim = 0; dim < input.dims.size(); ++dim)
      slots_.push_back(
          {input.dims[dim], load.indices[dim], axes_of(load.indices[dim]), input.sizes.value_or(dim, expr())});
  }

  [[nodiscard]] indexed write() && {
    for (std::size_t k = slots_.size(); k-- > 0;)
      if (group_of(k).size() == 1) take_regular(k);
    make_rows_long();
    for (std::size_t k = slots_.size(); k-- > 0;) {
      if (!slots_[k].position.known()) continue;
      gather(group_of(k));
      k = slots_.size();
    }
    indexed made{value_, type_};
    for (const slot& one : slots_) made.axes.push_back(one.axes[0]);
    return made;
  }

 private:
  /// A dim of the value so far. Once it is done it has no position, and one axis.
  struct slot {
    expr extent, position{};
    std::vector<expr> axes;
    expr size{};
  };

  [[nodiscard]] std::vector<expr> axes_of(expr position) const {
    std::vector<expr> out;
    for (const expr index : indices_in(position))
      out = out_.merged(out, out_.is_bound(index) ? out_.formula(index).axes : std::vector{index});
    return out;
  }

  [[nodiscard]] std::vector<std::size_t> group_of(std::size_t first) const {
    std::vector<std::size_t> group{first};
    for (std::size_t next = 0; next < group.size(); ++next)
      for (std::size_t k = 0; k < slots_.size(); ++k)
        if (std::ranges::count(group, k) == 0 &&
            std::ranges::any_of(slots_[k].axes, [&](expr index) { return is_among(index, slots_[group[next]].axes); }))
          group.push_back(k);
    std::ranges::sort(group);
    return group;
  }

  [[nodiscard]] shape dims() const {
    shape out;
    for (const slot& one : slots_) out.push_back(one.extent);
    return out;
  }

  void replace(std::size_t first, std::size_t count, const std::vector<expr>& axes) {
    const auto place = slots_.erase(slots_.begin() + to_signed(first), slots_.begin() + to_signed(first + count));
    std::vector<slot> done;
    done.reserve(axes.size());
    for (const expr index : axes) done.push_back({.extent = out_.stored_extent(index), .axes = {index}});
    slots_.insert(place, done.begin(), done.end());
  }

  /// A position that runs evenly through its dim takes a Slice, and a Reshape if several indices count it.
  void take_regular(std::size_t k) {
    const expr position = slots_[k].position, extent = slots_[k].extent;
    std::vector<summand> terms(terms_of(position).begin(), terms_of(position).end());
    if (terms.empty() && identical(extent, 1)) {
      value_ = out_.shared<onnx::Squeeze>({value_}, {{"axes", integer_list{to_signed(k)}}});
      return replace(k, 1, {});
    }
    std::ranges::sort(terms, std::greater(), &summand::coefficient);
    const std::int64_t step = terms.empty() ? 0 : terms.back().coefficient;
    std::vector<expr> axes;
    expr count = 1;
    for (std::size_t t = terms.size(); t-- > 0;) {
      const expr index = whole(terms[t].factor);
      if (!graft::is_index(index) || out_.is_bound(index) || !identical(count * step, terms[t].coefficient)) return;
      count *= out_.stored_extent(index);
      axes.insert(axes.begin(), index);
    }
    const expr end = position.offset() + (count - 1) * step + 1;
    if (step < 1 || position.offset() < 0 || !provable(end <= extent || count == 0)) return;
    if (!identical(count, extent) || step > 1 || position.offset() > 0)
      value_ = out_.sliced(value_, k, position.offset(), max(end, 0), step);
    replace(k, 1, axes);
    if (axes.size() > 1) value_ = out_.reshaped(value_, dims());
  }

  /// A Gather copies what lies behind its dim in one piece, and is slow where that is little.
  void make_rows_long() {
    constexpr std::int64_t long_row = 4, many_rows = 1024;
    std::vector<std::size_t> done;
    expr row = 1, all_done = 1;
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      if (!slots_[k].position.known()) done.push_back(k);
      row = slots_[k].position.known() ? 1 : row * slots_[k].extent;
      all_done *= slots_[k].position.known() ? 1 : slots_[k].extent;
    }
    if (proved(row < long_row && all_done >= long_row && product(dims()) >= many_rows) && done.size() < slots_.size())
      reorder(0, [&](std::size_t k) { return std::ranges::count(done, k) == 0; });
  }

  void gather(const std::vector<std::size_t>& group) {
    const std::size_t first = group[0];
    if (group.back() - first >= group.size())
      reorder(first, [&](std::size_t k) { return std::ranges::count(group, k) > 0; });
    indexed places;
    expr extent = 1;
    for (std::size_t k = first; k < first + group.size(); ++k) {
      indexed own = out_.formula(slots_[k].position);
      const bool avoids_padding = is_held_in_size(slots_[k].position, slots_[k].size);
      const expr end = avoids_padding ? slots_[k].size : slots_[k].extent;
      if (avoids_padding || !is_inside(slots_[k]))
        own.value = is_never_negative(slots_[k].position) ? out_.shared<onnx::Min>({own.value, out_.number(end - 1)})
                                                          : out_.clamped(own.value, end);
      places = k == first
                   ? own
                   : out_.apply<onnx::Add>({out_.apply<onnx::Mul>({places, out_.formula(slots_[k].extent)}), own});
      extent *= slots_[k].extent;
    }
    if (group.size() > 1)
      value_ = out_.reshaped(value_, math::joined(math::joined(math::part_of(dims(), 0, first), {extent}),
                                                  math::part_of(dims(), first + group.size())));
    value_ = out_.shared<onnx::Gather>({value_, places.value}, {{"axis", to_signed(first)}});
    replace(first, group.size(), places.axes);
  }

  [[nodiscard]] bool is_inside(const slot& one) const {
    const auto is_plain = [&](expr index) {
      return !out_.is_bound(index) && !out_.sizes().is_padded(extent_of(index));
    };
    if (graft::is_index(one.position) && !out_.is_bound(one.position))
      return proved(out_.stored_extent(one.position) <= one.extent);
    return std::ranges::all_of(indices_in(one.position), is_plain) &&
           proved(one.position >= 0 && one.position < one.extent);
  }

  /// Even in padding, where what the algebra knows of the indices does not hold.
  [[nodiscard]] bool is_never_negative(expr position) const {
    if (!has_index(position)) return proved(position >= 0);
    if (graft::is_index(position)) return !out_.is_bound(position);
    const expr_parts parts = decompose(position);
    return is_among(parts.kind, {expr_kind::sum, expr_kind::product, expr_kind::floor_div, expr_kind::mod}) &&
           std::ranges::all_of(parts.operands, [&](expr operand) { return is_never_negative(operand); });
  }

  /// Brings some of the dims from `first` on to that place.
  void reorder(std::size_t first, function_ref<bool(std::size_t)> moves) {
    integer_list order = math::count_up(0, slots_.size());
    std::stable_partition(order.begin() + to_signed(first), order.end(),
                          [&](std::int64_t k) { return moves(to_index(k)); });
    value_ = out_.shared<onnx::Transpose>({value_}, {{"perm", order}});
    const std::vector<slot> before = slots_;
    for (std::size_t k = 0; k < order.size(); ++k) slots_[k] = before[to_index(order[k])];
  }

  indexed_writer& out_;
  value_id value_;
  dtype type_;
  std::vector<slot> slots_;
};

}  // namespace graft::detail
