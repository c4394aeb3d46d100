// Typed attributes: GE's 22 kinds, and the five that ONNX adds.
#pragma once

#include <algorithm>
#include <graft/ir/value_type.hpp>

namespace graft {

struct graph;
struct named_attributes;

/// Inside an ONNX function: stands for the calling node's attribute of this name.
struct attribute_reference {
  std::string name;
  std::int32_t onnx_type = 0;
};

enum class attribute_kind : std::uint8_t {
  none,
  boolean,
  integer,
  real,
  string,
  bytes,
  type,
  descriptor,
  tensor,
  graph,
  named,
  booleans,
  integers,
  reals,
  strings,
  bytes_list,
  types,
  descriptors,
  tensors,
  graphs,
  named_list,
  integer_rows,
  real_rows,
  sparse_tensor,
  sparse_tensors,
  value_type,
  value_types,
  reference
};

[[nodiscard]] constexpr std::string_view to_string(attribute_kind kind) {
  constexpr std::array names{"none",           "bool",       "int",         "float",      "string",     "bytes",
                             "dtype",          "descriptor", "tensor",      "graph",      "named",      "bools",
                             "ints",           "floats",     "strings",     "bytes_list", "dtypes",     "descriptors",
                             "tensors",        "graphs",     "named_list",  "int_rows",   "float_rows", "sparse_tensor",
                             "sparse_tensors", "value_type", "value_types", "reference"};
  return names[static_cast<std::size_t>(kind)];
}

namespace detail {
template <class T, class... Listed> [[nodiscard]] constexpr attribute_kind position_among() {
  constexpr std::array matches{std::same_as<T, Listed>...};
  for (std::size_t k = 0; k < matches.size(); ++k)
    if (matches[k]) return static_cast<attribute_kind>(k + 1);
  return attribute_kind::none;
}
}  // namespace detail

/// The types stand in the order of `attribute_kind`.
template <class T>
inline constexpr attribute_kind kind_of =
    detail::position_among<T, bool, std::int64_t, float, std::string, blob, dtype, descriptor, tensor, graph,
                           named_attributes, std::vector<bool>, std::vector<std::int64_t>, std::vector<float>,
                           std::vector<std::string>, std::vector<blob>, std::vector<dtype>, std::vector<descriptor>,
                           std::vector<tensor>, std::vector<graph>, std::vector<named_attributes>,
                           std::vector<std::vector<std::int64_t>>, std::vector<std::vector<float>>, sparse_tensor,
                           std::vector<sparse_tensor>, value_type, std::vector<value_type>, attribute_reference>();

template <class T>
concept attribute_type = (kind_of<T> != attribute_kind::none);

/// An immutable value of one of the kinds. Copies share it.
class attribute_value {
 public:
  attribute_value() = default;
  attribute_value(const attribute_value&) = default;
  attribute_value(attribute_value&&) noexcept = default;
  attribute_value& operator=(const attribute_value&) = default;
  attribute_value& operator=(attribute_value&&) noexcept = default;
  ~attribute_value();  // defined apart, for the reason that `attribute_list` gives

  attribute_value(int value) : attribute_value(std::int64_t{value}) {}
  attribute_value(const char* value);
  template <attribute_type T> attribute_value(T value) : kind_(kind_of<T>) {
    if constexpr (std::same_as<T, std::int64_t>)
      integer_ = value;
    else
      shared_ = std::make_shared<const T>(std::move(value));
  }

  [[nodiscard]] attribute_kind kind() const { return kind_; }

  /// Null if the value is of another kind.
  template <attribute_type T> [[nodiscard]] const T* get() const {
    if (kind_ != kind_of<T>) return nullptr;
    if constexpr (std::same_as<T, std::int64_t>)
      return &integer_;
    else
      return static_cast<const T*>(shared_.get());
  }

 private:
  attribute_kind kind_ = attribute_kind::none;
  std::int64_t integer_ = 0;  // by far the commonest kind needs no allocation
  std::shared_ptr<const void> shared_;
};

/// Files have more than one way to spell the same attribute.
enum class attribute_spelling : std::uint8_t { plain, untyped, value_omitted, several_values };

struct attribute {
  std::string name;
  attribute_value value;
  attribute_spelling spelling = attribute_spelling::plain;
  residue rest{};
};

/// Attributes in the order in which they were set.
class attribute_list : public std::vector<attribute> {
 public:
  using vector::vector;
  // Defined apart, because every rule and lowering that makes a list would otherwise compile them again.
  attribute_list(std::initializer_list<attribute> entries);
  attribute_list(const attribute_list& other);
  attribute_list& operator=(const attribute_list& other);
  ~attribute_list();
  attribute_list() = default;
  attribute_list(attribute_list&&) noexcept = default;
  attribute_list& operator=(attribute_list&&) noexcept = default;

  [[nodiscard]] const attribute* find(std::string_view name) const {
    for (const attribute& entry : *this)
      if (entry.name == name) return &entry;
    return nullptr;
  }

  /// Null if there is no such attribute, or it is of another kind.
  template <attribute_type T> [[nodiscard]] const T* get(std::string_view name) const {
    const attribute* found = find(name);
    return found != nullptr ? found->value.get<T>() : nullptr;
  }

  void set(std::string_view name, attribute_value value);

  void remove(std::string_view name);
};

struct named_attributes {
  std::string name;
  attribute_list attributes{};
  residue rest{};
};

/// GE's description of a tensor at a port. Origin shapes and formats are among its attributes.
struct descriptor {
  dtype type = dtype::undefined;
  std::optional<std::vector<std::int64_t>> dims{};  // -1 is an unknown extent, and {-2} an unknown rank
  std::string layout{};
  attribute_list attributes{};
  std::vector<std::string> symbolic_shape{}, symbolic_value{};  // in GE's spelling
  std::string name{};
  residue rest{};
};

/// Most ports of a model are like some other, so they share one descriptor. It is never null.
using shared_descriptor = std::shared_ptr<const descriptor>;

/// Gives a port a copy of its descriptor, to be changed before the port is copied.
[[nodiscard]] inline descriptor& edit(shared_descriptor& port) {
  const auto own = port != nullptr ? std::make_shared<descriptor>(*port) : std::make_shared<descriptor>();
  port = own;
  return *own;
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/attribute.ipp>
#endif
