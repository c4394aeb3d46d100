// The slicing trait: which part of its inputs does a part of one output need?
#pragma once

#include <graft/infer/rules.hpp>
#include <graft/slice/kinds.hpp>

namespace graft {

/// What one input has to provide.
struct input_need {
  bool needed = true;
  region part{};  // empty for a scalar, and for a value that is no ranked tensor
};

/// The padding that a piece of a window needs around its part of the input.
struct piece_padding {
  cut at;
  expr before, after;
};

struct slice_answer {
  std::vector<input_need> inputs;
  std::vector<piece_padding> padding{};
  std::vector<axis_description> axes{};
};

/// Every input starts out as needed whole, and the inferer narrows it. After a fault, all are needed whole again.
class region_context : public node_context {
 public:
  region_context(call& state, std::size_t port, const region& wanted, slice_answer& answer)
      : node_context(state), port_(port), wanted_(&wanted), answer_(&answer) {}

  /// The output that is asked about, its dims, and the part of it that is wanted.
  [[nodiscard]] std::size_t port() const { return port_; }
  [[nodiscard]] shape output_dims() const { return output(port_).dims; }
  [[nodiscard]] const region& wanted() const { return *wanted_; }

  /// Narrows a dim of an input to `part`, which may overhang.
  [[gnu::noinline]] void need(std::size_t input_port, std::size_t dim, range part) const {
    if (input_port >= input_count() || dim >= input(input_port).dims.size()) return;
    answer_->inputs[input_port].part[dim] = clip(part, input(input_port).dims[dim]);
  }
  /// No element of this input is read.
  void skip(std::size_t input_port) const {
    if (input_port < input_count()) answer_->inputs[input_port].needed = false;
  }

  /// Declares an axis that runs through these dims of the inputs and through `output_dim`, and narrows the inputs by
  /// its rule. A cut on an input that is left out is ignored.
  template <class Kind>
  void along(std::initializer_list<cut> cuts, std::optional<std::size_t> output_dim,
             const axis_geometry& geometry = {}) const {
    along(axis_kind_of<Kind>, {cuts.begin(), cuts.size()}, output_dim, geometry);
  }

  [[gnu::noinline]] void along(const axis_kind& kind, std::span<const cut> cuts, std::optional<std::size_t> output_dim,
                               const axis_geometry& geometry = {}) const {
    axis_description description{kind, {}, {}, geometry};
    if (output_dim >= wanted().size()) return unsupported({"the output has no dim ", *output_dim});
    if (output_dim) description.outputs.push_back({port_, *output_dim});
    for (const cut at : cuts) {
      if (at.dim >= input(at.port).dims.size()) continue;
      description.inputs.push_back(at);
      const expr extent = input(at.port).dims[at.dim];
      if (!output_dim || (kind.number == axis_kind_of<axis::elementwise>.number && extent == 1)) continue;
      const range part = kind.input_range(wanted()[*output_dim], extent, geometry);
      need(at.port, at.dim, part);
      if (kind.number == axis_kind_of<axis::sliding_window>.number)
        answer_->padding.push_back({at, clamp(-part.begin, 0, part.size()), clamp(part.end - extent, 0, part.size())});
    }
    answer_->axes.push_back(std::move(description));
  }

  /// An elementwise axis through dims that broadcast against `output_dim`. One of extent 1 is needed whole.
  [[gnu::noinline]] void broadcast(std::span<const cut> cuts, std::size_t output_dim) const {
    const expr full = output_dims()[output_dim];
    const range part = wanted()[output_dim];
    std::vector<cut> running;
    for (const cut at : cuts) {
      if (at.dim >= input(at.port).dims.size()) continue;
      const expr extent = input(at.port).dims[at.dim];
      const condition stretched = extent == full ? false : equal(extent, 1);
      if (refuted(stretched))
        running.push_back(at);
      else if (!proved(stretched))
        need(at.port, at.dim, {select(stretched, 0, part.begin), select(stretched, 1, part.end)});
    }
    along(axis_kind_of<axis::elementwise>, running, output_dim);
  }
  void broadcast(std::initializer_list<cut> cuts, std::size_t output_dim) const {
    broadcast(std::span(cuts.begin(), cuts.size()), output_dim);
  }

