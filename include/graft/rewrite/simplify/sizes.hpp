// Computing each size formula once.
//
// Exporters compute a size anew wherever it is needed, by many small nodes. The analysis knows each as a formula. So
// every reader of a short list of sizes is made to read one shared computation, which starts from the earliest tensor
// that has the formula as a dim: its *carrier*. The old nodes are then unread. If that leaves no fewer nodes, it is
// undone.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/editor.hpp>
#include <graft/rewrite/formulas.hpp>

namespace graft::detail {

class size_builder {
 public:
  explicit size_builder(graph_editor& editor) : editor_(editor) {}

  /// Gives the number of nodes that it has saved.
  [[nodiscard]] std::size_t run() && {
    const std::vector<node_id> order = editor_.order();
    for (const declaration& input : editor_.inputs()) offer(input.value);
    const std::size_t before = computing(order);
    for (const node_id id : order) {
      // A node that only computes sizes goes with its readers.
      const value_list& outputs = editor_.at(id).outputs;
      if (!editor_.is_alive(id) || (outputs.size() == 1 && is_buildable(outputs[0]) && !editor_.keeps_name(outputs[0])))
        continue;
      if (!editor_.is_kept(id)) editor_.edit(id, [&](node& op) { rebuild_inputs(op); });
      for (const value_id output : outputs) offer(output);
    }
    if (changes_.empty()) return 0;
    if (const std::size_t after = computing(editor_.order()); after < before) return before - after;
    for (const change& made : changes_) editor_.edit(made.reader, [&](node& op) { op.inputs[made.port] = made.old; });
    return 0;
  }

 private:
  static constexpr std::size_t unbuildable = 1000;
  /// Past this many new nodes, a formula is read off a tensor that has it as a dim.
  static constexpr std::size_t most_arithmetic = 1;

  enum class size_form : std::uint8_t { scalar, list };

  struct carrier {
    value_id value;
    std::size_t dim;
  };
  struct lists_before {
    [[nodiscard]] bool operator()(const std::vector<expr>& a, const std::vector<expr>& b) const {
      const auto key = [](expr e) { return std::tuple(e.known(), e.node(), e.offset()); };
      return std::ranges::lexicographical_compare(a, b, {}, key, key);
    }
  };
  struct change {
    node_id reader;
    std::size_t port;
    value_id old;
  };

  [[nodiscard]] static std::vector<expr> keys_of(const auto& items) {
    std::vector<expr> out;
    for (const element item : items) out.push_back(item.integer());
    return out;
  }

  [[nodiscard]] std::size_t computing(const std::vector<node_id>& nodes) const {
    return to_index(std::ranges::count_if(nodes, [&](node_id id) { return !editor_.properties_of(id).constant; }));
  }

  [[nodiscard]] bool is_buildable(value_id id) const {
    const fact& inferred = editor_.about(id);
    if (inferred.type != dtype::int64 || inferred.constant != nullptr || inferred.trusted || inferred.value.empty() ||
        inferred.dims.size() > 1 || inferred.value.size() > limits::rank)
      return false;
    return std::ranges::all_of(inferred.value, [&](element item) { return cost(item.integer()) < unbuildable; });
  }

  /// Whether a reshaping node only gives back the dims that one node has read for it. onnxruntime knows a group
  /// normalization by that.
  [[nodiscard]] bool restores_dims(value_id target) const {
    return editor_.properties_of(editor_.visited()).reshaping &&
           editor_.properties_of(editor_.producer_id(target)).measuring && editor_.uses(target) == 1;
  }

  void rebuild_inputs(node& op) {
    for (std::size_t port = 0; port < op.inputs.size(); ++port) {
      const value_id old = op.inputs[port];
      if (!is_buildable(old) || restores_dims(old)) continue;
      const fact& inferred = editor_.about(old);
      changes_.push_back({editor_.visited(), port, old});
      op.inputs[port] =
          inferred.dims.empty() ? build(inferred.value[0].integer(), size_form::scalar) : build_list(inferred.value);
    }
  }

  void offer(value_id id) {
    const fact inferred = editor_.known().space().refreshed(editor_.about(id));
    if (inferred.trusted) return;
    for (std::size_t k = 0; k < inferred.dims.size(); ++k)
      if (!inferred.dims[k].is_constant()) carriers_.try_emplace(inferred.dims[k], carrier{id, k});
    if (!inferred.dims.empty() && !inferred.count()) shapes_.try_emplace(keys_of(inferred.dims), id);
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
    if (e.is_constant() || scalars_.contains(e) || lists_of_one_.contains(e)) return 0;
    return carriers_.contains(e) ? 1 : arithmetic_cost(e);
  }

  value_id shape_of(value_id measured) {
    const auto [entry, added] =
        lists_.try_emplace(keys_of(editor_.known().space().refreshed(editor_.about(measured)).dims));
    if (added) entry->second = emit<onnx::Shape>(editor_, {measured});
    return entry->second;
  }

  value_id build(expr e, size_form form) {
    auto& built = form == size_form::scalar ? scalars_ : lists_of_one_;
    if (const auto found = built.find(e); found != built.end()) return found->second;
    const value_id made = compute(e, form);
    return built[e] = made;
  }

  /// It gives Shape no `start` and `end`, which onnxruntime's symbolic inference mishandles.
  value_id compute(expr e, size_form form) {
    const bool is_scalar = form == size_form::scalar;
    if (e.is_constant()) return is_scalar ? editor_.constant(make_scalar(e.offset())) : editor_.integers({e.offset()});
    if (const auto found = carriers_.find(e); found != carriers_.end() && arithmetic_cost(e) > most_arithmetic) {
      const auto [measured, dim] = found->second;
      if (!is_scalar && editor_.about(measured).dims.size() == 1) return shape_of(measured);
      return emit<onnx::Gather>(editor_, {shape_of(measured), build(to_signed(dim), form)});
    }
    const auto& other_form = is_scalar ? lists_of_one_ : scalars_;
    if (const auto found = other_form.find(e); found != other_form.end())
      return is_scalar ? emit<onnx::Gather>(editor_, {found->second, build(0, form)})
                       : emit<onnx::Reshape>(editor_, {found->second, build(1, form)});
    const auto value_of = [&](expr part) { return build(part, form); };
    return formula_emitter(editor_, value_of)(e);
  }

  value_id build_list(std::span<const element> items) {
    const std::vector<expr> keys = keys_of(items);
    if (items.size() == 1) return build(items[0].integer(), size_form::list);
    if (const auto found = lists_.find(keys); found != lists_.end()) return found->second;
    if (const auto found = shapes_.find(keys); found != shapes_.end()) return shape_of(found->second);
    value_list parts;
    for (const element item : items) parts.push_back(build(item.integer(), size_form::list));
    return lists_[keys] = emit<onnx::Concat>(editor_, parts, {{"axis", 0}});
  }

  graph_editor& editor_;
  std::vector<change> changes_;
  std::unordered_map<expr, carrier> carriers_;
  std::unordered_map<expr, value_id> scalars_, lists_of_one_;
  std::map<std::vector<expr>, value_id, lists_before> shapes_, lists_;
};

}  // namespace graft::detail
