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
  /// False once nested graphs have used up their share of work.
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
};

class node_context {
 public:
  explicit node_context(call& state) : call_(&state) {}

  [[nodiscard]] workspace& space() const { return *call_->space; }
  [[nodiscard]] std::int64_t opset() const { return call_->opset; }
  [[nodiscard]] bool ok() const { return call_->state == status::answered; }
  [[nodiscard]] subgraph_runner* subgraphs() const { return call_->subgraphs; }

  // Outcomes.

  /// The rule cannot answer, though the model may be fine.
  [[gnu::cold]] void unsupported(text_parts why) const { fail(status::unsupported, why); }
  /// The model is wrong. Say what was expected and what was found.
  [[gnu::cold]] void invalid(text_parts why) const { fail(status::invalid, why); }
  void check(bool holds, text_parts otherwise) const {
    if (!holds) invalid(otherwise);
  }
  [[gnu::cold]] void warn(text_parts message) const {
    if (ok()) space().warnings.push_back(concat(message));
  }

  /// The node runs only where `needed` holds. If that is undecided it becomes a guard, and is assumed from here on.
  [[gnu::noinline]] void require(condition needed, text_parts otherwise) const {
    if (!ok() || proved(needed) || !needed.known()) return;
    needed = simplified(needed);
    if (proved(needed) || !needed.known()) return;
    if (!assume(needed)) return invalid(otherwise);
    space().guards.push_back({needed});
  }

  /// Requires two sizes to be equal, and returns that size.
  [[gnu::noinline]] expr same(expr a, expr b, const char* what) const {
    if (a == b || !b.known()) return a;
    if (!a.known()) return b;
    require(equal(a, b), {"expected equal ", what, ", found ", a, " and ", b});
    return simplified(b.is_constant() || origin_of(b) < origin_of(a) ? b : a);
  }

  // Inputs.

  [[nodiscard]] std::size_t input_count() const { return call_->inputs.size(); }
  [[nodiscard]] std::span<const fact> inputs() const { return call_->inputs; }
  [[nodiscard]] const fact& input(std::size_t port) const {
    return port < input_count() ? call_->inputs[port] : nothing;
  }
  [[nodiscard]] bool has(std::size_t port) const { return input(port).present(); }
  [[nodiscard]] dtype type(std::size_t port) const { return input(port).type; }

  [[nodiscard, gnu::noinline]] shape dims(std::size_t port) const {
    if (!has(port))
      invalid({"expected input ", port, ", found none"});
    else if (!input(port).ranked)
      missed(port, "rank");
    return input(port).dims;
  }
  /// The dims of an input whose rank must lie between `least` and `most`.
  [[nodiscard, gnu::noinline]] shape dims(std::size_t port, std::size_t least, std::size_t most = limits::rank) const {
    const shape out = dims(port);
    check(least <= out.size() && out.size() <= most, {"expected input ", port, " to have rank ", least,
                                                      least == most          ? ""
                                                      : most == limits::rank ? " or more"
                                                                             : " or a little more",
                                                      ", found ", out});
    return out;
  }
  [[nodiscard]] std::size_t rank(std::size_t port) const { return dims(port).size(); }

  /// Whether the elements of an input are at hand. A constant is read now.
  [[nodiscard, gnu::noinline]] bool has_value(std::size_t port) const {
    if (!input(port).has_value && input(port).constant != nullptr)
      call_->inputs[port] = space().with_value(input(port));
    return input(port).has_value;
  }
  [[nodiscard]] std::span<const element> value(std::size_t port) const {
    if (!has_value(port)) missed(port, "value");
    return input(port).value;
  }
  /// The elements of a short list, of which some or all may be unknown. Only its length has to be known.
  [[nodiscard, gnu::noinline]] expr_list integers(std::size_t port) const {
    expr_list out;
    if (has_value(port)) {
      for (const element item : input(port).value) out.push_back(item.integer());
    } else {
      if (!input(port).count()) missed(port, "length");
      out = expr_list::filled(to_index(input(port).count().value_or(0)), expr());
    }
    if (out.overflowed()) unsupported({"input ", port, " is a list longer than any shape"});
    if (std::any_of(out.begin(), out.end(), [](expr item) { return !item.known(); })) call_->blamed = port;
    return out;
  }
  /// The elements of a short list that has to be constant.
  [[nodiscard, gnu::noinline]] integer_list constants(std::size_t port) const {
    integer_list out;
    for (const expr item : integers(port)) {
      if (!item.is_constant()) missed(port, "value");
      out.push_back(item.constant().value_or(0));
    }
    return out;
  }
  [[nodiscard]] bool is_constant(std::size_t port) const {
    return has_value(port) &&
           std::all_of(value(port).begin(), value(port).end(), [](element item) { return item.literal().has_value(); });
  }
  /// The one element of an input, or unknown.
  [[nodiscard, gnu::noinline]] element single(std::size_t port) const {
    if (has_value(port) && input(port).value.size() == 1 && input(port).value[0].known()) return input(port).value[0];
    if (has(port)) call_->blamed = port;
    return {};
  }
  [[nodiscard]] expr scalar(std::size_t port) const { return single(port).integer(); }

