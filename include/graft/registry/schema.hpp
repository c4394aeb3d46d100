// The one declaration of an operator: its name, opsets, ports and attributes.
#pragma once

#include <algorithm>
#include <graft/ir/attribute.hpp>

namespace graft {

/// Both ends included.
struct opset_range {
  static constexpr int open = 1 << 30;
  int first = 1;
  int last = open;

  [[nodiscard]] constexpr bool contains(std::int64_t opset) const {
    return first <= opset && (opset <= last || last == open);
  }
  [[nodiscard]] constexpr bool overlaps(opset_range other) const { return first <= other.last && other.first <= last; }
};

/// Says that an output has the element type of this input.
struct like {
  std::size_t input;
};

/// A name ending in `?` is optional, and one ending in `...` takes all remaining values, if any.
/// An output has the element type of input 0 unless it says otherwise; `dtype::undefined` leaves it to the rule.
struct port {
  constexpr port() = default;
  constexpr port(const char* spelling, like source = {0})
      : name(spelling), type_source(static_cast<std::int8_t>(source.input < 127 ? source.input : 127)) {
    variadic = name.ends_with("...");
    optional = variadic || name.ends_with('?');
    name.remove_suffix(variadic ? 3 : optional ? 1 : 0);
  }
  constexpr port(const char* spelling, dtype fixed) : port(spelling) {
    type = fixed;
    type_source = -1;
  }

  std::string_view name;
  dtype type = dtype::undefined;
  std::int8_t type_source = 0;
  bool optional = false, variadic = false;
};

/// `{"axis", 1}` has a default, `{"axes", attribute_kind::integers}` has none, and `required(...)` must be given.
struct attribute_spec {
  constexpr attribute_spec() = default;
  constexpr attribute_spec(const char* key, attribute_kind type) : name(key), kind(type) {}
  constexpr attribute_spec(const char* key, int value)
      : name(key), number(value), kind(attribute_kind::integer), has_default(true) {}
  constexpr attribute_spec(const char* key, bool value)
      : name(key), number(value ? 1 : 0), kind(attribute_kind::boolean), has_default(true) {}
  constexpr attribute_spec(const char* key, double value)
      : name(key), number(value), kind(attribute_kind::real), has_default(true) {}
  constexpr attribute_spec(const char* key, const char* value)
      : name(key), text(value), kind(attribute_kind::string), has_default(true) {}

