// How a rule sees its node. A rule never checks for failure: the first fault sticks, the calls after it return harmless
// values, and what the rule sets from then on is ignored.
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

  [[nodiscard]] shape dims(std::size_t port) const;
  /// The dims of an input whose rank must lie between `least` and `most`.
  [[nodiscard]] shape dims(std::size_t port, std::size_t least, std::size_t most = limits::rank) const;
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

  void set(std::size_t port, const fact& known) const;
  void set(std::size_t port, const shape& dims) const;
  void set_type(std::size_t port, dtype type) const {
    if (output(port).present()) call_->outputs[port].type = type;
  }

  /// Gives an output its dims, and returns its elements to be filled in: none if it is too large, or after a fault.
  [[nodiscard]] std::span<element> set_value(std::size_t port, const shape& dims) const;

  /// Records the smallest and the largest element of an output.
  void set_extremes(std::size_t port, expr least, expr most) const;

  /// A size that the data decides.
  [[nodiscard]] expr data_size(std::string_view hint, expr most = {}, std::int64_t least = 0) const;

 protected:
  [[nodiscard]] const attribute_list& attributes() const { return *call_->attributes; }

 private:
  void fail(status state, text_parts why) const;
  [[gnu::cold]] void missed(std::size_t port, const char* what) const;

  static constexpr fact nothing{.kind = value_kind::absent};
  call* call_;
};

namespace detail {
/// What a rule reads an attribute as, and what it is stored as.
template <class T> struct stored_as { using type = T; };
template <> struct stored_as<std::string_view> { using type = std::string; };
template <> struct stored_as<integer_list> { using type = std::vector<std::int64_t>; };

// These are not constexpr, so reaching one while checking a key is a compile error that shows its name.
template <class Op> void the_schema_has_no_such_attribute();
template <class Op> void the_schema_gives_this_attribute_another_type();
}  // namespace detail

/// The name of an attribute of `Op`, checked while compiling. `T` is `void` where the type does not matter.
template <operator_type Op, class T> struct attribute_key {
  consteval attribute_key(const char* name) : index(Op::decl.attributes.find(name)) {
    if (index == Op::decl.attributes.size()) detail::the_schema_has_no_such_attribute<Op>();
    if (!std::is_void_v<T> && Op::decl.attributes[index].kind != kind_of<typename detail::stored_as<T>::type>)
      detail::the_schema_gives_this_attribute_another_type<Op>();
  }
  std::size_t index;
};

/// A context with checked access to the attributes of `Op`.
template <operator_type Op, std::derived_from<node_context> Base> class operator_context : public Base {
 public:
  using op = Op;
  explicit operator_context(Base base) : Base(base) {}

  [[nodiscard]] bool given(attribute_key<Op, void> key) const {
    return this->attributes().find(Op::decl.attributes[key.index].name) != nullptr;
  }

  /// The attribute as the node stores it, or null.
  template <attribute_type T> [[nodiscard]] const T* find(std::type_identity_t<attribute_key<Op, T>> key) const {
    return this->attributes().template get<T>(Op::decl.attributes[key.index].name);
  }

  /// A number, a `std::string_view` or an `integer_list`: the node's, or else the default, or else empty.
  template <class T> [[nodiscard]] T attr(std::type_identity_t<attribute_key<Op, T>> key) const {
    const attribute_spec& spec = Op::decl.attributes[key.index];
    if (const auto* found = this->attributes().template get<typename detail::stored_as<T>::type>(spec.name))
      return T(*found);
    if constexpr (std::is_arithmetic_v<T>)
      return static_cast<T>(spec.number);
    else if constexpr (std::same_as<T, std::string_view>)
      return spec.text;
    else
      return {};
  }

  [[nodiscard]] std::int64_t integer(attribute_key<Op, std::int64_t> key) const { return attr<std::int64_t>(key); }
  [[nodiscard]] bool flag(attribute_key<Op, std::int64_t> key) const { return attr<std::int64_t>(key) != 0; }
  [[nodiscard]] std::string_view text(attribute_key<Op, std::string_view> key) const {
    return attr<std::string_view>(key);
  }
  [[nodiscard]] integer_list list(attribute_key<Op, integer_list> key) const { return attr<integer_list>(key); }
};

template <operator_type Op> using context = operator_context<Op, node_context>;

/// Any of the contexts, for a helper that reads attributes.
template <class C>
concept any_context = std::derived_from<C, node_context> && operator_type<typename C::op>;

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/context.ipp>
#endif
