// How a lowering builds its small graph. Ports and attributes are checked against the target's schemas while compiling.
#pragma once

#include <graft/ir/graph.hpp>
#include <graft/rewrite/emit.hpp>

namespace graft {

/// A value of the graph that is being built. `none` leaves an optional port out.
enum class term : std::uint32_t { none = ~0U };
using terms = std::vector<term>;

/// The `role` of a subgraph that decides whether a loop goes on. Any other role only goes into the name of the
/// subgraph.
inline constexpr std::string_view loop_test_role = "cond";

/// The pass behind a builder.
class graph_sink {
 public:
  /// Builds the contents of a subgraph from its parameters, and returns its results.
  using contents = function_ref<terms(const terms& parameters)>;

  [[nodiscard]] virtual const fact& about(term value) const = 0;
  virtual term constant(tensor data) = 0;
  virtual result<terms> add(const schema& decl, const terms& inputs, attribute_list attributes,
                            std::size_t outputs) = 0;
  /// The outer values that the subgraphs of the current node read.
  [[nodiscard]] virtual terms captured() const = 0;
  /// Whether the analysis found that a graph of the source can run, and what it found about the graph's inputs.
  [[nodiscard]] virtual std::optional<std::vector<fact>> inputs_of(const graph& body) const = 0;
  [[nodiscard]] virtual const graph* subgraph(std::size_t position) const = 0;
  /// Lowers a graph of the source in place. `outer` stands for `captured()`. For a GE graph, `inputs` are the caller's.
  virtual terms expand(const graph& body, const terms& inputs, const terms& outer) = 0;
  /// What stands for a new subgraph in an attribute. Its parameters are its caller's inputs from `first_port` on.
  virtual graph nest(std::string_view role, std::span<const fact> parameters, std::int64_t first_port,
                     contents build) = 0;

  /// See `builder::needs_positive`.
  virtual void note_failure_at_zero(expr /*size*/) {}

 protected:
  ~graph_sink() = default;
};

/// The facts of the node's inputs and outputs are at hand as in a rule. `unsupported` says why it cannot be lowered.
class builder : public node_context {
 public:
  builder(call& state, graph_sink& sink, const terms& inputs, terms& results)
      : node_context(state), decl_(state.decl), sink_(&sink), inputs_(&inputs), results_(&results) {}

  [[nodiscard]] term in(std::size_t port) const { return port < inputs_->size() ? (*inputs_)[port] : term::none; }
  [[nodiscard]] const terms& all_inputs() const { return *inputs_; }
  /// For the rare operator whose attribute names no schema can list.
  [[nodiscard]] const attribute_list& all_attributes() const { return attributes(); }
  [[nodiscard]] const fact& about(term value) const { return sink_->about(value); }
  [[nodiscard]] graph_sink& sink() const { return *sink_; }

  [[nodiscard]] term constant(tensor data) const { return sink_->constant(std::move(data)); }
  /// An int64 list, and an int64 scalar.
  [[nodiscard]] term constant(std::initializer_list<std::int64_t> numbers) const;
  [[nodiscard]] term constant(const integer_list& numbers) const;
  [[nodiscard]] term index(std::int64_t number) const;

  /// Says that what is being built may fail where `size` is 0 and the node would run. The model's assumptions record
  /// it.
  void needs_positive(expr size) const { sink_->note_failure_at_zero(size); }

  /// Says which term is output `port` of the node.
  void result(std::size_t port, term value) const {
    if (port < results_->size()) (*results_)[port] = value;
  }
  void result(term value) const { result(0, value); }
  void results(const terms& values) const;

  /// Unchecked while compiling; `emit` is the checked form. With no count, the outputs are those that are not optional.
  terms add(const schema& decl, const terms& inputs, attribute_list attributes, std::size_t outputs = 0) const;

  /// The node's attributes, defaults included, that `target` has under the same name.
  [[nodiscard]] attribute_list shared_attributes(const schema& target) const;

  /// The node as one node of `target`, with the same ports. An attribute that the target lacks must be at its default.
  void become(const schema& target) const;

  /// The same, with other inputs.
  void become(const schema& target, const terms& inputs) const;

 private:
  [[nodiscard]] static attribute_value default_of(const attribute_spec& spec);

  [[nodiscard]] static bool is_default(const attribute_value& value, const attribute_spec& spec);

  /// GE has bools where ONNX has integers.
  [[nodiscard]] static attribute_value converted(const attribute_value& value, attribute_kind kind);

  const schema* decl_;
  graph_sink* sink_;
  const terms* inputs_;
  terms* results_;
};

template <operator_type Op> using inputs_for = port_values<Op, terms>;

/// The outputs of an `Op`. As a term it is the first.
template <operator_type Op> struct emitted {
  using output_name = output_key<Op>;

  operator term() const { return all[0]; }
  [[nodiscard]] term operator[](output_name name) const {
    return name.index < all.size() ? all[name.index] : term::none;
  }
  terms all;
};

/// Adds an `Op`. `outputs` counts those of an operator with optional or variadic ones.
template <operator_type Op>
emitted<Op> emit(builder c, const std::type_identity_t<inputs_for<Op>>& inputs, settings<Op> given = {},
                 std::size_t outputs = 0) {
  return {c.add(Op::decl, inputs.values, attributes_of<Op>(given), outputs)};
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/lower/builder.ipp>
#endif
