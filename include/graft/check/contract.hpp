// What makes a node valid, beyond its schema and its shape rule. Only `check` reads this trait.
#pragma once

#include <array>
#include <graft/check/context.hpp>
#include <graft/registry/schema.hpp>
#include <graft/registry/table.hpp>
#include <graft/registry/trait.hpp>
#include <span>

namespace graft {

namespace detail {
/// Whether `test` accepts one of the words.
template <std::predicate<std::string_view> Test>
[[nodiscard]] constexpr bool any_word(std::string_view words, Test test) {
  for (std::size_t end = 0; !words.empty(); words.remove_prefix(std::min(end + 1, words.size())))
    if (end = std::min(words.find(' '), words.size()); test(words.substr(0, end))) return true;
  return false;
}
}  // namespace detail

/// One statement about an operator. `clauses` has the functions that make them.
struct clause {
  enum class subject : std::uint8_t { types, input, output, attribute, words };

  static constexpr std::string_view any_name = "*";

  subject about;
  std::string_view names;  // with spaces between
  type_set types{};
  std::string_view words{};
  attribute_kind kind = attribute_kind::none;
  opset_range opsets{};
  bool is_needed = false, is_shared = true, admits_containers = false, admits_empty = false, is_advice = false;
  bool waits_for_types = false;

  [[nodiscard]] constexpr bool speaks_of(std::string_view name) const {
    return detail::any_word(names, [&](std::string_view own) { return own == name; });
  }

  /// What a clause about types allows at an opset.
  [[nodiscard]] constexpr type_set types_at(std::int64_t opset) const {
    type_set out;
    for (const dtype_info& row : dtypes)
      if (opsets.contains(opset) && types.contains(row.type) &&
          (!waits_for_types || arrival_of(row.type).opset <= opset))
        out = out | type_set{row.type};
    return out;
  }

  /// The opsets in which the clause holds, the given one included.
  [[nodiscard]] constexpr clause since(int opset) const {
    clause out = *this;
    out.opsets.first = opset;
    return out;
  }
  [[nodiscard]] constexpr clause until(int opset) const {
    clause out = *this;
    out.opsets.last = opset;
    return out;
  }
  /// A node must have the port or the attribute.
  [[nodiscard]] constexpr clause needed() const {
    clause out = *this;
    out.is_needed = true;
    return out;
  }
  /// Each tensor may have a type of its own.
  [[nodiscard]] constexpr clause apart() const {
    clause out = *this;
    out.is_shared = false;
    return out;
  }
  /// An attribute may also hold no word.
  [[nodiscard]] constexpr clause or_empty() const {
    clause out = *this;
    out.admits_empty = true;
    return out;
  }
  /// Runtimes let another word pass, so it gives only a warning.
  [[nodiscard]] constexpr clause advised() const {
    clause out = *this;
    out.is_advice = true;
    return out;
  }
  /// The ports also take sequences, optionals and maps.
  [[nodiscard]] constexpr clause or_containers() const {
    clause out = *this;
    out.admits_containers = true;
    return out;
  }
};

/// The base of a contract. Clauses about the same names add up.
struct clauses {
  /// These ports share one type out of `types`.
  [[nodiscard]] static constexpr clause takes(std::string_view ports, type_set types) {
    return {clause::subject::types, ports, types};
  }
  /// The same for an operator of ai.onnx that takes each type from the opset that brought the type.
  [[nodiscard]] static constexpr clause adopts(std::string_view ports, type_set types) {
    return {.about = clause::subject::types, .names = ports, .types = types, .waits_for_types = true};
  }
  /// For ports that only some opsets have, or need.
  [[nodiscard]] static constexpr clause has_input(std::string_view name) { return {clause::subject::input, name}; }
  [[nodiscard]] static constexpr clause has_output(std::string_view name) { return {clause::subject::output, name}; }
  /// The same for an attribute, and with a kind for one that the schema does not list.
  [[nodiscard]] static constexpr clause has_attribute(std::string_view name,
                                                      attribute_kind kind = attribute_kind::none) {
    return {clause::subject::attribute, name, {}, {}, kind};
  }
  /// The node may have attributes that nothing lists.
  [[nodiscard]] static constexpr clause has_any_attribute() { return has_attribute(clause::any_name); }
  /// The words that a string attribute may hold, with spaces between.
  [[nodiscard]] static constexpr clause one_of(std::string_view name, std::string_view words) {
    return {clause::subject::words, name, {}, words};
  }

