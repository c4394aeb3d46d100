#pragma once

#include <cmath>
#include <graft/fuse/sizes.hpp>

namespace graft {

GRAFT_INLINE size_slot size_program::step(size_step next) {
  const auto [found, is_new] = slots_.try_emplace(next, static_cast<size_slot>(steps_.size()));
  if (is_new) steps_.push_back(std::move(next));
  return found->second;
}

GRAFT_INLINE void size_program::check(size_slot truth, std::string reason) {
  if (!checked_.insert(truth).second) return;
  step({size_operation::check, {truth}, to_signed(reasons_.size())});
  reasons_.push_back(std::move(reason));
}

GRAFT_INLINE void size_program::require(condition holds, std::string reason) {
  if (!proved(holds)) check(add(holds.form()), std::move(reason));
}

GRAFT_INLINE void size_program::bind(std::size_t input, std::string_view name, std::span<const expr> dims) {
  using op = size_operation;
  for (std::size_t dim = 0; dim < dims.size(); ++dim) {
    const size_slot given = step({op::dim, {}, to_signed(dim), input});
    const auto has_to_be = [&](text_parts what) {
      return concat({"dim ", dim, " of ", quote(name), " has to be ", concat(what)});
    };
    if (symbol_name(dims[dim]).empty() || !formulas_.emplace(dims[dim], given).second) {
      check(step({op::equal, {given, add(dims[dim])}}), has_to_be({dims[dim]}));
      continue;
    }
    const interval range = intersect(declared_range(dims[dim]), {0, int64_max});
    check(step({op::at_most, {add(range.lo), given}}), has_to_be({"at least ", range.lo}));
    if (range.bounded_above()) check(step({op::at_most, {given, add(range.hi)}}), has_to_be({"at most ", range.hi}));
  }
}

GRAFT_INLINE void size_program::bind(const analysis& known) {
  const graph& source = known.source().main;
  std::size_t number = 0;
  for (const declaration& input : source.inputs) {
    const fact& about = known[input.value];
    if (input.value == value_id::none || about.constant != nullptr) continue;
    if (about.kind != value_kind::tensor || !about.ranked)
      fault_ = concat({"the input ", quote(source.values.name(input.value)), " is no tensor of a known rank"});
    bind(number++, source.values.name(input.value),
         about.input_dims != nullptr ? std::span(about.input_dims, about.dims.size()) : about.dims);
  }
  for (const assumption& assumed : known.bound_inputs().conditions)
    require(assumed.holds, "it is assumed that " + printable(assumed.text));
  for (const guard& needed : known.guards())
    if (origin_of(needed.holds.form()) == symbol_origin::input)
      require(needed.holds, concat({needed.node, " needs ", needed.holds}));
  for (const guard& presumed : known.presumptions())
    if (origin_of(presumed.holds.form()) == symbol_origin::input)
      require(presumed.holds, concat({presumed.node, " has a formula that presumes ", presumed.holds}));
}

GRAFT_INLINE void size_program::add(const loop_program& program, const buffer_plan& plan) {
  for (const buffer& one : program.buffers) {
    for (const expr dim : one.dims)
      if (dim.node() != nullptr && origin_of(dim) == symbol_origin::input && symbol_name(dim).empty())
        check(step({size_operation::at_most, {add(0), add(dim)}}), concat({quote(one.name), " has a negative dim"}));
    if (const expr bytes = one.bytes(); origin_of(bytes) == symbol_origin::input) add(bytes);
  }
  for (const named_size& named : plan.names) formulas_.emplace(named.symbol, add(named.formula));
  add(plan.arena_bytes);
}

GRAFT_INLINE size_slot size_program::add(expr formula) {
  if (const auto found = formulas_.find(formula); found != formulas_.end()) return found->second;
  const size_slot slot = added(formula);
  if (formula.known()) formulas_.emplace(formula, slot);
  return slot;
}

GRAFT_INLINE size_slot size_program::added(expr formula) {
  using op = size_operation;
  const expr_parts parts = decompose(formula);
  const auto folded = [&](op operation) {
    size_slot out = add(parts.operands[0]);
    for (const expr operand : std::span(parts.operands).subspan(1)) out = step({operation, {out, add(operand)}});
    return out;
  };
  const auto is_zero = [&](size_slot slot) { return step({op::equal, {slot, add(0)}}); };
  switch (parts.kind) {
    case expr_kind::constant: return step({op::constant, {}, parts.value});
    case expr_kind::sum: return folded(op::add);
    case expr_kind::product: return folded(op::multiply);
    case expr_kind::floor_div: return folded(op::floor_div);
    case expr_kind::mod: return folded(op::floor_mod);
    case expr_kind::all:
    case expr_kind::min: return folded(op::min);
    case expr_kind::any:
    case expr_kind::max: return folded(op::max);
    case expr_kind::select:
      return step({op::select, {add(parts.operands[0]), add(parts.operands[1]), add(parts.operands[2])}});
    case expr_kind::zero: return is_zero(add(parts.operands[0]));
    case expr_kind::non_zero: return is_zero(is_zero(add(parts.operands[0])));
    case expr_kind::non_negative: return step({op::at_most, {add(0), add(parts.operands[0])}});
    case expr_kind::float_floor: return step({op::float_floor, {added_float(parts.operands[0])}});
    case expr_kind::float_ceil: return step({op::float_ceil, {added_float(parts.operands[0])}});
    default: break;
  }
  if (fault_.empty())
    fault_ = formula.known() ? concat({"no input gives the size ", formula}) : "a size has no formula";
  return add(0);
}

GRAFT_INLINE size_slot size_program::added_float(expr form) {
  const float32 number(form);
  if (number.literal()) return add(form);
  if (number.operation() == expr_kind::unknown) return step({size_operation::to_float, {add(form)}});
  const size_operation operation = number.operation() == expr_kind::float_product    ? size_operation::float_multiply
                                   : number.operation() == expr_kind::float_quotient ? size_operation::float_divide
                                   : number.operation() == expr_kind::float_min      ? size_operation::float_min
                                                                                     : size_operation::float_max;
  return step({operation, {added_float(number.left().form()), added_float(number.right().form())}});
}

namespace detail {
/// Of an operation with operands. Nothing if it overflows.
[[nodiscard]] inline std::optional<std::int64_t> compute_size(size_operation operation,
                                                              std::array<std::int64_t, 3> in) {
  using op = size_operation;
  const auto [a, b, c] = in;
  const auto x = std::bit_cast<float>(static_cast<std::uint32_t>(a)),
             y = std::bit_cast<float>(static_cast<std::uint32_t>(b));
  const auto bits = [](float real) { return std::int64_t{std::bit_cast<std::uint32_t>(real)}; };
  switch (operation) {
    case op::add: return checked_add(a, b);
    case op::multiply: return checked_multiply(a, b);
    case op::floor_div: return b == 0 ? 0 : b == -1 ? checked_multiply(a, b) : divide_down(a, b);
    case op::floor_mod: return b == 0 ? 0 : remainder_down(a, b);
    case op::min: return std::min(a, b);
    case op::max: return std::max(a, b);
    case op::select: return a != 0 ? b : c;
    case op::equal: return a == b ? 1 : 0;
    case op::at_most: return a <= b ? 1 : 0;
    case op::to_float: return bits(static_cast<float>(a));
    case op::float_multiply: return bits(x * y);
    case op::float_divide: return bits(x / y);
    case op::float_min: return bits(std::min(x, y));
    case op::float_max: return bits(std::max(x, y));
    default: break;
  }
  if (!(std::abs(x) < 0x1p62F)) return std::nullopt;
  return static_cast<std::int64_t>(operation == op::float_floor ? std::floor(x) : std::ceil(x));
}
}  // namespace detail

GRAFT_INLINE result<std::vector<std::int64_t>> size_program::run(
    std::span<const std::vector<std::int64_t>> input_dims) const {
  if (!fault_.empty()) return error{fault_};
  std::vector<std::int64_t> slots;
  for (const size_step& next : steps_) {
    std::array<std::int64_t, 3> operands{};
    std::ranges::transform(next.operands, operands.begin(), [&](size_slot slot) { return slots[to_index(slot)]; });
    std::optional<std::int64_t> value = next.number;
    if (next.operation == size_operation::dim) {
      if (next.input >= input_dims.size() || to_index(next.number) >= input_dims[next.input].size())
        return failure(error_kind::request, {"dim ", next.number, " of input ", next.input, " is missing"});
      value = input_dims[next.input][to_index(next.number)];
    } else if (next.operation == size_operation::check) {
      if (operands[0] == 0) return error{reasons_[to_index(next.number)], error_kind::request};
    } else if (next.operation != size_operation::constant) {
      value = detail::compute_size(next.operation, operands);
    }
    if (!value) return error{reasons_[0], error_kind::request};
    slots.push_back(*value);
  }
  return slots;
}

}  // namespace graft
