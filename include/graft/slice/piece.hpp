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
  [[nodiscard]] range part(std::size_t dim) const;
  [[nodiscard]] shape piece_dims() const;

  /// The padding of the piece along a dim where the whole has `own`. A rule that asks has to apply the answer. Where it
  /// does not ask, the caller gives it a larger piece, and drops what the padding has spoilt.
  [[nodiscard]] margins padding(std::size_t dim, margins own) const;

  void set_attribute(std::string_view name, attribute_value value) const;
  void remove_attribute(std::string_view name) const { edits_->attributes.remove(name); }
  /// Replaces an input by a list of int64, or by one int64.
  void set_sizes(std::size_t port, std::span<const expr> sizes) const;
  void set_scalar(std::size_t port, expr value) const { edits_->inputs.push_back({port, {value}, true}); }
  void drop_input(std::size_t port) const { edits_->dropped_inputs.push_back(port); }

 private:
  [[nodiscard]] const piece_cut* find_cut(std::size_t dim) const;

  std::span<const piece_cut> cuts_;
  piece_edits* edits_;
};

template <operator_type Op> using piece_context = operator_context<Op, cut_context>;

/// Specialize with `static void apply(piece_context<Op>)`, which changes what the node says about the whole tensor, or
/// calls `unsupported`. An operator without it is not tiled, unless it is pointwise, elementwise or piecewise.
template <class Op> struct piece_rule : unspecialized {};

namespace math {
struct unchanged_piece {
  static void apply(cut_context) {}
};
/// Only input 0 is cut, so no other may run along with it.
struct pointwise_piece {
  static void apply(cut_context c);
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
result<piece_edits> apply_piece_rule(void (*rule)(cut_context), call& state, std::span<const piece_cut> cuts);

/// Makes the facts of a node's inputs what the edits say.
void apply_edits(workspace& space, const piece_edits& edits, std::vector<fact>& inputs);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/piece.ipp>
#endif
