// Control flow and sequences. The graph attributes serve the builder; in a file, an operator names its subgraphs.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/containers.hpp>

namespace graft {

namespace ge {
inline constexpr port any_outputs{"output...", dtype::undefined};
inline constexpr port handle{"handle", dtype::undefined}, changed_handle{"handle_y", dtype::undefined};

struct ConcatFromSequence : mirrors<onnx::ConcatFromSequence> {
  static constexpr schema decl = op("ConcatFromSequence", {"handle"}, {typed_by_rule},
                                    {required("axis", attribute_kind::integer), {"new_axis", 0}});
};
struct If {
  static constexpr schema decl = op("If", {"cond", "input..."}, {any_outputs},
                                    {{"then_branch", attribute_kind::graph}, {"else_branch", attribute_kind::graph}});
};
struct PartitionedCall {
  static constexpr schema decl =
      op("PartitionedCall", {"args..."}, {any_outputs}).ignoring("config config_proto executor_type");
};
struct SequenceAt : mirrors<onnx::SequenceAt> {
  static constexpr schema decl = op("SequenceAt", {"handle", "index"}, {typed_by_rule});
};
struct SequenceConstruct : mirrors<onnx::SequenceConstruct> {
  static constexpr schema decl = op("SequenceConstruct", {"inputs..."}, {handle});
};
struct SequenceEmpty {
  static constexpr schema decl = op("SequenceEmpty", {}, {handle}, {{"dtype", attribute_kind::type}});
};
struct SequenceErase : mirrors<onnx::SequenceErase> {
  static constexpr schema decl = op("SequenceErase", {"handle", "index?"}, {changed_handle});
};
struct SequenceInsert : mirrors<onnx::SequenceInsert> {
  static constexpr schema decl = op("SequenceInsert", {"handle", "value", "index?"}, {changed_handle});
};
struct SequenceLength : mirrors<onnx::SequenceLength> {
  static constexpr schema decl = op("SequenceLength", {"handle"}, {{"length", dtype::int64}});
};
struct SplitToSequence {
  static constexpr schema decl = op("SplitToSequence", {"x", "split?"}, {handle}, {{"axis", 0}, {"keepdims", true}});
};
struct While {
  static constexpr schema decl =
      op("While", {"input..."}, {any_outputs}, {{"cond", attribute_kind::graph}, {"body", attribute_kind::graph}})
          .ignoring("parallel_iterations");
};

[[nodiscard]] inline const graph* subgraph(node_context c, std::size_t position) {
  return c.subgraphs() != nullptr ? c.subgraphs()->subgraph(position) : nullptr;
}
/// GE reads the element of a scalar condition only. Any other is true unless it is empty.
[[nodiscard]] inline condition holds(const fact& verdict) {
  if (!verdict.ranked) return {};
  return verdict.dims.empty() ? math::truth(verdict) : product(verdict.dims) > 0;
}
[[nodiscard]] dtype item_type(any_context auto c) {
  return c.given("dtype") ? *c.template find<dtype>("dtype") : dtype::float32;
}
}  // namespace ge

template <> struct shape_rule<ge::If> {
  static void apply(context<ge::If> c) {
    math::branch(c, ge::holds(c.input(0)), ge::subgraph(c, 0), ge::subgraph(c, 1), c.inputs());
  }
};

template <> struct shape_rule<ge::PartitionedCall> {
  static void apply(context<ge::PartitionedCall> c) {
    math::set_all(c, math::run(c, ge::subgraph(c, 0), c.inputs(), true));
  }
};

template <> struct shape_rule<ge::SequenceEmpty> {
  static void apply(context<ge::SequenceEmpty> c) {
    c.set(0, onnx::sequence_like(c, 0, {.kind = value_kind::tensor, .type = ge::item_type(c)}));
  }
};

template <> struct shape_rule<ge::SplitToSequence> {
  static void apply(context<ge::SplitToSequence> c) {
    onnx::split_to_sequence(c, c.integer("axis"), c.attr<bool>("keepdims"));
  }
};

template <> struct shape_rule<ge::While> {
  static void apply(context<ge::While> c) {
    const auto goes_on = [&](std::span<const fact> values, condition when) {
      const std::span<const fact> verdict = math::run(c, ge::subgraph(c, 0), values, when);
      return verdict.empty() ? condition() : ge::holds(verdict[0]);
    };
    const auto step = [&](expr, std::span<const fact> values, condition when) {
      return math::run(c, ge::subgraph(c, 1), values, refuted(when) ? condition() : when);
    };
    const math::loop_analysis loop(c, c.inputs(), goes_on(c.inputs(), true), step);
    c.check(c.output_count() <= c.input_count(),
            {"expected an input for each of ", c.output_count(), " outputs, found ", c.input_count()});
    if (!c.ok()) return;
    std::vector<fact> general;
    for (std::size_t k = 0; k < c.input_count(); ++k) general.push_back(loop.carried(k, loop.index()));
    expr trips = math::first_failure(goes_on(general, condition()), loop.index());
    if (!trips.known()) trips = c.data_size("trips");
    for (std::size_t k = 0; k < c.output_count(); ++k) c.set(k, loop.carried(k, trips));
  }
};

namespace ge {
struct control_family : family<ConcatFromSequence, If, PartitionedCall, SequenceAt, SequenceConstruct, SequenceEmpty,
                               SequenceErase, SequenceInsert, SequenceLength, SplitToSequence, While> {};
}  // namespace ge

}  // namespace graft
