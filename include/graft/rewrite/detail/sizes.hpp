// Computing each size formula once, from the shapes of the graph's inputs.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/rewrite/editor.hpp>

namespace graft::detail {

class size_builder {
 public:
  explicit size_builder(graph_editor& editor) : editor_(editor) {
    for (const declaration& input : editor.known().source().main.inputs) offer(input.value);
  }

  /// Makes `op` read its sizes from their formulas, and remembers the dims of its outputs.
  void visit(node& op) {
    for (const value_id id : std::exchange(defined_, op.outputs)) offer(id);
    for (value_id& input : op.inputs) {
      const fact& known = editor_.about(input);
      const auto buildable = [&](element item) { return cost(item.integer()) < unbuildable; };
      if (known.type != dtype::int64 || known.constant != nullptr || known.trusted || known.value.empty() ||
          known.dims.size() > 1 || known.value.size() > limits::rank)
        continue;
      if (std::all_of(known.value.begin(), known.value.end(), buildable))
        input = known.dims.empty() ? build(known.value[0].integer(), true) : build_list(known.value);
    }
  }

 private:
  static constexpr std::size_t unbuildable = 1000;
  /// Past this many new nodes, a formula is read off a tensor that has it as a dim.
  static constexpr std::size_t most_arithmetic = 1;

  using key = std::pair<const void*, std::int64_t>;
  [[nodiscard]] static key key_of(expr e) { return {e.node(), e.offset()}; }
  [[nodiscard]] static std::vector<key> keys_of(const auto& items) {
    std::vector<key> out;
    for (const element item : items) out.push_back(key_of(item.integer()));
    return out;
  }

  void offer(value_id id) {
    const fact known = editor_.known().space().refreshed(editor_.about(id));
    if (known.trusted) return;
    for (std::size_t k = 0; k < known.dims.size(); ++k)
      if (!known.dims[k].is_constant()) carriers_.try_emplace(key_of(known.dims[k]), id, k);
    if (!known.dims.empty()) shapes_.try_emplace(keys_of(known.dims), id);
  }

  /// How many nodes arithmetic on the parts of `e` takes.
  [[nodiscard]] std::size_t arithmetic_cost(expr e) const {
    const expr_parts parts = decompose(e);
    const bool divides = parts.kind == expr_kind::floor_div,
               compares = parts.kind == expr_kind::min || parts.kind == expr_kind::max;
    const bool possible = parts.kind == expr_kind::sum || parts.kind == expr_kind::product ||
                          (compares && editor_.opset() >= 12) ||
                          ((divides || (parts.kind == expr_kind::mod && editor_.opset() >= 10)) &&
                           proved(parts.operands[0] >= 0 && parts.operands[1] > 0));
    std::size_t total = possible ? parts.operands.size() - 1 : unbuildable;
    for (const expr operand : parts.operands)
      if (total < unbuildable) total += cost(operand);
    return total;
  }

  [[nodiscard]] std::size_t cost(expr e) const {
    if (!e.known()) return unbuildable;
    if (e.is_constant() || built_[0].contains(key_of(e)) || built_[1].contains(key_of(e))) return 0;
    return carriers_.contains(key_of(e)) ? 1 : arithmetic_cost(e);
  }

  value_id shape_of(value_id carrier) {
    const auto [entry, added] =
        lists_.try_emplace(keys_of(editor_.known().space().refreshed(editor_.about(carrier)).dims));
    if (added) entry->second = editor_.add("Shape", {carrier});
    return entry->second;
  }

  value_id number(std::int64_t value, bool scalar) {
    return editor_.constant(scalar ? make_scalar(value) : make_vector<std::int64_t>({value}));
  }

  /// `e` as a scalar, or as a list of one.
  value_id build(expr e, bool scalar) {
    auto& built = built_[scalar ? 1 : 0];
    if (const auto found = built.find(key_of(e)); found != built.end()) return found->second;
    const value_id made = compute(e, scalar);
    return built[key_of(e)] = made;
  }

  value_id compute(expr e, bool scalar) {
    if (e.is_constant()) return number(e.offset(), scalar);
    const auto& other_rank = built_[scalar ? 0 : 1];
    if (const auto carrier = carriers_.find(key_of(e));
        carrier != carriers_.end() && arithmetic_cost(e) > most_arithmetic) {
      const std::int64_t axis = to_signed(carrier->second.second);
      if (!scalar && editor_.opset() >= 15)
        return editor_.add("Shape", {carrier->second.first}, {{"start", axis}, {"end", axis + 1}});
      if (!other_rank.contains(key_of(e)))
        return editor_.add("Gather", {shape_of(carrier->second.first), build(axis, scalar)});
    }
    if (const auto found = other_rank.find(key_of(e)); found != other_rank.end())
      return scalar ? editor_.add("Squeeze", {found->second})
                    : editor_.add("Reshape", {found->second, build(1, false)});
    const expr_parts parts = decompose(e);
    const char* type = parts.kind == expr_kind::sum         ? "Add"
                       : parts.kind == expr_kind::product   ? "Mul"
                       : parts.kind == expr_kind::floor_div ? "Div"
                       : parts.kind == expr_kind::mod       ? "Mod"
                       : parts.kind == expr_kind::min       ? "Min"
                                                            : "Max";
    value_id out = build(parts.operands[0], scalar);
    for (std::size_t k = 1; k < parts.operands.size(); ++k)
      out = editor_.add(type, {out, build(parts.operands[k], scalar)});
    return out;
  }

  value_id build_list(std::span<const element> items) {
    const std::vector<key> keys = keys_of(items);
    if (items.size() == 1) return build(items[0].integer(), false);
    if (const auto found = lists_.find(keys); found != lists_.end()) return found->second;
    if (const auto carrier = shapes_.find(keys); carrier != shapes_.end()) return shape_of(carrier->second);
    value_list parts;
    for (const element item : items) parts.push_back(build(item.integer(), false));
    return lists_[keys] = editor_.add("Concat", parts, {{"axis", 0}});
  }

  graph_editor& editor_;
  value_list defined_;  // by the node before
  std::map<key, std::pair<value_id, std::size_t>> carriers_;
  std::array<std::map<key, value_id>, 2> built_;
  std::map<std::vector<key>, value_id> shapes_, lists_;
};

}  // namespace graft::detail
