#pragma once

#include <cmath>
#include <graft/define/numbers.hpp>
#include <graft/define/parts.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/indexed.hpp>

namespace graft {

GRAFT_INLINE value_id indexed_writer::shared(node op) {
  std::string key = op.type;
  for (const value_id input : op.inputs) key += concat({" ", to_index(input)});
  for (const attribute& entry : op.attributes) {
    const auto* one = entry.value.get<std::int64_t>();
    const auto* many = entry.value.get<std::vector<std::int64_t>>();
    key += concat({" ", entry.name, "=", one != nullptr ? *one : 0, ",", many != nullptr ? join(*many) : ""});
  }
  const auto [entry, is_new] = nodes_.try_emplace(std::move(key));
  if (!is_new) return entry->second;
  op.outputs = {entry->second = new_value(op.type)};
  insert(std::move(op));
  return entry->second;
}

GRAFT_INLINE value_id indexed_writer::literal(double number, dtype type) {
  if (!has_numbers(type)) refuse(failure({"graft cannot write a number of ", type}));
  if (!has_numbers(type)) return literal(0, dtype::float32);
  any_number held{number};
  if (!is_floating(type)) {
    const auto [least, most] = finite_range(type);
    const double inside = std::clamp(number, least, most);
    held.whole = inside < 0x1p63 ? static_cast<std::int64_t>(inside) : type == dtype::uint64 ? -1 : int64_max;
  }
  held = narrowed(held, type);
  return shared_constant(encode_numbers(type, {}, std::span(&held, 1)));
}

GRAFT_INLINE value_id indexed_writer::list(std::span<const expr> numbers) {
  if (const auto fixed = constant_dims({.ranked = true, .dims = numbers})) return shared_constant(make_vector(*fixed));
  value_list parts;
  for (const expr one : numbers)
    parts.push_back(one.is_constant() ? list({one})
                                      : shared<onnx::Unsqueeze>({number(one)}, {{"axes", integer_list{0}}}));
  return parts.size() == 1 ? parts[0] : shared<onnx::Concat>(parts, {{"axis", 0}});
}

GRAFT_INLINE value_id indexed_writer::counting(expr count) {
  return shared<onnx::Range>({number(0), number(count), number(1)});
}

GRAFT_INLINE value_id indexed_writer::reshaped(value_id source, const shape& dims) {
  const bool may_be_zero = std::ranges::any_of(dims, [](expr size) { return !proved(size > 0); });
  if (may_be_zero &&
      opsets_with(clauses_of<onnx::Reshape>(), clause::subject::attribute, "allowzero").contains(opset()))
    return shared<onnx::Reshape>({source, list(dims)}, {{"allowzero", 1}});
  return shared<onnx::Reshape>({source, list(dims)});
}

GRAFT_INLINE value_id indexed_writer::sliced(value_id source, std::size_t dim, expr begin, expr end,
                                             std::int64_t step) {
  return shared<onnx::Slice>({source, list({begin}), list({end}), list({dim}), list({step})});
}

GRAFT_INLINE value_id indexed_writer::clamped(value_id positions, expr extent) {
  return shared<onnx::Max>({shared<onnx::Min>({positions, number(extent - 1)}), number(0)});
}

GRAFT_INLINE indexed indexed_writer::with_indices(value_id value, const fact& about, arena& symbols) {
  indexed out{value, about.type};
  for (const expr size : about.dims) out.axes.push_back(symbols.index(out.axes.size(), simplified(size)));
  return out;
}

GRAFT_INLINE void indexed_writer::bind(expr index, indexed positions) { bound_[index] = std::move(positions); }

GRAFT_INLINE void indexed_writer::forget_bindings() {
  bound_.clear();
  bound_formulas_.clear();
}

GRAFT_INLINE indexed indexed_writer::formula(expr e) {
  if (e.is_constant()) return {shared_constant(make_scalar(e.offset())), dtype::int64};
  if (is_bound(e)) return bound_.at(e);
  std::vector<expr> free = indices_in(e);
  std::ranges::sort(free, {}, level_of);
  indexed out{.type = detail::is_condition_kind(decompose(e).kind) ? dtype::boolean : dtype::int64};
  for (const expr index : free)
    out.axes = merged(out.axes, is_bound(index) ? bound_.at(index).axes : std::vector{index});

  // Formulas that differ only in the names of their indices are one tensor.
  const bool is_local = std::ranges::any_of(free, [&](expr index) { return is_bound(index); });
  const expr key = is_local ? e : substitute(e, [&](expr symbol) {
    const auto place = std::ranges::find_if(free, is_formula(symbol));
    return place != free.end() ? symbol.node()->owner->index(to_index(place - free.begin()), extent_of(symbol))
                               : symbol;
  });
  auto& known = is_local ? bound_formulas_ : formulas_;
  const auto found = known.find(key);
  out.value = found != known.end() ? found->second : unknown_formula(e, out.axes);
  known.emplace(key, out.value);
  return out;
}

GRAFT_INLINE value_id indexed_writer::unknown_formula(expr e, const std::vector<expr>& axes) {
  if (is_index(e)) return counting(stored_extent(e));
  const auto value_of = [&](expr part) { return aligned(formula(part), axes); };
  value_id made =
      symbol_name(e).empty() ? formula_emitter(*this, value_of, choosing::by_arithmetic)(e) : sizes_.value_of(e);
  if (made == value_id::none && symbol_name(e).empty()) made = from_table(e);
  if (made == value_id::none) refuse(failure({"the size ", e, " cannot be computed in integers"}));
  return made != value_id::none ? made : number(1);
}

/// A size that float32 rounds is looked up, since an NPU may compute in less. None unless it has one symbol, with a
/// small bound.
GRAFT_INLINE value_id indexed_writer::from_table(expr e) {
  constexpr std::int64_t longest_table = 1 << 20;
  const std::vector<expr> symbols = symbols_of(e);
  if (symbols.size() != 1 || has_index(e) || bounds(symbols[0]).lo < 0) return value_id::none;
  const std::int64_t most = sizes_.stored(symbols[0]).constant().value_or(int64_max);
  if (most > longest_table) return value_id::none;
  bindings sizes{{std::string(symbol_name(symbols[0])), 0}};
  std::vector<std::int64_t> table;
  // The original does not run at a size for which the formula has no value.
  for (std::int64_t& size = sizes.begin()->second; size <= most; ++size)
    table.push_back(evaluate(e, sizes).value_or(0));
  return shared<onnx::Gather>({shared_constant(make_vector(table)), number(symbols[0])});
}

GRAFT_INLINE indexed indexed_writer::converted(const indexed& source, dtype type) {
  if (source.type == type) return source;
  return {shared<onnx::Cast>({source.value}, {{"to", static_cast<std::int64_t>(type)}}), type, source.axes};
}

GRAFT_INLINE double indexed_writer::elements_of(const std::vector<expr>& axes) const {
  double count = 1;
  for (const expr index : axes) count *= static_cast<double>(stored_extent(index).constant().value_or(1));
  return count;
}

GRAFT_INLINE std::vector<expr> indexed_writer::merged(const std::vector<expr>& a, const std::vector<expr>& b) {
  std::vector<expr> out = a.size() >= b.size() ? a : b;
  const std::vector<expr>& other = a.size() >= b.size() ? b : a;
  const auto place_of = [&](expr index) { return std::ranges::find_if(out, is_formula(index)); };
  for (auto own = other.begin(); own != other.end(); ++own) {
    if (is_among(*own, out)) continue;
    // It lies between its neighbours, and there by the order in which the indices were made.
    const auto next = std::find_if(own, other.end(), [&](expr index) { return is_among(index, out); });
    const auto first = own != other.begin() ? place_of(own[-1]) + 1 : out.begin();
    const auto last = std::max(first, next != other.end() ? place_of(*next) : out.end());
    out.insert(std::find_if(first, last, [&](expr index) { return level_of(index) > level_of(*own); }), *own);
  }
  if (elements_of(out) > static_cast<double>(limits::written_out_elements) || out.size() > limits::rank)
    refuse(failure({"written out, it would need a tensor of more than ", limits::written_out_elements, " elements"}));
  return out;
}

GRAFT_INLINE value_id indexed_writer::aligned(const indexed& source, const std::vector<expr>& axes) {
  integer_list order, added;
  for (const expr index : axes) {
    const auto own = std::ranges::find_if(source.axes, is_formula(index));
    if (own != source.axes.end())
      order.push_back(own - source.axes.begin());
    else if (!order.empty())
      added.push_back(to_signed(order.size() + added.size()));
  }
  const value_id turned =
      std::ranges::is_sorted(order) ? source.value : shared<onnx::Transpose>({source.value}, {{"perm", order}});
  return added.empty() ? turned : shared<onnx::Unsqueeze>({turned}, {{"axes", added}});
}

GRAFT_INLINE indexed indexed_writer::expanded(const indexed& source, const std::vector<expr>& axes) {
  const value_id placed = aligned(source, axes);
  if (source.axes.size() == axes.size()) return {placed, source.type, axes};
  shape dims;
  for (const expr index : axes) dims.push_back(is_among(index, source.axes) ? 1 : stored_extent(index));
  return {shared<onnx::Expand>({placed, list(dims)}), source.type, axes};
}

GRAFT_INLINE indexed indexed_writer::apply(const schema& decl, std::initializer_list<indexed> operands, dtype type,
                                           attribute_list attributes) {
  if (!decl.opsets.contains(opset())) refuse(failure({"opset ", opset(), " has no ", decl.name}));
  indexed out{.type = type != dtype::undefined ? type : operands.begin()->type};
  for (const indexed& operand : operands) out.axes = merged(out.axes, operand.axes);
  node op{.type = std::string(decl.name), .attributes = std::move(attributes)};
  for (const indexed& operand : operands) op.inputs.push_back(aligned(operand, out.axes));
  out.value = shared(std::move(op));
  return out;
}

GRAFT_INLINE indexed indexed_writer::chosen(const indexed& test, const indexed& if_true, const indexed& if_false) {
  const dtype type = if_true.type;
  if (type == dtype::boolean)
    return apply<onnx::Or>({apply<onnx::And>({test, if_true}), apply<onnx::And>({apply<onnx::Not>({test}), if_false})});
  constexpr double work_of_where = 3;
  masking_work_ += work_of_where * elements_of(if_true.axes);
  if (!is_integer(type)) return apply<onnx::Where>({test, if_true, converted(if_false, type)}, type);
  const dtype wide = type == dtype::int32 ? type : dtype::int64;
  const indexed base = converted(if_false, wide), rise = apply<onnx::Sub>({converted(if_true, wide), base});
  return converted(apply<onnx::Add>({base, apply<onnx::Mul>({rise, converted(test, wide)})}), type);
}

GRAFT_INLINE std::optional<indexed> indexed_writer::inside(std::span<const expr> indices) {
  std::optional<indexed> out;
  for (const expr index : indices) {
    if (!sizes_.is_padded(extent_of(index))) continue;
    // The algebra would take `index < extent` to be true.
    const indexed own = apply<onnx::Less>({formula(index), formula(extent_of(index))}, dtype::boolean);
    out = out ? apply<onnx::And>({*out, own}) : own;
  }
  return out;
}

GRAFT_INLINE indexed indexed_writer::filled(const indexed& source, std::span<const expr> indices, double filler,
                                            junk_kind junk) {
  constexpr double work_of_node = 1000;
  const std::optional<indexed> mask = inside(indices);
  if (!mask) return source;
  const dtype type = source.type;
  const auto number_of = [&](double value) { return indexed{literal(value, type), type}; };
  masking_work_ += work_of_node + elements_of(source.axes);
  if (type == dtype::boolean && filler == 0) return apply<onnx::And>({source, *mask});
  if (filler == 0 && (type == dtype::int32 || type == dtype::int64 || (is_real(type) && junk == junk_kind::finite)))
    return apply<onnx::Mul>({source, converted(*mask, type)});
  if (is_real(type) && filler == -HUGE_VAL && junk != junk_kind::any)
    return apply<onnx::Add>({source, chosen(*mask, number_of(0), number_of(filler))});
  return chosen(*mask, source, number_of(filler));
}

}  // namespace graft
