// The slice inferer and the piece rule of an operator that has only a definition.
#pragma once

#include <graft/slice/detail/any_length.hpp>
#include <graft/slice/detail/derived_needs.hpp>
#include <graft/slice/inferer.hpp>

namespace graft {

namespace detail {
/// Whether the output has a size that is no formula, and that none of the inputs has. A list of integers has then
/// decided it, and all of that list counts, whichever of its elements are loaded.
[[nodiscard]] inline bool has_size_from_data(const fact& output, std::span<const fact> inputs) {
  const auto is_own = [&](expr symbol) {
    return origin_of(symbol) != symbol_origin::input && std::ranges::none_of(inputs, [&](const fact& input) {
             return std::ranges::any_of(input.dims, [&](expr dim) { return mentions(dim, symbol); });
           });
  };
  return std::ranges::any_of(
      output.dims, [&](expr dim) { return origin_of(dim) != symbol_origin::input && any_symbol(dim, is_own); });
}
}  // namespace detail

GRAFT_INLINE void region_context::follow(function_ref<graft::scalar(defining_context)> apply,
                                         bool has_piece_rule) const {
  const call& state = call_of(*this);
  result<defined_tensor> defined = detail::define(apply, state, port_);
  if (!defined && defined.error().kind == error_kind::rule) {
    answer_->fault = defined.error().message;
    return unsupported({answer_->fault});
  }
  if (!defined) return unsupported({defined.error().message});
  const detail::definition_reads whole(std::move(*defined), state);
  if (!whole.reads.root.known()) return unsupported({"its definition is too large"});

  detail::derived_needs needs(*this, whole.defined, whole.reads, wanted());
  for (const std::size_t ignored : whole.defined.ignored) skip(ignored);
  const bool is_sized_by_data = detail::has_size_from_data(output(port_), inputs());
  for (std::size_t input_port = 0; input_port < whole.defined.loaded.size(); ++input_port) {
    if (!whole.defined.loaded[input_port] || (is_sized_by_data && input(input_port).dims.size() <= 1)) continue;
    const std::optional<region> part = needs.of(input_port);
    answer_->inputs[input_port] = {part.has_value(), part.value_or(answer_->inputs[input_port].part)};
  }
  answer_->gave_up = answer_->gave_up || needs.gave_up();

  const detail::derived_axes found(state, port_, whole.defined, whole.reads, detail::piece_edits_exist{has_piece_rule});
  for (std::size_t dim = 0; dim < wanted().size(); ++dim)
    if (std::optional<axis_description> one = found.along_output(dim)) add_axis(std::move(*one));
  const std::vector<const scalar_parts*> parts = parts_of(whole.reads.root);
  const bool may_hold_size = std::ranges::any_of(parts, [](const scalar_parts* one) {
    return one->number != 0 || (one->type != dtype::boolean && !identical(one->formula, 0));
  });
  for (auto& [index, one] : found.along_reductions()) {
    // Partial sums that were each divided by their own length do not add up.
    if (may_hold_size && one.kind.pieces != combine::none &&
        !detail::length_check(apply, state, port_, whole, one, index).passes())
      one = {axis_kind_of<axis::unsplit>, one.inputs, one.outputs};
    add_axis(std::move(one));
  }
}

GRAFT_INLINE void detail::piece_by_definition(cut_context c, erased_definition apply) {
  const call& state = call_of(c);
  std::vector<std::vector<cut>> cut_inputs;  // for each axis of the piece
  for (std::size_t port = 0; port < c.output_count(); ++port) {
    if (!c.output(port).present()) continue;
    result<defined_tensor> defined = define(apply, state, port);
    if (!defined) return c.unsupported({defined.error().message});
    const definition_reads whole(std::move(*defined), state);
    const derived_axes found(state, port, whole.defined, whole.reads, piece_edits_exist::no);
    for (std::size_t dim = 0; dim < c.output(port).dims.size(); ++dim) {
      if (port == 0 && !c.is_cut(dim)) continue;
      const std::optional<axis_description> along = found.along_output(dim);
      if (port == 0 && along) cut_inputs.push_back(along->inputs);
      if (port != 0 && (!along || std::ranges::count(cut_inputs, along->inputs) == 0)) continue;
      if (!along || !length_check(apply, state, port, whole, *along, whole.defined.indices()[dim]).passes())
        return c.unsupported({"what it computes depends on where the piece lies, or on the length of the whole"});
    }
  }
}

}  // namespace graft
