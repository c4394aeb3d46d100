// How a rule sees its node. A rule never checks for failure: the first fault sticks, the calls after it return harmless
// values, and what the rule sets from then on is ignored.
//
// A port is given by its number, or by its name in the schema, without `?` or `...`. The name of a variadic port means
// its first value. A message is a list of strings, numbers, formulas and shapes, which are joined only if it is needed.
// context.hpp adds the attributes.
#pragma once

#include <graft/infer/workspace.hpp>
#include <graft/registry/schema.hpp>

namespace graft {

enum class status : std::uint8_t { answered, unsupported, invalid };

/// Infers the graphs of control-flow operators.
class subgraph_runner {
 public:
  /// The outputs of `body` on these inputs, supposing that it runs exactly where `when` holds.
  [[nodiscard]] virtual result<std::span<const fact>> run(const graph& body, std::span<const fact> inputs,
                                                          condition when) = 0;
  /// The fault that the current node, or one soon after it, has wherever `when` holds.
  [[nodiscard]] virtual result<> look_ahead(condition when) = 0;
  /// The GE subgraph that the current node names at this position, or null.
  [[nodiscard]] virtual const graph* subgraph(std::size_t position) const = 0;
  /// False once nested graphs have taken so much work that a loop should no longer be followed iteration by iteration.
  [[nodiscard]] virtual bool has_budget() const = 0;

 protected:
  ~subgraph_runner() = default;
};

namespace detail {
/// The shapes that `dims` has handed out. They last as long as the call, so that a span of one does too.
class input_shapes {
 public:
  input_shapes() {}  // NOLINT(modernize-use-equals-default): the shapes need not be zeroed
  [[nodiscard]] const shape& of(std::span<const fact> inputs, std::size_t port);

 private:
  std::array<shape, 4> first_;
  std::vector<shape> others_;
};
}  // namespace detail

/// One application of an operator.
struct call {
  workspace* space;
  const schema* decl;
  std::int64_t opset;
  const attribute_list* attributes;
  std::span<fact> inputs, outputs;  // an output that the node leaves out is `absent`
  subgraph_runner* subgraphs = nullptr;
  status state = status::answered;
  std::string reason{};
  std::optional<std::size_t> blamed{};  // the input whose rank or value was missed
  bool disputed = false;
  bool rule_at_fault = false;  // with `status::invalid`: the model may be fine
  bool set_stray_port = false;
  std::span<const shared_descriptor> input_descriptors{}, output_descriptors{};  // of a node of a GE graph
  detail::input_shapes shapes{};
};

class node_context {
 public:
  explicit node_context(call& state) : call_(&state) {}

  [[nodiscard]] workspace& space() const { return *call_->space; }
  [[nodiscard]] const schema& declaration() const { return *call_->decl; }
  [[nodiscard]] std::int64_t opset() const { return call_->opset; }
  [[nodiscard]] bool ok() const { return call_->state == status::answered; }
  [[nodiscard]] subgraph_runner* subgraphs() const { return call_->subgraphs; }

  // Outcomes.

  /// The rule cannot answer, though the model may be fine.
  [[gnu::cold]] void unsupported(text_parts why) const;
  /// The model is wrong. Say what was expected and what was found.
  [[gnu::cold]] void invalid(text_parts why) const;
  void check(bool holds, text_parts otherwise) const {
    if (!holds) invalid(otherwise);
  }
  void check(condition holds, text_parts otherwise) const { require(holds, otherwise); }
  [[gnu::cold]] void warn(text_parts message) const;
  /// Warns that runtimes give other dims than the specification. No rewrite will rely on those that the rule sets.
  [[gnu::cold]] void dispute(text_parts message) const;

  /// The node runs only where `needed` holds. If that is undecided it becomes a guard, and is assumed from here on.
  void require(condition needed, text_parts otherwise) const;

  /// Requires two sizes to be equal, and returns that size.
  expr same(expr a, expr b, const char* what) const;

  // Inputs.

  [[nodiscard]] std::size_t input_count() const { return call_->inputs.size(); }
  [[nodiscard]] std::span<const fact> inputs() const { return call_->inputs; }
  [[nodiscard]] const fact& input(std::size_t port) const {
    return port < input_count() ? call_->inputs[port] : nothing;
  }
  [[nodiscard]] bool has(std::size_t port) const { return input(port).present(); }
  [[nodiscard]] dtype type(std::size_t port) const { return input(port).type; }