  static constexpr type_set boolean{dtype::boolean}, string{dtype::string}, int8{dtype::int8}, int16{dtype::int16},
      int32{dtype::int32}, int64{dtype::int64}, uint8{dtype::uint8}, uint16{dtype::uint16}, uint32{dtype::uint32},
      uint64{dtype::uint64}, float16{dtype::float16}, bfloat16{dtype::bfloat16}, float32{dtype::float32},
      float64{dtype::float64}, float4e2m1{dtype::float4e2m1}, float8e8m0{dtype::float8e8m0},
      float8e4m3fn{dtype::float8e4m3fn}, float8e5m2{dtype::float8e5m2};
  static constexpr type_set bytes = int8 | uint8, indices = int32 | int64, wide_integers = indices | uint32 | uint64;
  static constexpr type_set signed_integers = int8 | int16 | indices,
                            unsigned_integers = uint8 | uint16 | uint32 | uint64;
  static constexpr type_set integers = signed_integers | unsigned_integers, reals = float16 | float32 | float64,
                            numbers = integers | reals;
  static constexpr type_set complexes{dtype::complex64, dtype::complex128}, nibbles{dtype::int4, dtype::uint4},
      bit_pairs{dtype::int2, dtype::uint2}, float6s{dtype::float6e2m3, dtype::float6e3m2};
  static constexpr type_set float8s{dtype::float8e4m3fn, dtype::float8e4m3fnuz, dtype::float8e5m2,
                                    dtype::float8e5m2fnuz};
  /// The types that ONNX has had from the start.
  static constexpr type_set classic = numbers | boolean | string | complexes;
  static constexpr type_set short_reals = bfloat16 | float16 | float32;
  static constexpr type_set newest = float4e2m1 | float8e8m0 | bit_pairs,
                            every_type = classic | bfloat16 | float8s | nibbles | newest;
};

/// Specialize as `: clauses { static constexpr auto all = std::array{...}; }`. Without the `auto`, MinGW's g++ fails to
/// link a contract that two units use. An operator without one is not checked for its types, nor for attributes that
/// its schema lacks. `static void apply(contract_context<Op>)` may state more.
/// It is written like a shape rule. A condition that it refutes is a fault, and none becomes a guard.
template <class Op> struct contract : unspecialized {};

/// None for an operator without a contract.
template <operator_type Op> [[nodiscard]] constexpr std::span<const clause> clauses_of() {
  if constexpr (has_trait<contract, Op>) return contract<Op>::all;
  return {};
}

/// The opsets in which an operator has a port or an attribute. They are all, unless a clause speaks of it.
[[nodiscard]] constexpr opset_range opsets_with(std::span<const clause> all, clause::subject about,
                                                std::string_view name) {
  opset_range out{opset_range::open, 0};
  for (const clause& one : all)
    if (one.about == about && one.speaks_of(name))
      out = {std::min(out.first, one.opsets.first), std::max(out.last, one.opsets.last)};
  return out.last > 0 ? out : opset_range{};
}

namespace detail {
[[nodiscard]] constexpr bool names_only_ports(const schema& decl, std::span<const clause> all) {
  for (const clause& one : all) {
    const auto is_unknown = [&](std::string_view name) {
      const bool is_input = one.about != clause::subject::output && decl.inputs.find(name) < decl.inputs.size();
      return !is_input && (one.about == clause::subject::input || decl.outputs.find(name) == decl.outputs.size());
    };
    if (one.about <= clause::subject::output && any_word(one.names, is_unknown)) return false;
  }
  return true;
}

template <class Op> struct check_contract {
  static_assert(names_only_ports(Op::decl, contract<Op>::all),
                "graft: the contract names a port that the schema lacks");
};
}  // namespace detail

struct contract_entry {
  std::span<const clause> all{};
  void (*conditions)(checking_context) = nullptr;

  template <operator_type Op> [[nodiscard]] static constexpr contract_entry of() {
    if constexpr (has_trait<contract, Op>) {
      (void)sizeof(detail::check_contract<Op>);
      if constexpr (requires { &contract<Op>::apply; })
        return {contract<Op>::all, detail::erase_trait<contract<Op>, contract_context<Op>, checking_context>()};
      else
        return {contract<Op>::all};
    }
    return {};
  }
};

using contract_table = table<contract_entry>;

}  // namespace graft
