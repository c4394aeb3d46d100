// The axes of a definition.
//
// An index of the output is an axis if moving it on by one *period* moves a dim of some inputs on by a fixed step, and
// changes nothing else. The period is 1, unless the index is divided. An index of a reduction is an axis if it is the
// whole position of each load that has it. GE's kind of axis is a label for what is found.
#pragma once

#include <graft/slice/detail/index_ranges.hpp>
#include <graft/slice/kinds.hpp>
#include <graft/slice/reads.hpp>
#include <numeric>

namespace graft::detail {

/// A piece rule can tell a node where its piece lies, and can take a crop out of it. Without one, a piece has to run
/// just as the whole does.
enum class piece_edits_exist : bool { no, yes };

class derived_axes {
 public:
  derived_axes(const call& state, std::size_t port, const defined_tensor& defined, const tree_reads& reads,
               piece_edits_exist edits)
      : inputs_(state.inputs),
        port_(port),
        defined_(defined),
        reads_(reads),
        has_edits_(edits == piece_edits_exist::yes) {}

  [[nodiscard]] std::optional<axis_description> along_output(std::size_t dim) const {
    const expr index = defined_.indices()[dim];
    const std::int64_t period = period_of(index);
    const auto differs = [&](expr number) { return !identical(step_of(number, index, period), 0); };
    const bool is_placed = std::ranges::any_of(reads_.numbers, differs);
    axis_description out{axis_kind_of<axis::unsplit>, {}, {{port_, dim}}};

    std::vector<motion> motions;
    bool is_regular = true;
    for (std::size_t port = 0; port < inputs_.size(); ++port) {
      for (std::size_t own = 0; !reads_.by_port[port].empty() && own < inputs_[port].dims.size(); ++own) {
        const std::optional<motion> found = motion_of({port, own}, index, period);
        is_regular = is_regular && found;
        if (found && found->step != 0) motions.push_back(*found);
        if (!found && is_read_whole({port, own}, index)) out.inputs.push_back({port, own});
      }
    }
    if (!is_regular || bounds_a_loop(index, reads_.root) || (is_placed && (!has_edits_ || motions.empty())))
      return out.inputs.empty() ? std::nullopt : std::optional(out);

    if (motions.empty()) {
      out.kind = axis_kind_of<axis::element_with_shape_value>;
      // An input that the sizes have ruled out would have to be cut all the same.
      for (std::size_t port = 0; port < defined_.loaded.size(); ++port)
        if (defined_.loaded[port] && reads_.by_port[port].empty() && !inputs_[port].dims.empty()) return std::nullopt;
      return has_edits_ && period == 1 ? std::optional(out) : std::nullopt;
    }
    if (!describe(out, motions, index, period)) return std::nullopt;
    if (is_placed) out.geometry.outside = {};
    return out;
  }

  /// Each with the index that it is of.
  [[nodiscard]] std::vector<std::pair<expr, axis_description>> along_reductions() const {
    std::vector<std::pair<expr, axis_description>> out;
    std::vector<std::size_t> once;
    const scalar_parts* outermost = outermost_reduction(reads_.root, once);
    for (const scalar_parts* binder : reads_.binders) {
      for (const expr index : binder->kind == scalar_kind::reduction ? binder->indices : std::vector<expr>()) {
        axis_description along{axis_kind_of<axis::unsplit>, cuts_of_reduction(index), {}};
        if (along.inputs.empty()) continue;
        const auto is_cut = [&](std::size_t port) { return std::ranges::count(along.inputs, port, &cut::port) > 0; };
        if (binder == outermost && proved(binder->when) && std::ranges::none_of(once, is_cut)) {
          along.kind = kind_of_reduction(binder->how);
          along.once = once;
        }
        const cut first = along.inputs[0];
        const bool keeps_dims = inputs_[first.port].dims.size() == defined_.indices().size();
        if (keeps_dims && identical(extent_of(defined_.indices()[first.dim]), 1) &&
            !is_used(defined_.indices()[first.dim]))
          along.outputs.push_back({port_, first.dim});
        out.emplace_back(index, std::move(along));
      }
    }
    return out;
  }

 private:
  /// How one dim of an input moves with an index.
  struct motion {
    cut at;
    std::int64_t step = 0;  // in one period
    range first{};          // what the first period reads
    bool is_plain = true;   // the position is the index itself
    bool has_taps = false, has_other_indices = false;
    const window_note* window = nullptr;
    std::optional<border> outside{};
  };

