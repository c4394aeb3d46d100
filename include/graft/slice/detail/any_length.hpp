// Whether a node computes the same at any length of an axis, so that it can run on a piece as it is.
//
// A definition may use a size as a number, as a mean or a normalization of groups does, and where the size is fixed
// nothing shows that. So the definition is asked for again, with a symbol as the length, and the two trees are
// compared.
#pragma once

#include <graft/slice/detail/derived_axes.hpp>

namespace graft::detail {

/// A definition with its reads, which point into it.
class length_check {
 public:
  /// `index` is that of the axis in `whole`.
  length_check(function_ref<scalar(defining_context)> apply, const call& state, std::size_t port,
               const definition_reads& whole, const axis_description& along, expr index)
      : apply_(apply), state_(state), port_(port), whole_(whole), along_(along), index_(index) {}

  [[nodiscard]] bool passes() {
    const std::vector<const scalar_parts*> parts = parts_of(whole_.reads.root);
    if (!along_.shifts.empty())
      return std::ranges::all_of(parts, [](const scalar_parts* one) {
        return one->kind == scalar_kind::load || one->kind == scalar_kind::choice || one->kind == scalar_kind::formula;
      });

    std::vector<fact> inputs(state_.inputs.begin(), state_.inputs.end()),
        outputs(state_.outputs.begin(), state_.outputs.end());
    if (!resize(inputs, outputs)) return false;
    call piece = state_;
    piece.inputs = inputs;
    piece.outputs = outputs;
    result<defined_tensor> defined = define(apply_, piece, port_);
    if (!defined) return false;
    const definition_reads other(std::move(*defined), piece);
    for (std::size_t dim = 0; dim < other.defined.indices().size(); ++dim)
      twins_.emplace(other.defined.indices()[dim], whole_.defined.indices()[dim]);
    if (!are_alike(whole_.reads.root, other.reads.root)) return false;
    if (along_.kind.pieces != combine::concatenate) return true;
    const std::optional<axis_description> again =
        derived_axes(piece, port_, other.defined, other.reads, piece_edits_exist::no)
            .along_output(along_.outputs[0].dim);
    return again && again->inputs == along_.inputs && has_same_geometry(*again, along_);
  }

 private:
  /// False if the length of the output does not follow from that of the inputs.
  [[nodiscard]] bool resize(std::vector<fact>& inputs, std::vector<fact>& outputs) const {
    workspace& space = *state_.space;
    const auto set = [&](fact& value, std::size_t dim, expr extent) {
      value = space.tensor_of(value.type, math::with(value.dims, dim, extent));
    };
    const expr count = space.symbols.symbol("any length", {1, int32_range.hi}), whole_length = extent_of(index_);
    const axis_geometry& g = along_.geometry;
    const bool spreads = along_.is<axis::sliding_window_grad>();
    expr length = count * g.grow;
    for (const cut at : along_.inputs) {
      const expr own = state_.inputs[at.port].dims[at.dim];
      expr extent = count * g.shrink;
      if (spreads) length = whole_length + (count - own) * g.sweep.stride;
      if (along_.is<axis::sliding_window>())
        extent = (count - 1) * g.sweep.stride + g.sweep.reach() - g.sweep.before - g.sweep.after;
      if (along_.is<axis::elementwise_with_factor>() && !identical(floor_div(own, g.shrink) * g.grow, whole_length))
        return false;
      if (!along_.kind.overhangs && own.is_constant() && !identical(own, whole_length)) return false;
      set(inputs[at.port], at.dim, extent);
    }
    for (const cut at : along_.beside) set(inputs[at.port], at.dim, length);
    if (along_.kind.pieces == combine::concatenate) set(outputs[port_], along_.outputs[0].dim, length);
    return true;
  }

  /// A formula with the axis' index is a position or a border, and the axis itself says whether those agree.
  [[nodiscard]] bool agree(expr own, expr other) const {
    if (mentions(own, index_)) return true;
    const auto twin = [&](expr symbol) { return twins_.contains(symbol) ? twins_.at(symbol) : symbol; };
    return identical(own, has_index(other) ? substitute(other, twin) : other);
  }

  [[nodiscard]] bool are_alike(const scalar& own, const scalar& other) {
    const scalar_parts &a = decompose(own), &b = decompose(other);
    // At a fixed size, a test for a border may be decided where it is not at any length.
    if (b.kind == scalar_kind::choice && a.kind != scalar_kind::choice && decompose(b.operands[0]).adapts)
      return are_alike(own, b.operands[1]);
    const auto head = [](const scalar_parts& one) {
      return std::tuple(one.kind, one.type, one.source, one.function, one.how, std::bit_cast<std::int64_t>(one.number),
                        one.indices.size(), one.operands.size());
    };
    if (head(a) != head(b)) return false;
    for (std::size_t k = 0; k < a.indices.size(); ++k) {
      const bool binds = binds_indices(a.kind);
      if (binds) twins_.insert_or_assign(b.indices[k], a.indices[k]);
      const bool agrees =
          !binds ? agree(a.indices[k], b.indices[k])
                 : identical(a.indices[k], index_) || agree(extent_of(a.indices[k]), extent_of(b.indices[k]));
      if (!agrees) return false;
    }
    const auto are_equal = [&](const scalar& x, const scalar& y) { return are_alike(x, y); };
    return agree(a.formula, b.formula) && agree(a.when.form(), b.when.form()) &&
           std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(), are_equal);
  }

  function_ref<scalar(defining_context)> apply_;
  const call& state_;
  std::size_t port_;
  const definition_reads& whole_;
  const axis_description& along_;
  expr index_;
  std::unordered_map<expr, expr> twins_;  // for each index of the second tree, that of the first
};

}  // namespace graft::detail