  std::string_view name;
  const char* text = "";
  double number = 0;
  attribute_kind kind = attribute_kind::none;
  bool has_default = false, required = false;
};

[[nodiscard]] constexpr attribute_spec required(const char* name, attribute_kind kind) {
  attribute_spec out(name, kind);
  out.required = true;
  return out;
}

/// A list that a constexpr function can return by value.
template <class T, std::size_t Capacity> class constant_list {
 public:
  constexpr constant_list() = default;
  constexpr constant_list(std::initializer_list<T> items) {
    for (const T& item : items) add(item);
  }
  [[nodiscard]] constexpr constant_list with(std::initializer_list<T> more) const {
    constant_list out = *this;
    for (const T& item : more) out.add(item);
    return out;
  }
  [[nodiscard]] constexpr const T* begin() const { return items_; }
  [[nodiscard]] constexpr const T* end() const { return items_ + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr const T& operator[](std::size_t index) const { return items_[index]; }
  /// The position of the item of this name, or `size()`.
  [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
    std::size_t at = 0;
    while (at < size_ && items_[at].name != name) ++at;
    return at;
  }

  [[nodiscard]] constexpr bool overflowed() const { return overflowed_; }
  [[nodiscard]] constexpr bool repeats_name() const {
    for (std::size_t at = 0; at < size_; ++at)
      if (find(items_[at].name) != at) return true;
    return false;
  }

 private:
  constexpr void add(const T& item) {
    overflowed_ = size_ == Capacity;
    if (!overflowed_) items_[size_++] = item;
  }

  bool overflowed_ = false;
  std::size_t size_ = 0;
  T items_[Capacity]{};
};

using input_ports = constant_list<port, 24>;
using output_ports = constant_list<port, 8>;
using attribute_specs = constant_list<attribute_spec, 24>;

/// Some of ONNX's element types.
class type_set {
 public:
  constexpr type_set() = default;
  constexpr type_set(std::initializer_list<dtype> types) {
    for (const dtype type : types) bits_ |= bit(type);
  }
  [[nodiscard]] friend constexpr type_set operator|(type_set a, type_set b) {
    a.bits_ |= b.bits_;
    return a;
  }
  [[nodiscard]] constexpr bool contains(dtype type) const { return (bits_ & bit(type)) != 0; }

 private:
  [[nodiscard]] static constexpr std::uint32_t bit(dtype type) {
    return type <= last_onnx_type ? 1U << static_cast<unsigned>(type) : 0;
  }

  std::uint32_t bits_ = 0;
};

/// How the dims of an operator's inputs have to agree.
enum class operand_fit : std::uint8_t {
  unstated,
  broadcast,
  joined,     // they are equal, but for the dim that the first attribute names
  multiplied  // as stacks of matrices, which the first two attributes may transpose
};

struct schema {
  std::string_view domain;  // empty for ai.onnx
  std::string_view name;
  opset_range opsets{};
  input_ports inputs{};
  output_ports outputs{};
  attribute_specs attributes{};
  bool random = false;  // its result may differ from run to run, so no rewrite merges, folds or drops it
  /// The types that the operator's makers do not offer, for input 0 and output 0. Lowering converts or refuses them.
  type_set lacking_inputs{}, lacking_outputs{};
  /// For a target that wants the bounds of those dims to agree too.
  operand_fit operands = operand_fit::unstated;
  /// A node with an attribute that the schema does not account for counts as one of an unknown operator. These are the
  /// names, with spaces between, of attributes on which no rule of the operator depends. `name=0` holds only for
  /// that integer, and `*` stands for all names.
  std::string_view ignored{};

  [[nodiscard]] constexpr schema ignoring(std::string_view names) const {
    schema out = *this;
    out.ignored = names;
    return out;
  }

  [[nodiscard]] constexpr schema with_operands(operand_fit fit) const {
    schema out = *this;
    out.operands = fit;
    return out;
  }

  [[nodiscard]] constexpr schema lacking(type_set input_types, type_set output_types = {}) const {
    schema out = *this;
    out.lacking_inputs = input_types;
    out.lacking_outputs = output_types;
    return out;
  }
};

/// An operator is a type with `static constexpr schema decl`.
template <class Op>
concept operator_type = std::same_as<decltype(Op::decl), const schema>;

namespace detail {
/// Whether a node may have a port at this position.
template <std::size_t Capacity>
[[nodiscard]] constexpr bool has_port(const constant_list<port, Capacity>& ports, std::size_t position) {
  return position < ports.size() || (ports.size() > 0 && ports[ports.size() - 1].variadic);
}

/// Whether an input of one of ONNX's own operators belongs to a variadic port, and so cannot be left out.
[[nodiscard]] constexpr bool is_in_list(const schema& decl, std::size_t position) {
  return decl.domain.empty() && position + 1 >= decl.inputs.size() && has_port(decl.inputs, decl.inputs.size());
}

/// Input 0 is the default, so it does not count: an operator without inputs leaves the type to its rule.
[[nodiscard]] constexpr bool types_come_from_inputs(const schema& decl) {
  for (const port& output : decl.outputs)
    if (output.type_source > 0 && !has_port(decl.inputs, to_index(output.type_source))) return false;
  return true;
}

template <class Op> struct check_schema {
  static_assert(operator_type<Op>, "graft: an operator needs `static constexpr graft::schema decl`");
};
template <operator_type Op> struct check_schema<Op> {
  static_assert(
      !Op::decl.inputs.overflowed() && !Op::decl.outputs.overflowed() && !Op::decl.attributes.overflowed(),
      "graft: a schema has room for 24 inputs, 8 outputs and 24 attributes; end a longer list of ports in `rest...`");
  static_assert(!Op::decl.inputs.repeats_name() && !Op::decl.outputs.repeats_name(),
                "graft: the schema names a port twice");
  static_assert(!Op::decl.attributes.repeats_name(), "graft: the schema names an attribute twice");
  static_assert(types_come_from_inputs(Op::decl), "graft: an output is `like` an input that the schema lacks");
  static_assert(Op::decl.opsets.first <= Op::decl.opsets.last, "graft: the schema's last opset is before its first");
};
}  // namespace detail

template <operator_type Op> [[nodiscard]] constexpr bool declares(std::string_view attribute) {
  return Op::decl.attributes.find(attribute) < Op::decl.attributes.size();
}

namespace detail {
/// A list counts as 0 if it holds nothing else.
[[nodiscard]] inline std::optional<std::int64_t> number_in(const attribute_value& value) {
  if (const auto* reals = value.get<std::vector<float>>())
    return std::ranges::all_of(*reals, [](float x) { return x == 0; }) ? std::optional(0) : std::nullopt;
  if (const auto* flag = value.get<bool>()) return *flag ? 1 : 0;
  return value.get<std::int64_t>() != nullptr ? std::optional(*value.get<std::int64_t>()) : std::nullopt;
}
}  // namespace detail

[[nodiscard]] inline std::string to_string(const schema& decl) {
  return concat({decl.domain, decl.domain.empty() ? "" : "::", decl.name});
}
[[nodiscard]] inline std::string to_string(opset_range range) {
  if (range.last == opset_range::open) return concat({range.first, "+"});
  return range.first == range.last ? concat({range.first}) : concat({range.first, "-", range.last});
}

/// Whether the rules of an operator are right for a node with this attribute. Tools keep notes under names that start
/// with `_`.
[[nodiscard]] inline bool accounts_for(const schema& decl, const attribute& given) {
  if (decl.attributes.find(given.name) < decl.attributes.size() || given.name.starts_with('_') || decl.ignored == "*")
    return true;
  const std::string words = concat({" ", decl.ignored, " "});
  const auto lists = [&](std::string_view ending) {
    return words.find(concat({" ", given.name, ending})) != std::string::npos;
  };
  const std::optional<std::int64_t> number = detail::number_in(given.value);
  return lists(" ") || (number && lists(concat({"=", *number, " "})));
}

/// Checks the kinds of the attributes that `decl` lists, and that the required ones are there.
inline result<> verify(const schema& decl, const attribute_list& given) {
  for (const attribute& entry : given)
    if (const std::size_t at = decl.attributes.find(entry.name);
        at < decl.attributes.size() && entry.value.kind() != decl.attributes[at].kind)
      return failure({"expected attribute ", quote(entry.name), " to be ", decl.attributes[at].kind, ", found ",
                      entry.value.kind()});
  for (const attribute_spec& spec : decl.attributes)
    if (spec.required && given.find(spec.name) == nullptr)
      return failure({"expected the attribute ", quote(spec.name), ", found none"});
  return {};
}

}  // namespace graft