  /// What a GE graph stores about a port, such as its format; otherwise null.
  [[nodiscard]] const descriptor* input_descriptor(std::size_t port) const {
    return port < call_->input_descriptors.size() ? call_->input_descriptors[port].get() : nullptr;
  }
  [[nodiscard]] const descriptor* output_descriptor(std::size_t port) const {
    return port < call_->output_descriptors.size() ? call_->output_descriptors[port].get() : nullptr;
  }

  /// The rule is unsupported if the rank is not known. The reference lasts until the rule returns.
  [[nodiscard]] const shape& dims(std::size_t port) const;
  /// The dims of an input whose rank must lie between `least` and `most`.
  [[nodiscard]] const shape& dims(std::size_t port, std::size_t least, std::size_t most = limits::rank) const;
  [[nodiscard]] std::size_t rank(std::size_t port) const { return dims(port).size(); }

  /// Whether the elements of an input are at hand. A constant is read now.
  [[nodiscard]] bool has_value(std::size_t port) const;
  [[nodiscard]] std::span<const element> value(std::size_t port) const {
    if (!has_value(port)) missed(port, "value");
    return input(port).value;
  }
  /// The elements of a short list, of which some or all may be unknown. Only its length has to be known.
  [[nodiscard]] expr_list integers(std::size_t port) const;
  /// The elements of a short list that has to be constant.
  [[nodiscard]] integer_list constants(std::size_t port) const;
  [[nodiscard]] bool is_constant(std::size_t port) const;
  /// The one element of an input, or unknown.
  [[nodiscard]] element single(std::size_t port) const;
  [[nodiscard]] expr scalar(std::size_t port) const { return single(port).integer(); }

  /// An axis, which may count from the end, as a position among `rank` dims.
  [[nodiscard]] std::size_t axis(std::int64_t given, std::size_t rank) const;
  /// Several axes, no two the same.
  [[nodiscard]] integer_list axes(const integer_list& given, std::size_t rank) const;

  /// Says that a graph input may be empty along this dim, as a cache is on the first step.
  void allow_empty(std::size_t port, std::size_t dim) const;

  // Outputs. Their element types start as the schema says. A dim that is left unknown becomes a fresh symbol.

  [[nodiscard]] std::size_t output_count() const { return call_->outputs.size(); }
  [[nodiscard]] const fact& output(std::size_t port) const {
    return port < output_count() ? call_->outputs[port] : nothing;
  }

  /// It copies the dims and elements, if they are not the workspace's already, but not the tensor that `fact::constant`
  /// points to.
  void set(std::size_t port, const fact& inferred) const;
  void set(std::size_t port, const shape& dims) const;
  void set_type(std::size_t port, dtype type) const {
    if (output(port).present()) call_->outputs[port].type = type;
  }

  /// Gives an output its dims, and returns its elements to be filled in: none if it is too large, or after a fault.
  [[nodiscard]] std::span<element> set_value(std::size_t port, const shape& dims) const;

  /// Records the smallest and the largest element of an output, from which a later Gather makes a guard.
  void set_extremes(std::size_t port, expr least, expr most) const;
  /// Records that no unknown element of an output is above `most`.
  void set_ceiling(std::size_t port, expr most) const;

  /// A new symbol for a size that the data decides, named `hint` and a number. Call it once for each such size, and use
  /// the symbol wherever that size occurs. It counts as known exactly, unlike a dim that is left as `expr()`.
  [[nodiscard]] expr data_size(std::string_view hint, expr most = {}, std::int64_t least = 0) const;

 protected:
  [[nodiscard]] const attribute_list& attributes() const { return *call_->attributes; }

  /// For an input that is not there. It blames the rule if no node could have it.
  [[gnu::cold]] void check_port(std::size_t port) const;
  [[gnu::cold]] void blame_rule(text_parts what) const;
  /// For a formula that the rule hands in.
  void check_formula(expr given) const;

 private:
  /// For what is derived from a definition, which runs on a copy of the call.
  friend const call& call_of(node_context c) { return *c.call_; }
  void fail(status state, text_parts why) const;
  [[gnu::cold]] void missed(std::size_t port, const char* what) const;

  static constexpr fact nothing{.kind = value_kind::absent};
  call* call_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/node_context.ipp>
#endif
