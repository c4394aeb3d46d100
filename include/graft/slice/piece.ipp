#pragma once

#include <graft/slice/piece.hpp>

namespace graft {

GRAFT_INLINE const piece_cut* cut_context::find_cut(std::size_t dim) const {
  for (const piece_cut& along : cuts_)
    if (along.dim == dim) return &along;
  return nullptr;
}

GRAFT_INLINE range cut_context::part(std::size_t dim) const {
  return is_cut(dim) ? find_cut(dim)->part : range{0, shape(output(0).dims)[dim]};
}

GRAFT_INLINE shape cut_context::piece_dims() const {
  shape dims = output(0).dims;
  for (const piece_cut& along : cuts_) dims[along.dim] = along.part.size();
  return dims;
}

GRAFT_INLINE margins cut_context::padding(std::size_t dim, margins own) const {
  edits_->takes_padding = true;
  return is_cut(dim) ? find_cut(dim)->padding.value_or(own) : own;
}

GRAFT_INLINE void cut_context::set_attribute(std::string_view name, attribute_value value) const {
  edits_->attributes.set(name, std::move(value));
}

GRAFT_INLINE void cut_context::set_sizes(std::size_t port, std::span<const expr> sizes) const {
  edits_->inputs.push_back({port, {sizes.begin(), sizes.end()}});
}

GRAFT_INLINE void math::pointwise_piece::apply(cut_context c) {
  const shape whole_dims = c.output(0).dims;
  for (std::size_t port = 1; port < c.input_count(); ++port)
    for (std::size_t dim = 0; dim < whole_dims.size(); ++dim)
      if (c.is_cut(dim) && c.input(port).count() != 1 && shape(c.input(port).dims).contains(whole_dims[dim]))
        c.unsupported({"input ", port, " may run along the dim that is cut"});
}

GRAFT_INLINE result<piece_edits> detail::apply_piece_rule(void (*rule)(cut_context), call& state,
                                                          std::span<const piece_cut> cuts) {
  piece_edits edits{.attributes = *state.attributes};
  state.state = status::answered;
  if (rule != nullptr) rule(cut_context(state, cuts, edits));
  if (state.state != status::answered) return error{state.reason};
  return edits;
}

GRAFT_INLINE void detail::apply_edits(workspace& space, const piece_edits& edits, std::vector<fact>& inputs) {
  constexpr fact left_out{.kind = value_kind::absent};
  for (const piece_edits::sizes& given : edits.inputs) {
    const std::vector<element> elements(given.elements.begin(), given.elements.end());
    inputs.resize(std::max(inputs.size(), given.port + 1), left_out);
    inputs[given.port] = space.tensor_of(dtype::int64, given.is_scalar ? shape() : shape{elements.size()}, elements);
  }
  for (const std::size_t port : edits.dropped_inputs)
    if (port < inputs.size()) inputs[port] = left_out;
}

}  // namespace graft