  /// An axis, which may count from the end, as a position among `rank` dims.
  [[nodiscard, gnu::noinline]] std::size_t axis(std::int64_t given, std::size_t rank) const {
    const std::int64_t count = to_signed(rank);
    check(-count <= given && given < count, {"expected an axis of a tensor of rank ", rank, ", found ", given});
    return ok() ? to_index(given < 0 ? given + count : given) : 0;
  }
  /// Several axes, no two the same.
  [[nodiscard, gnu::noinline]] integer_list axes(const integer_list& given, std::size_t rank) const {
    integer_list out;
    for (const std::int64_t item : given) {
      const std::int64_t position = to_signed(axis(item, rank));
      check(!out.contains(position), {"expected distinct axes, found ", given});
      out.push_back(position);
    }
    return out;
  }

  /// Says that a graph input may be empty along this dim, as a cache is on the first step.
  void allow_empty(std::size_t port, std::size_t dim) const {
    if (input(port).input_dims == nullptr || dim >= input(port).dims.size()) return;
    const expr declared = input(port).input_dims[dim];
    if (!symbol_name(declared).empty() && declared_range(declared).lo > 0) space().may_be_zero.push_back(declared);
  }

  // Outputs. Their element types start as the schema says. A dim that is left unknown becomes a fresh symbol.

  [[nodiscard]] std::size_t output_count() const { return call_->outputs.size(); }
  [[nodiscard]] const fact& output(std::size_t port) const {
    return port < output_count() ? call_->outputs[port] : nothing;
  }

  [[gnu::noinline]] void set(std::size_t port, const fact& known) const {
    if (ok() && output(port).present()) call_->outputs[port] = known;
  }
  [[gnu::noinline]] void set(std::size_t port, const shape& dims) const {
    if (dims.overflowed()) unsupported({"the rank is above ", limits::rank});
    if (output(port).present()) set(port, space().tensor_of(output(port).type, dims));
  }
  void set_type(std::size_t port, dtype type) const {
    if (output(port).present()) call_->outputs[port].type = type;
  }

  /// Gives an output its dims, and returns its elements to be filled in: none if it is too large, or after a fault.
  [[nodiscard, gnu::noinline]] std::span<element> set_value(std::size_t port, const shape& dims) const {
    const std::optional<std::size_t> count = space().small_count(dims);
    if (!count || dims.overflowed()) unsupported({"the result is not a small tensor"});
    if (!ok() || !output(port).present()) return {};
    set(port, dims);
    const std::span<element> elements = space().make<element>(*count);
    call_->outputs[port].value = elements;
    call_->outputs[port].has_value = true;
    return elements;
  }

  /// Records the smallest and the largest element of an output.
  void set_extremes(std::size_t port, expr least, expr most) const {
    const auto wraps = [&](expr end) {
      return output(port).type == dtype::int32 && end.is_constant() && !std::in_range<std::int32_t>(end.offset());
    };
    if (!ok() || !output(port).present() || wraps(least) || wraps(most)) return;
    const std::array ends{least, most};
    call_->outputs[port].extremes = least.known() || most.known() ? space().keep<expr>(ends) : std::span<expr>();
  }

  /// A size that the data decides.
  [[nodiscard, gnu::noinline]] expr data_size(std::string_view hint, expr most = {}, std::int64_t least = 0) const {
    if (most == least) return most;
    const expr size =
        space().fresh(hint, symbol_origin::data, {least, most.known() ? std::max(least, bounds(most).hi) : int64_max});
    if (most.known()) (void)assume(size <= most);
    return size;
  }

 protected:
  [[nodiscard]] const attribute_list& attributes() const { return *call_->attributes; }

 private:
  void fail(status state, text_parts why) const {
    if (!ok()) return;
    call_->state = state;
    call_->reason = concat(why);
  }
  [[gnu::cold]] void missed(std::size_t port, const char* what) const {
    if (ok()) call_->blamed = port;
    unsupported({"the ", what, " of input ", port, " is not known"});
  }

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
