#pragma once

#include <graft/infer/definition.hpp>

namespace graft {

GRAFT_INLINE bool defining_context::has_rank(std::size_t count) const {
  if (count != made_->indices().size())
    blame_rule({"its definition has ", count, " indices for an output of ", output_dims()});
  return ok();
}

GRAFT_INLINE std::vector<expr> defining_context::new_indices(const shape& extents) const {
  std::vector<expr> out;
  for (const expr extent : extents) {
    check_formula(extent);
    out.push_back(space().symbols.index(made_->levels++, ok() ? extent : expr()));
  }
  return out;
}

GRAFT_INLINE void defining_context::check_position(const shape& at, std::span<const expr> dims, text_parts of) const {
  if (at.size() != dims.size())
    blame_rule({"its definition loads ", concat(of), ", which is ", shape(dims), ", at ", at.size(), " indices"});
  for (const expr index : at) check_formula(index);
}

[[gnu::noinline]] GRAFT_INLINE scalar defining_context::load(std::size_t input_port, const shape& at) const {
  check_position(at, dims(input_port), {"input ", input_port});
  if (!has(input_port)) unsupported({"its definition loads input ", input_port, ", which the node leaves out"});
  if (!ok()) return {};
  made_->loaded.resize(input_count());
  made_->loaded[input_port] = true;
  return graft::scalar(scalar_parts{
      .kind = scalar_kind::load, .type = type(input_port), .indices = {at.begin(), at.end()}, .source = input_port});
}

[[gnu::noinline]] GRAFT_INLINE scalar defining_context::load(std::size_t input_port) const {
  return load(input_port, index(), output_dims());
}

GRAFT_INLINE scalar defining_context::load(std::size_t input_port, const shape& at, const shape& sizes) const {
  const shape own = dims(input_port);
  shape position;
  for (std::size_t k = own.size(); k > 0; --k) {
    const expr extent = own[own.size() - k];
    if (k > at.size() && !identical(extent, 1))
      unsupported({"input ", input_port, " of ", own, " does not broadcast to ", sizes});
    const expr index = at.value_or(at.size() - k, 0);
    position.push_back(identical(extent, sizes.value_or(sizes.size() - k, 1)) ? index : select(extent == 1, 0, index));
  }
  return load(input_port, position);
}

GRAFT_INLINE scalar defining_context::lookup(const graft::scalar& position, expr extent,
                                             function_ref<graft::scalar(expr)> body) const {
  std::vector<expr> indices = new_indices({extent});
  const graft::scalar found = body(indices[0]);
  return graft::scalar(
      scalar_parts{.kind = scalar_kind::lookup,
                   .type = found.type(),
                   .operands = {is_integer(position.type()) ? position : cast(position, dtype::int64), found},
                   .indices = std::move(indices)});
}

GRAFT_INLINE scalar defining_context::reduce(reducer how, const shape& extents,
                                             function_ref<reduced_term(const shape&)> body) const {
  const bool finds_place = how >= reducer::place_of_max;
  if (finds_place && extents.size() != 1) blame_rule({"its definition asks for one place along several indices"});
  std::vector<expr> indices = new_indices(extents);
  const reduced_term each = body(std::span<const expr>(indices));
  const bool adapts = decompose(each.value).adapts && !finds_place;
  const dtype type = adapts && how == reducer::mean ? dtype::float64 : each.value.type();
  return graft::scalar(scalar_parts{.kind = scalar_kind::reduction,
                                    .type = finds_place ? dtype::int64 : type,
                                    .operands = {detail::converted(each.value, type)},
                                    .indices = std::move(indices),
                                    .how = how,
                                    .when = each.when,
                                    .adapts = adapts});
}

GRAFT_INLINE scalar defining_context::reduce(reducer how, expr extent, function_ref<reduced_term(expr)> body) const {
  return reduce(how, shape{extent}, [&](const shape& at) { return body(at[0]); });
}

GRAFT_INLINE std::size_t defining_context::add_stage(
    const shape& sizes, function_ref<graft::scalar(std::size_t, const shape&)> body) const {
  const std::size_t number = made_->stages.size();
  const std::vector<expr> indices = new_indices(sizes);
  made_->stages.push_back({indices});
  const graft::scalar element = body(number, std::span<const expr>(indices));
  made_->stages[number].element = element;
  return number;
}

GRAFT_INLINE scalar defining_context::recall(std::size_t number, dtype element_type, const shape& at) const {
  if (number >= made_->stages.size()) blame_rule({"its definition has no stage ", number});
  if (!ok()) return {};
  const tensor_stage& source = made_->stages[number];
  shape sizes;
  for (const expr index : source.indices) sizes.push_back(index.known() ? extent_of(index) : index);
  check_position(at, sizes, {"stage ", number});
  return graft::scalar(scalar_parts{
      .kind = scalar_kind::recall, .type = element_type, .indices = {at.begin(), at.end()}, .source = number});
}

GRAFT_INLINE expr defining_context::reflected(expr position, expr extent, expr overhang) const {
  const auto folded = [&](expr place) { return max(-place, min(place, 2 * extent - 2 - place)); };
  const expr once = folded(position);
  // An overhang that is longer than the input is mirrored again at its other end.
  const expr out = proved(overhang < extent)
                       ? once
                       : select(overhang < extent, once, folded(floor_mod(position, max(2 * extent - 2, 1))));
  made_->reflections.push_back({out, position, !identical(out, once)});
  if (!identical(out, once)) doubt({"runtimes refuse to mirror more than their input, or do it in their own way"});
  return out;
}

GRAFT_INLINE guarded_position defining_context::swept_from(expr index, expr tap, const window& sweep,
                                                           expr extent) const {
  const expr position = index * sweep.stride + tap * sweep.dilation - sweep.before;
  const condition exists = position >= 0 && position < extent;
  made_->windows.push_back({position, index, exists, sweep, extent});
  return {position, exists};
}

GRAFT_INLINE guarded_position defining_context::spread_from(expr index, expr tap, const window& sweep,
                                                            expr extent) const {
  const expr scaled = index + sweep.before - tap * sweep.dilation, position = floor_div(scaled, sweep.stride);
  const condition exists = floor_mod(scaled, sweep.stride) == 0 && position >= 0 && position < extent;
  made_->windows.push_back({position, index, exists, sweep, extent, scaled});
  return {position, exists};
}

GRAFT_INLINE void defining_context::start() const {
  if (!output(port_).ranked) unsupported({"the rank of its output is not known"});
  made_->stages.push_back({new_indices(output_dims())});
}

GRAFT_INLINE void defining_context::finish(const graft::scalar& element) const {
  made_->stages[0].element = detail::converted(element, output(port_).type);
  if (std::ranges::any_of(made_->stages, [](const tensor_stage& one) { return !one.element.known(); }))
    unsupported({"its definition needs a size that is not known, or is too large"});
}

GRAFT_INLINE result<defined_tensor> detail::define(function_ref<scalar(defining_context)> apply, call state,
                                                   std::size_t port) {
  const trial_scope asking(*state.space);
  state.state = status::answered;
  state.shapes = {};  // the caller may have changed the inputs of its copy
  defined_tensor out{.symbols = &state.space->symbols};
  const defining_context c(state, port, out);
  c.start();
  if (c.ok()) c.finish(apply(c));
  if (c.ok()) return out;
  return error{state.reason, state.rule_at_fault ? error_kind::rule : error_kind::model};
}

}  // namespace graft
