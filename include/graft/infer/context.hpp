// A context that knows its operator, so that the names of ports and attributes are checked while compiling.
#pragma once

#include <graft/infer/node_context.hpp>
#include <graft/registry/user_attribute.hpp>

namespace graft {

namespace detail {
/// What a rule reads an attribute as, and what it is stored as.
template <class T> struct stored_as {
  using type = T;
};
template <> struct stored_as<std::string_view> {
  using type = std::string;
};
template <> struct stored_as<integer_list> {
  using type = std::vector<std::int64_t>;
};

template <user_serializable T> struct stored_as<T> {
  using type = named_attributes;
};
template <user_serializable T> struct stored_as<std::vector<T>> {
  using type = std::vector<named_attributes>;
};

// These are not constexpr, so reaching one while checking a key is a compile error that shows its name.
template <class Op> void the_schema_has_no_such_input() {}
template <class Op> void the_schema_has_no_such_output() {}
template <class Op> void the_schema_has_no_such_attribute() {}
template <class Op> void the_schema_gives_this_attribute_another_type() {}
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

/// The name of an input of `Op`, and that of an output, checked while compiling.
template <operator_type Op> struct input_key {
  consteval input_key(const char* name) : index(Op::decl.inputs.find(name)) {
    if (index == Op::decl.inputs.size()) detail::the_schema_has_no_such_input<Op>();
  }
  std::size_t index;
};

template <operator_type Op> struct output_key {
  consteval output_key(const char* name) : index(Op::decl.outputs.find(name)) {
    if (index == Op::decl.outputs.size()) detail::the_schema_has_no_such_output<Op>();
  }
  std::size_t index;
};

/// A context with checked access to the ports and the attributes of `Op`.
template <operator_type Op, std::derived_from<node_context> Base> class operator_context : public Base {
 public:
  using op = Op;
  explicit operator_context(Base base) : Base(base) {}

  /// The number of a port, for a function that takes no name.
  [[nodiscard]] static constexpr std::size_t input_port(input_key<Op> key) { return key.index; }
  [[nodiscard]] static constexpr std::size_t output_port(output_key<Op> key) { return key.index; }

  // What `node_context` does by number, by name.
  using Base::allow_empty, Base::constants, Base::dims, Base::has, Base::has_value, Base::input, Base::integers;
  using Base::is_constant, Base::output, Base::rank, Base::scalar, Base::set, Base::set_extremes, Base::set_type;
  using Base::set_value, Base::single, Base::type, Base::value;

  [[nodiscard]] const fact& input(input_key<Op> key) const { return input(key.index); }
  [[nodiscard]] bool has(input_key<Op> key) const { return has(key.index); }
  [[nodiscard]] dtype type(input_key<Op> key) const { return type(key.index); }
  [[nodiscard]] const shape& dims(input_key<Op> key) const { return dims(key.index); }
  [[nodiscard]] const shape& dims(input_key<Op> key, std::size_t least, std::size_t most = limits::rank) const {
    return dims(key.index, least, most);
  }
  [[nodiscard]] std::size_t rank(input_key<Op> key) const { return rank(key.index); }
  [[nodiscard]] bool has_value(input_key<Op> key) const { return has_value(key.index); }
  [[nodiscard]] std::span<const element> value(input_key<Op> key) const { return value(key.index); }
  [[nodiscard]] expr_list integers(input_key<Op> key) const { return integers(key.index); }
  [[nodiscard]] integer_list constants(input_key<Op> key) const { return constants(key.index); }
  [[nodiscard]] bool is_constant(input_key<Op> key) const { return is_constant(key.index); }
  [[nodiscard]] element single(input_key<Op> key) const { return single(key.index); }
  [[nodiscard]] expr scalar(input_key<Op> key) const { return scalar(key.index); }
  void allow_empty(input_key<Op> key, std::size_t dim) const { allow_empty(key.index, dim); }

  [[nodiscard]] const fact& output(output_key<Op> key) const { return output(key.index); }
  void set(output_key<Op> key, const fact& inferred) const { set(key.index, inferred); }
  void set(output_key<Op> key, const shape& sizes) const { set(key.index, sizes); }
  void set_type(output_key<Op> key, dtype to) const { set_type(key.index, to); }
  [[nodiscard]] std::span<element> set_value(output_key<Op> key, const shape& sizes) const {
    return set_value(key.index, sizes);
  }
  void set_extremes(output_key<Op> key, expr least, expr most) const { set_extremes(key.index, least, most); }

  [[nodiscard]] bool given(attribute_key<Op, void> key) const {
    return this->attributes().find(Op::decl.attributes[key.index].name) != nullptr;
  }

  /// The attribute as the node stores it, or null.
  template <attribute_type T> [[nodiscard]] const T* find(std::type_identity_t<attribute_key<Op, T>> key) const {
    return this->attributes().template get<T>(Op::decl.attributes[key.index].name);
  }

  /// A number, a `std::string_view`, an `integer_list`, or a type with a `serializer` of your own or a vector of it.
  /// It is the node's, or else the default, or else `T{}`.
  template <class T> [[nodiscard]] T attr(std::type_identity_t<attribute_key<Op, T>> key) const {
    const attribute_spec& spec = Op::decl.attributes[key.index];
    if (const auto* found = this->attributes().template get<typename detail::stored_as<T>::type>(spec.name))
      return converted<T>(*found, spec);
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

 private:
  template <class T, class Stored> [[nodiscard]] T converted(const Stored& stored, const attribute_spec& spec) const {
    if constexpr (user_serializable<T>)
      return loaded(detail::load_named<T>(stored), spec);
    else if constexpr (detail::is_user_list<T>)
      return loaded(detail::load_named<typename T::value_type>(stored), spec);
    else
      return T(stored);
  }

  template <class T> [[nodiscard]] T loaded(graft::result<T> outcome, const attribute_spec& spec) const {
    if (outcome) return *std::move(outcome);
    this->invalid({"in the attribute ", quote(spec.name), ": ", outcome.error().message});
    return {};
  }
};

template <operator_type Op> using context = operator_context<Op, node_context>;

/// Any of the contexts, for a helper that reads attributes.
template <class C>
concept any_context = std::derived_from<C, node_context> && operator_type<typename C::op>;

}  // namespace graft