  [[nodiscard]] expr extent_at(cut at) const { return inputs_[at.port].dims[at.dim]; }

  [[nodiscard]] static expr step_of(expr formula, expr index, std::int64_t period) {
    if (!has_index(formula) || !mentions(formula, index)) return 0;
    if (identical(formula, index)) return period;
    const expr next = substitute(formula, index, index + period);
    return identical(next, formula) ? 0 : is_condition_kind(formula.node()->kind) ? expr() : next - formula;
  }

  void for_each_access(function_ref<void(cut, const dim_access&)> visit) const {
    for (std::size_t port = 0; port < inputs_.size(); ++port)
      for (const input_read& read : reads_.by_port[port])
        for (std::size_t dim = 0; dim < read.dims.size(); ++dim) visit({port, dim}, read.dims[dim]);
  }

  [[nodiscard]] std::int64_t period_of(expr index) const {
    constexpr std::int64_t longest = 1 << 20;
    std::int64_t period = 1;
    const auto include = [&](expr e) {
      period = std::min(std::lcm(period, period_in(e, index, longest)), longest + 1);
    };
    for_each_access([&](cut, const dim_access& access) {
      if (access.window == nullptr) include(access.unfolded);
    });
    std::ranges::for_each(reads_.numbers, include);
    return period;
  }

  [[nodiscard]] bool is_reduced(expr index) const {
    return std::ranges::any_of(reads_.binders, [&](const scalar_parts* binder) {
      return binder->kind == scalar_kind::reduction && std::ranges::any_of(binder->indices, is_formula(index));
    });
  }

  /// Whether a dim is read both at the index and all along, as that of a softmax is.
  [[nodiscard]] bool is_read_whole(cut at, expr index) const {
    return std::ranges::all_of(reads_.by_port[at.port], [&](const input_read& read) {
      const expr position = read.dims[at.dim].unfolded;
      return identical(position, index) || (is_index(position) && is_reduced(position));
    });
  }

  [[nodiscard]] bool is_used(expr index) const {
    bool found = false;
    for_each_access([&](cut, const dim_access& access) { found = found || mentions(access.position, index); });
    return found;
  }

  /// Nothing unless all reads of the dim move forwards by one fixed step.
  [[nodiscard]] std::optional<motion> motion_of(cut at, expr index, std::int64_t period) const {
    const std::vector<input_read>& reads = reads_.by_port[at.port];
    const dim_access& lead = reads[0].dims[at.dim];
    motion out{at};
    if (lead.window != nullptr && identical(lead.window->index, index)) out.window = lead.window;
    for (const input_read& read : reads) {
      const dim_access& access = read.dims[at.dim];
      if (!identical(access.unfolded, lead.unfolded)) {
        out.has_taps = true;
        out.window = nullptr;
      }
      out.outside = merged(out.outside, access.outside);
    }
    if (out.window != nullptr) {
      out.step = out.window->sweep.stride;
      out.has_taps = true;
      out.is_plain = false;
      return period == 1 ? std::optional(out) : std::nullopt;
    }

    const std::optional<std::int64_t> step = step_of(lead.unfolded, index, period).constant();
    if (!step || *step < 0) return std::nullopt;
    out.step = *step;
    index_ranges first_period;
    first_period.set(index, {0, period});
    for (const input_read& read : reads) {
      const dim_access& access = read.dims[at.dim];
      if (!identical(step_of(access.unfolded, index, period), out.step)) return std::nullopt;
      if (out.step == 0) continue;
      if (access.window != nullptr && access.window->scaled.known()) return std::nullopt;
      out.is_plain = out.is_plain && identical(access.unfolded, index);
      const range own = first_period.of(access.unfolded);
      out.first = &read == reads.data() ? own : range{min(out.first.begin, own.begin), max(out.first.end, own.end)};
      for (const expr other : indices_in(access.unfolded))
        if (!identical(other, index)) (is_reduced(other) ? out.has_taps : out.has_other_indices) = true;
    }
    if (out.outside && !identical(extent_at(at), extent_of(index))) out.is_plain = false;
    return out.step == 0 || out.first.known() ? std::optional(out) : std::nullopt;
  }

