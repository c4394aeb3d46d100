// Raising If, and While as Loop.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
/// The results of the node's subgraph at `position`, expanded in place.
[[nodiscard]] inline terms expanded(builder c, std::size_t position, const terms& inputs) {
  const graph* body = c.sink().subgraph(position);
  if (body == nullptr || body->outputs.empty()) c.unsupported({"it lacks a subgraph"});
  return c.ok() ? c.sink().expand(*body, inputs, {}) : terms{term::none};
}

/// What `ge::holds` says of a condition, as a bool.
[[nodiscard]] inline term verdict_of(builder c, term x) {
  if (!c.about(x).ranked) c.unsupported({"the rank of its condition is not known"});
  if (!c.about(x).dims.empty()) return emit<Greater>(c, {emit<Size>(c, {x}), c.index(0)});
  if (c.about(x).type == dtype::string) c.unsupported({"its condition is a string"});
  return cast(c, x, dtype::boolean);
}
}  // namespace onnx

template <> struct lowering<ge::SequenceEmpty, onnx::target> {
  static void apply(lowering_context<ge::SequenceEmpty> c) {
    c.result(emit<onnx::SequenceEmpty>(c, {}, {{"dtype", static_cast<std::int64_t>(ge::item_type(c))}}));
  }
};

template <> struct lowering<ge::PartitionedCall, onnx::target> {
  static void apply(lowering_context<ge::PartitionedCall> c) { c.results(onnx::expanded(c, 0, c.all_inputs())); }
};

template <> struct lowering<ge::If, onnx::target> {
  static void apply(lowering_context<ge::If> c) {
    const auto runs = [&](std::size_t position) {
      return c.sink().subgraph(position) != nullptr && c.sink().inputs_of(*c.sink().subgraph(position));
    };
    if (!runs(0) || !runs(1)) return c.results(onnx::expanded(c, runs(0) ? 0 : 1, c.all_inputs()));
    const auto branch = [&](std::string_view role, std::size_t position) {
      return c.sink().nest(role, {}, 0, [&](const terms&) { return onnx::expanded(c, position, c.all_inputs()); });
    };
    c.results(emit<onnx::If>(c, {onnx::verdict_of(c, c.in(0))},
                             {{"then_branch", branch("then", 0)}, {"else_branch", branch("else", 1)}}, c.output_count())
                  .all);
  }
};

template <> struct lowering<ge::While, onnx::target> {
  static void apply(lowering_context<ge::While> c) {
    const graph* body = c.sink().subgraph(1);
    std::optional<std::vector<fact>> variables = body != nullptr ? c.sink().inputs_of(*body) : std::nullopt;
    if (!variables || variables->size() != c.input_count())
      return c.unsupported({"its body does not take each of its inputs"});
    variables->insert(variables->begin(),
                      {c.space().tensor_of(dtype::int64, {}), c.space().tensor_of(dtype::boolean, {})});
    const auto goes_on = [&](const terms& values) { return onnx::verdict_of(c, onnx::expanded(c, 0, values)[0]); };
    graph step = c.sink().nest("body", *variables, 0, [&](const terms& given) {
      terms next = onnx::expanded(c, 1, {given.begin() + 2, given.end()});
      const term again = goes_on(next);
      next.insert(next.begin(), again);
      return next;
    });
    terms inputs{term::none, goes_on(c.all_inputs())};
    inputs.insert(inputs.end(), c.all_inputs().begin(), c.all_inputs().end());
    c.results(emit<onnx::Loop>(c, inputs, {{"body", std::move(step)}}, c.input_count()).all);
  }
};

}  // namespace graft