  /// Dim `dim` of an input is dim `output_dim` of the output.
  void pass(std::size_t input_port, std::size_t dim, std::size_t output_dim) const {
    if (dim == output_dim)
      along<axis::elementwise>({{input_port, dim}}, output_dim);
    else
      along<axis::transpose>({{input_port, dim}}, output_dim);
  }

 private:
  std::size_t port_;
  const region* wanted_;
  slice_answer* answer_;
};

template <operator_type Op> using slice_context = operator_context<Op, region_context>;

/// Specialize with `static void apply(slice_context<Op>)`. An operator without one needs its inputs whole.
template <class Op> struct slice_inferer : unspecialized {};

struct slicing_entry {
  void (*inferer)(region_context) = nullptr;

  template <operator_type Op> [[nodiscard]] static constexpr slicing_entry of() {
    return {detail::erase_trait<slice_inferer<Op>, slice_context<Op>, region_context>()};
  }
};

using slicing_table = table<slicing_entry>;

/// What `wanted`, a part of output `port`, needs of each input. The outputs of `state` hold their facts.
[[nodiscard]] inline slice_answer apply_inferer(const slicing_entry& entry, call& state, std::size_t port,
                                                const region& wanted) {
  const auto everything = [&] {
    slice_answer out;
    for (const fact& input : state.inputs) out.inputs.push_back({input.present(), whole(input.dims)});
    return out;
  };
  slice_answer answer = everything();
  if (entry.inferer == nullptr || !state.outputs[port].ranked) return answer;
  state.state = status::answered;
  entry.inferer(region_context(state, port, wanted, answer));
  if (state.state != status::answered) return everything();
  for (input_need& need : answer.inputs)
    if (std::any_of(need.part.begin(), need.part.end(), [](range part) { return part.proved_empty(); }))
      need.needed = false;
  return answer;
}

namespace detail {
inline result<slice_answer> slice_call(workspace& space, const schema& decl, const inference_entry& rules,
                                       const slicing_entry& entry, const operator_call& given, std::size_t port,
                                       const region& wanted) {
  owned_call one(space, decl, given);
  apply_rules(rules, one.state);
  if (one.state.state != status::answered) return one.fault();
  if (port >= one.outputs.size()) return failure({decl, ": there is no output ", port});
  const std::span<const expr> dims = one.outputs[port].dims;
  const auto inside = [](range part, expr extent) {
    return !refuted(part.begin >= 0 && part.begin <= part.end && part.end <= extent);
  };
  if (!std::equal(wanted.begin(), wanted.end(), dims.begin(), dims.end(), inside))
    return failure({decl, ": ", wanted, " is not a part of ", one.outputs[port]});
  return apply_inferer(entry, one.state, port, wanted);
}
}  // namespace detail

/// Slices one operator that is in no graft graph.
template <operator_type Op>
result<slice_answer> slice_operator(workspace& space, const operator_call& given, const region& wanted,
                                    std::size_t port = 0) {
  return detail::slice_call(space, Op::decl, inference_entry::of<Op>(), slicing_entry::of<Op>(), given, port, wanted);
}

inline result<slice_answer> slice_operator(workspace& space, const inference_table& rules,
                                           const slicing_table& inferers, std::string_view domain,
                                           std::string_view name, const operator_call& given, const region& wanted,
                                           std::size_t port = 0) {
  const inference_table::row rule = rules.find(domain, name, given.opset);
  const slicing_table::row inferer = inferers.find(domain, name, given.opset);
  if (!rule || !inferer) return failure({"unknown operator ", quote(name)});
  return detail::slice_call(space, *rule.decl, *rule.entry, *inferer.entry, given, port, wanted);
}

}  // namespace graft