  [[nodiscard]] bool describe(axis_description& out, std::vector<motion>& motions, expr index,
                              std::int64_t period) const {
    const expr length = extent_of(index);
    if (period == 1 && describe_sides(out, motions, length)) return true;
    const auto keeps_place = [&](const motion& one) {
      return one.is_plain || (one.window == nullptr && one.step == 1 && one.first == range{0, 1} &&
                              motions.size() > 1 && identical(extent_at(one.at), length));
    };
    const auto may_be_as_long = [&](const motion& one) {
      return identical(extent_at(one.at), length) ||
             !identical(reads_.by_port[one.at.port][0].dims[one.at.dim].position, index);
    };
    if (period == 1 && std::ranges::all_of(motions, keeps_place) &&
        (motions.size() > 1 || may_be_as_long(motions[0]))) {
      for (const motion& one : motions) out.inputs.push_back(one.at);
      out.kind = label_of_same_places(out);
      return true;
    }

    // The others are cut where the output is, unless a window can take them along.
    const auto found = std::ranges::find_if(motions, [](const motion& one) { return !one.is_plain; });
    motion lead = found != motions.end() ? *found : motions[0];
    const bool is_grouped = period > 1 || lead.has_other_indices ||
                            (lead.window == nullptr && motions.size() > 1 && lead.first == range{0, lead.step});
    for (const motion& one : motions) {
      const bool is_alike = one.step == lead.step && identical(extent_at(one.at), extent_at(lead.at));
      if (one.at == lead.at) {
        out.inputs.push_back(one.at);
      } else if (one.is_plain && !lead.is_plain && (is_grouped || !is_alike || lead.window != nullptr)) {
        out.beside.push_back(one.at);
      } else if (is_alike && one.window == nullptr && lead.window == nullptr) {
        out.inputs.push_back(one.at);
        lead.has_taps = lead.has_taps || one.has_taps || one.first != lead.first;
        lead.has_other_indices = lead.has_other_indices || one.has_other_indices;
        lead.first = {min(lead.first.begin, one.first.begin), max(lead.first.end, one.first.end)};
        lead.outside = merged(lead.outside, one.outside);
      } else {
        return false;
      }
    }
    out.geometry.outside = lead.outside.value_or(border{});
    return is_grouped || lead.has_other_indices ? describe_groups(out, lead, period)
                                                : describe_window(out, lead, length);
  }

  [[nodiscard]] axis_kind label_of_same_places(const axis_description& along) const {
    const scalar_parts* parts = &decompose(reads_.root);
    while (parts->kind == scalar_kind::lookup) parts = &decompose(parts->operands[1]);
    const bool moves = parts->kind == scalar_kind::load && along.inputs.size() == 1;
    const auto is_unused = [&](expr index) { return !is_used(index); };
    if (moves && std::ranges::any_of(defined_.indices(), is_unused))
      return axis_kind_of<axis::element_with_shape_value>;
    return moves && along.inputs[0].dim != along.outputs[0].dim ? axis_kind_of<axis::transpose>
                                                                : axis_kind_of<axis::elementwise>;
  }

  /// Inputs that lie side by side in the output.
  [[nodiscard]] bool describe_sides(axis_description& out, const std::vector<motion>& motions, expr length) const {
    expr start = 0;
    for (const motion& one : motions) {
      if (one.step != 1 || one.has_taps || one.has_other_indices || !identical(one.first.begin, -start)) return false;
      start += extent_at(one.at);
    }
    if (motions.size() < 2 || !identical(start, length) || identical(length, 0)) return false;
    out.kind = axis_kind_of<axis::sliding_window>;
    for (const motion& one : motions) {
      out.inputs.push_back(one.at);
      out.shifts.push_back(one.first.begin);
    }
    return true;
  }

  [[nodiscard]] static bool describe_groups(axis_description& out, const motion& lead, std::int64_t period) {
    const std::optional<std::int64_t> halo = max(max(-lead.first.begin, lead.first.end - lead.step), 0).constant();
    out.kind = axis_kind_of<axis::elementwise_with_factor>;
    out.geometry.grow = period;
    out.geometry.shrink = lead.step;
    out.geometry.halo = halo.value_or(0);
    return halo && (*halo == 0 || !lead.has_other_indices);
  }

