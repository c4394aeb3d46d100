#pragma once

#include <graft/slice/inferer.hpp>

namespace graft {

GRAFT_INLINE bool region_context::has_dim(cut at) const {
  if (!has(at.port)) check_port(at.port);
  return at.dim < input(at.port).dims.size();
}

[[gnu::noinline]] GRAFT_INLINE void region_context::need(std::size_t input_port, std::size_t dim, range part) const {
  if (!has_dim({input_port, dim})) return;
  answer_->gave_up = answer_->gave_up || !part.known();
  answer_->inputs[input_port].part[dim] = clip(part, input(input_port).dims[dim]);
}

GRAFT_INLINE void region_context::skip(std::size_t input_port) const {
  if (input_port < input_count())
    answer_->inputs[input_port].needed = false;
  else
    check_port(input_port);
}

[[gnu::noinline]] GRAFT_INLINE void region_context::along(const axis_kind& kind, std::span<const cut> cuts,
                                                          std::optional<std::size_t> output_dim,
                                                          const axis_geometry& geometry) const {
  axis_description description{kind, {}, {}, geometry};
  if (output_dim >= wanted().size()) return unsupported({"the output has no dim ", *output_dim});
  if (output_dim) description.outputs.push_back({port_, *output_dim});
  for (const cut at : cuts) {
    if (!has_dim(at)) continue;
    description.inputs.push_back(at);
    const expr extent = input(at.port).dims[at.dim];
    if (!output_dim || (kind.number == axis_kind_of<axis::elementwise>.number && identical(extent, 1))) continue;
    need(at.port, at.dim, kind.input_range(wanted()[*output_dim], extent, geometry));
  }
  add_axis(std::move(description));
}

GRAFT_INLINE void region_context::add_axis(axis_description description) const {
  if (description.is<axis::sliding_window>() && !description.outputs.empty() && description.shifts.empty()) {
    for (const cut at : description.inputs) {
      const expr extent = input(at.port).dims[at.dim];
      const range part =
          description.kind.input_range(wanted()[description.outputs[0].dim], extent, description.geometry);
      answer_->padding.push_back({at, clamp(-part.begin, 0, part.size()), clamp(part.end - extent, 0, part.size())});
    }
  }
  answer_->axes.push_back(std::move(description));
}

GRAFT_INLINE void region_context::beside(cut at) const {
  if (answer_->axes.empty() || answer_->axes.back().outputs.empty() || !has_dim(at)) return;
  answer_->axes.back().beside.push_back(at);
  need(at.port, at.dim, wanted()[answer_->axes.back().outputs[0].dim]);
}

GRAFT_INLINE void region_context::once(std::size_t input_port) const {
  if (!has(input_port)) return check_port(input_port);
  if (!answer_->axes.empty()) answer_->axes.back().once.push_back(input_port);
}

[[gnu::noinline]] GRAFT_INLINE void region_context::broadcast(std::span<const cut> cuts, std::size_t output_dim) const {
  const expr full = output_dims()[output_dim];
  const range part = wanted()[output_dim];
  std::vector<cut> running;
  std::vector<condition> stretched;
  for (const cut at : cuts) {
    if (!has_dim(at)) continue;
    const expr extent = input(at.port).dims[at.dim];
    const condition is_one = identical(extent, full) ? false : equal(extent, 1);
    if (proved(is_one)) continue;
    running.push_back(at);
    stretched.push_back(is_one);
  }
  along(axis_kind_of<axis::elementwise>, running, output_dim);
  for (std::size_t k = 0; k < running.size(); ++k)
    if (!refuted(stretched[k]))
      need(running[k].port, running[k].dim, {select(stretched[k], 0, part.begin), select(stretched[k], 1, part.end)});
}

GRAFT_INLINE void region_context::broadcast(std::initializer_list<cut> cuts, std::size_t output_dim) const {
  broadcast(std::span(cuts.begin(), cuts.size()), output_dim);
}

GRAFT_INLINE void region_context::pass(std::size_t input_port, std::size_t dim, std::size_t output_dim) const {
  if (dim == output_dim)
    along<axis::elementwise>({{input_port, dim}}, output_dim);
  else
    along<axis::transpose>({{input_port, dim}}, output_dim);
}

GRAFT_INLINE slice_answer apply_inferer(const slicing_entry& entry, call& state, std::size_t port,
                                        const region& wanted) {
  const auto everything = [&] {
    slice_answer out;
    for (const fact& input : state.inputs) out.inputs.push_back({input.present(), whole(input.dims)});
    return out;
  };
  slice_answer answer = everything();
  const auto given_up = [&] {
    slice_answer out = everything();
    out.gave_up = true;
    if (state.rule_at_fault || !answer.fault.empty()) out.fault = state.reason;
    return out;
  };
  if (entry.inferer == nullptr || !state.outputs[port].ranked) return given_up();
  state.state = status::answered;
  entry.inferer(region_context(state, port, wanted, answer));
  if (state.state != status::answered) return given_up();
  for (input_need& need : answer.inputs)
    if (std::ranges::any_of(need.part, [](range part) { return part.proved_empty(); })) need.needed = false;
  return answer;
}

namespace detail {

inline result<slice_answer> slice_owned(owned_call& one, const inference_entry& rules, const slicing_entry& entry,
                                        std::size_t port, const region& wanted) {
  const schema& decl = *one.state.decl;
  if (const std::string doubt = unaccounted_attribute(one.state); !doubt.empty()) return error{doubt};
  apply_rules(rules, one.state);
  if (one.state.state != status::answered) return one.fault();
  if (port >= one.outputs.size()) return failure({decl, ": there is no output ", port});
  const std::span<const expr> dims = one.outputs[port].dims;
  const auto inside = [](range part, expr extent) {
    return !refuted(part.begin >= 0 && part.begin <= part.end && part.end <= extent);
  };
  if (!std::equal(wanted.begin(), wanted.end(), dims.begin(), dims.end(), inside))
    return failure({decl, ": ", wanted, " is not a part of ", one.outputs[port]});
  slice_answer answer = apply_inferer(entry, one.state, port, wanted);
  return answer.fault.empty() ? result<slice_answer>(std::move(answer))
                              : failure(error_kind::rule, {decl, ": ", answer.fault});
}

GRAFT_INLINE result<slice_answer> slice_call(workspace& space, const schema& decl, const inference_entry& rules,
                                             const slicing_entry& entry, const operator_call& given, std::size_t port,
                                             const region& wanted) {
  owned_call one(space, decl, given);
  const workspace::checkpoint before = space.mark();
  result<slice_answer> answer = slice_owned(one, rules, entry, port, wanted);
  if (!answer) space.roll_back(before);
  return answer;
}

}  // namespace detail

GRAFT_INLINE result<slice_answer> slice_operator(workspace& space, const inference_table& rules,
                                                 const slicing_table& inferers, std::string_view domain,
                                                 std::string_view name, const operator_call& given,
                                                 const region& wanted, std::size_t port) {
  const inference_table::row rule = rules.find(domain, name, given.opset);
  const slicing_table::row inferer = inferers.find(domain, name, given.opset);
  if (!rule || !inferer) return failure({"unknown operator ", quote(name)});
  return detail::slice_call(space, *rule.decl, *rule.entry, *inferer.entry, given, port, wanted);
}

}  // namespace graft
