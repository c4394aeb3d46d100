// The trait that says how an operator runs on a piece of its tensors.
#pragma once

#include <graft/infer/rules.hpp>
#include <graft/slice/axis.hpp>

namespace graft {

/// Amounts at the two ends of a dim.
struct margins {
  expr before, after;
};

/// Where a piece lies along one dim of the first output.
struct piece_cut {
  std::size_t dim = 0;
  range part{};
  /// The padding that the piece should have. Without it the piece pads as the whole does, wherever it lies.
  std::optional<margins> padding{};
};

/// What has to change in a node, so that it computes a piece from pieces of its inputs.
struct piece_edits {
  /// An input of int64 that is computed from sizes.
  struct sizes {
    std::size_t port;
    std::vector<expr> elements;
    bool is_scalar = false;
  };
  std::vector<sizes> inputs{};
  std::vector<std::size_t> dropped_inputs{};
  attribute_list attributes{};  // all of them
  bool takes_padding = false;   // whether the rule has asked for `piece_cut::padding`
};

/// The whole node as a rule sees it, and the piece that is wanted. The caller cuts the inputs along the declared axes.
class cut_context : public node_context {
 public:
  cut_context(call& state, std::span<const piece_cut> cuts, piece_edits& edits)
      : node_context(state), cuts_(cuts), edits_(&edits) {}

  /// These three are about the first output.
  [[nodiscard]] bool is_cut(std::size_t dim) const { return find_cut(dim) != nullptr; }
  [[nodiscard]] range part(std::size_t dim) const {
    return is_cut(dim) ? find_cut(dim)->part : range{0, shape(output(0).dims)[dim]};
  }
  [[nodiscard]] shape piece_dims() const {
    shape dims = output(0).dims;
    for (const piece_cut& along : cuts_) dims[along.dim] = along.part.size();
    return dims;
  }

  /// The padding of the piece along a dim where the whole has `own`. A rule that asks has to apply the answer. Where it
  /// does not ask, the caller gives it a larger piece, and drops what the padding has spoilt.
  [[nodiscard]] margins padding(std::size_t dim, margins own) const {
    edits_->takes_padding = true;
    return is_cut(dim) ? find_cut(dim)->padding.value_or(own) : own;
  }

  void set_attribute(std::string_view name, attribute_value value) const {
    edits_->attributes.set(name, std::move(value));
  }
  void remove_attribute(std::string_view name) const { edits_->attributes.remove(name); }
  /// Replaces an input by a list of int64, or by one int64.
  void set_sizes(std::size_t port, std::span<const expr> sizes) const {
    edits_->inputs.push_back({port, {sizes.begin(), sizes.end()}});
  }
  void set_scalar(std::size_t port, expr value) const { edits_->inputs.push_back({port, {value}, true}); }
  void drop_input(std::size_t port) const { edits_->dropped_inputs.push_back(port); }

 private:
  [[nodiscard]] const piece_cut* find_cut(std::size_t dim) const {
    for (const piece_cut& along : cuts_)
      if (along.dim == dim) return &along;
    return nullptr;
  }

  std::span<const piece_cut> cuts_;
  piece_edits* edits_;
};

template <operator_type Op> using piece_context = operator_context<Op, cut_context>;

/// Specialize with `static void apply(piece_context<Op>)`, which changes what the node says about the whole tensor, or
/// calls `unsupported`. An operator without it is tiled if it is pointwise, elementwise or piecewise, or if its
/// definition shows that a piece needs no change.
///
/// The rule is asked about every axis of the definition, and has to refuse those that it cannot serve. The node then
/// runs whole, and the report gives the reason. In a Loop, the bounds of a piece are formulas. If the definition only
/// crops a dim, as that of Slice does, the piece that the node gets is cropped already.
template <class Op> struct piece_rule : unspecialized {};

namespace math {
struct unchanged_piece {
  static void apply(cut_context) {}
};
/// Only input 0 is cut, so no other may run along with it.
struct pointwise_piece {
  static void apply(cut_context c) {
    const shape whole_dims = c.output(0).dims;
    for (std::size_t port = 1; port < c.input_count(); ++port)
      for (std::size_t dim = 0; dim < whole_dims.size(); ++dim)
        if (c.is_cut(dim) && c.input(port).count() != 1 && shape(c.input(port).dims).contains(whole_dims[dim]))
          c.unsupported({"input ", port, " may run along the dim that is cut"});
  }
};
}  // namespace math

namespace detail {
template <operator_type Op> [[nodiscard]] constexpr auto erase_piece_rule() -> void (*)(cut_context) {
  if constexpr (has_trait<piece_rule, Op>)
    return erase_trait<piece_rule<Op>, piece_context<Op>, cut_context>();
  else if constexpr (in_category<Op, category::pointwise>)
    return &math::pointwise_piece::apply;
  else if constexpr (in_category<Op, category::elementwise> || in_category<Op, category::piecewise>)
    return &math::unchanged_piece::apply;
  else
    return nullptr;
}

/// The edits that `rule` makes, or its reason for refusing. A null rule makes none.
inline result<piece_edits> apply_piece_rule(void (*rule)(cut_context), call& state, std::span<const piece_cut> cuts) {
  piece_edits edits{.attributes = *state.attributes};
  state.state = status::answered;
  if (rule != nullptr) rule(cut_context(state, cuts, edits));
  if (state.state != status::answered) return error{state.reason};
  return edits;
}

/// Makes the facts of a node's inputs what the edits say.
inline void apply_edits(workspace& space, const piece_edits& edits, std::vector<fact>& inputs) {
  constexpr fact left_out{.kind = value_kind::absent};
  for (const piece_edits::sizes& given : edits.inputs) {
    const std::vector<element> elements(given.elements.begin(), given.elements.end());
    inputs.resize(std::max(inputs.size(), given.port + 1), left_out);
    inputs[given.port] = space.tensor_of(dtype::int64, given.is_scalar ? shape() : shape{elements.size()}, elements);
  }
  for (const std::size_t port : edits.dropped_inputs)
    if (port < inputs.size()) inputs[port] = left_out;
}
}  // namespace detail

}  // namespace graft