  [[nodiscard]] bool describe_window(axis_description& out, const motion& lead, expr length) const {
    out.kind = lead.window != nullptr && lead.window->scaled.known() ? axis_kind_of<axis::sliding_window_grad>
                                                                     : axis_kind_of<axis::sliding_window>;
    window& w = out.geometry.sweep;
    if (lead.window != nullptr) {
      w = lead.window->sweep;
      return true;
    }
    w = {.stride = lead.step, .steps = length};
    const expr overhang = unless_empty((length - 1) * w.stride + lead.first.end - extent_at(lead.at), length);
    if (!lead.has_taps && has_edits_) {
      w.before = lead.outside ? max(-lead.first.begin, 0) : 0;
      w.after = lead.outside ? max(overhang, 0) : 0;
      if (!lead.outside || !proved(lead.first.begin <= 0 && overhang >= 0)) out.shifts = {lead.first.begin + w.before};
      return true;
    }
    // The node stays as it is, so what it leaves out at either end counts as a part of its window. Its output has to
    // follow the length of its input.
    const interval past = bounds(overhang);
    if (!past.bounded_below() || !past.bounded_above() || past.lo + w.stride <= past.hi) return false;
    const std::int64_t unread = past.hi < 0 && past.lo <= -w.stride ? -past.hi : 0;
    w.before = max(-lead.first.begin, 0);
    w.after = std::max<std::int64_t>(past.hi, 0);
    w.size = w.before + lead.first.end + unread;
    return true;
  }

  /// Empty unless each load that has the index has it as a whole position, and nothing else uses it.
  [[nodiscard]] std::vector<cut> cuts_of_reduction(expr index) const {
    std::vector<cut> cuts;
    bool is_plain = !bounds_a_loop(index, reads_.root) && !has_index(extent_of(index)) &&
                    std::ranges::none_of(reads_.numbers, [&](expr number) { return mentions(number, index); });
    for_each_access([&](cut at, const dim_access& access) {
      if (!mentions(access.position, index) || std::ranges::count(cuts, at) > 0) return;
      cuts.push_back(at);
      is_plain = is_plain && (identical(extent_at(at), extent_of(index)) || !is_index(access.position)) &&
                 std::ranges::all_of(reads_.by_port[at.port], [&](const input_read& read) {
                   return identical(read.dims[at.dim].unfolded, index) && !read.dims[at.dim].outside;
                 });
    });
    return is_plain ? cuts : std::vector<cut>();
  }

  [[nodiscard]] static axis_kind kind_of_reduction(reducer how) {
    constexpr std::array kinds{axis_kind_of<axis::reduce_sum>,  axis_kind_of<axis::reduce_prod>,
                               axis_kind_of<axis::reduce_mean>, axis_kind_of<axis::reduce_max>,
                               axis_kind_of<axis::reduce_min>,  axis_kind_of<axis::reduce_gather>};
    return kinds[std::min(static_cast<std::size_t>(how), kinds.size() - 1)];
  }

  /// `value` without a literal factor.
  [[nodiscard]] static const scalar& unscaled(const scalar& value) {
    const std::vector<scalar>& operands = decompose(value).operands;
    for (std::size_t k = 0; k < 2 && applies(value, scalar_function::multiply); ++k)
      if (literal_of(operands[k])) return operands[1 - k];
    return value;
  }

  /// The reduction whose partial results combine into the whole. A sum may be scaled, and have inputs added `once`.
  [[nodiscard]] static const scalar_parts* outermost_reduction(const scalar& value, std::vector<std::size_t>& once) {
    const scalar_parts &parts = decompose(value), &inner = decompose(unscaled(value));
    if (parts.kind == scalar_kind::reduction) return &parts;
    if (inner.kind == scalar_kind::reduction) return inner.how == reducer::sum ? &inner : nullptr;
    if (const scalar_parts& found = decompose(uncast(value));
        found.kind == scalar_kind::reduction && found.how >= reducer::place_of_max)
      return &found;
    for (std::size_t k = 0; k < 2 && applies(value, scalar_function::add); ++k) {
      const scalar_parts& added = decompose(uncast(unscaled(parts.operands[k])));
      const scalar_parts* sum =
          added.kind == scalar_kind::load ? outermost_reduction(parts.operands[1 - k], once) : nullptr;
      if (sum == nullptr || sum->how != reducer::sum) continue;
      once.push_back(added.source);
      return sum;
    }
    return nullptr;
  }

  std::span<const fact> inputs_;
  std::size_t port_;
  const defined_tensor& defined_;
  const tree_reads& reads_;
  bool has_edits_;
};

}  // namespace graft::detail
