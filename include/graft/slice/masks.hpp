// Which terms of a node's reductions a mask hides, as it hides the keys after a query from a causal attention.
#pragma once

#include <graft/define/stages.hpp>
#include <graft/ir/order.hpp>
#include <graft/slice/settled.hpp>

namespace graft::detail {

/// How a softmax is read whose scores are low behind a mask.
enum class mask_reading : std::uint8_t {
  as_meant,  // they have no weight, even where a padding mask hides all other keys too
  exact      // they have none only if they are far below any score, and the data cannot hide the other keys
};

/// It refers to the analysis.
class masked_nodes {
 public:
  masked_nodes(const analysis& known, mask_reading reading)
      : known_(known),
        reading_(reading),
        formulas_(known),
        values_(formulas_),
        makers_(producers(known.source().main)) {
    for (const node_id id : known.order()) take(known.source().main.nodes[to_index(id)]);
  }
  masked_nodes(const masked_nodes&) = delete;
  masked_nodes& operator=(const masked_nodes&) = delete;
  ~masked_nodes() = default;

  /// The node's definition, where each reduction leaves out the terms that are hidden. Null if there are none.
  [[nodiscard]] const defined_tensor* visible_part(const node& op) const {
    const auto found = visible_.find(&op);
    return found != visible_.end() ? &found->second : nullptr;
  }

 private:
  void take(const node& op) {
    if (op.outputs.size() != 1 || op.outputs[0] == value_id::none || !known_[op.outputs[0]].from_data) return;
    const auto is_table = [&](value_id id) { return std::ranges::count_if(known_[id].dims, is_long) >= 2; };
    const auto is_masked = [&](value_id id) { return is_table(id) && values_.is_masked(id); };
    const bool is_doubtful = std::ranges::any_of(op.inputs, [&](value_id id) { return may_be_low_.contains(id); });
    if (!is_doubtful && std::ranges::none_of(op.inputs, is_masked)) return;
    result<defined_tensor> defined = flat_definition(known_, op);
    if (!defined) return;

    const auto of_load = [&](const scalar_parts& load) { return values_.at(op.inputs[load.source], load.indices); };
    case_finder finder(of_load);
    bool is_sound = !is_doubtful, hides = false, takes_maximum = false;
    const scalar visible = rebuilt(defined->element(), [&](const scalar& value) {
      scalar_parts parts = decompose(value);
      if (parts.kind != scalar_kind::reduction) return value;
      const condition shown = !finder.where_neutral(parts);
      if (!shown.known() || shown == parts.when) return value;
      hides = true;
      parts.when = shown;
      takes_maximum = takes_maximum || parts.how == reducer::max;
      is_sound = is_sound && (parts.how != reducer::max || has_term(parts, defined->indices()));
      return scalar(std::move(parts));
    });
    const settled_cases cases = finder.of(defined->element());
    if (reading_ == mask_reading::exact && (takes_maximum || finder.mildest_mask() > -HUGE_VAL))
      is_sound = is_sound && finder.mildest_mask() <= beyond_any_score && has_ordinary_scores(op, defined->element());
    if (!is_sound) {
      // Whatever subtracts the largest score would lift the hidden ones.
      if (!has_sum(defined->element())) may_be_low_.insert(op.outputs[0]);
      return;
    }
    values_.set(op.outputs[0], defined->indices(), cases);
    defined->stages[0].element = visible;
    if (hides && visible.known()) visible_.emplace(&op, std::move(*defined));
  }

  [[nodiscard]] static bool is_long(expr extent) { return !identical(extent, 1); }

  [[nodiscard]] static bool has_sum(const scalar& element) {
    return std::ranges::any_of(parts_of(element), [](const scalar_parts* one) {
      return one->kind == scalar_kind::reduction && one->how == reducer::sum;
    });
  }

  /// Whether a term is left at every position of the output: the first, or that on a diagonal from one of the corners.
  [[nodiscard]] static bool has_term(const scalar_parts& reduction, const std::vector<expr>& position) {
    if (reduction.indices.size() != 1) return false;
    const expr key = reduction.indices[0], keys = extent_of(key);
    std::vector<expr> tried{0};
    for (const expr query : position)
      if (mentions(reduction.when.form(), query)) tried.insert(tried.end(), {query, query + keys - extent_of(query)});
    return std::ranges::any_of(tried, [&](expr own) {
      return provable(keys < 1 || (own >= 0 && own < keys && condition(substitute(reduction.when.form(), key, own))));
    });
  }

  /// Adds what `op` loads in a tree, but for the factors of a plain sum of products.
  static void add_summands(const node& op, const scalar& value, value_list& out) {
    const scalar_parts& parts = decompose(value);
    if (parts.kind == scalar_kind::load) out.push_back(op.inputs[parts.source]);
    if (parts.kind == scalar_kind::reduction && applies(parts.operands[0], scalar_function::multiply)) return;
    for (const scalar& operand : parts.operands) add_summands(op, operand, out);
  }

  /// Whether all that a node raises or takes the largest of comes from sums of products, from formulas, and from
  /// constants of a moderate size.
  [[nodiscard]] bool has_ordinary_scores(const node& op, const scalar& element) {
    value_list pending;
    for (const scalar_parts* parts : parts_of(element))
      if (raises(*parts) || (parts->kind == scalar_kind::reduction && parts->how == reducer::max))
        add_summands(op, parts->operands[0], pending);
    std::unordered_set<value_id> seen{value_id::none};
    while (!pending.empty()) {
      const value_id id = pending.back();
      pending.pop_back();
      if (!seen.insert(id).second || formulas_.of(id) != nullptr || is_moderate(known_[id])) continue;
      if (makers_[to_index(id)] == node_id::none) return false;
      const node& maker = known_.source().main.nodes[to_index(makers_[to_index(id)])];
      const result<defined_tensor> defined = flat_definition(known_, maker);
      if (!defined || (known_[id].from_data && !is_floating(known_[id].type))) return false;
      add_summands(maker, defined->element(), pending);
    }
    return true;
  }

  [[nodiscard]] static bool is_moderate(const fact& table) {
    if (table.constant == nullptr || !has_elements(table.type) ||
        table.constant->byte_size() != to_signed(table.constant->data.size()))
      return false;
    for (std::int64_t k = 0; k < table.count().value_or(0); ++k)
      if (std::abs(decode_element(table.type, table.constant->data.view(), to_index(k)).literal().value_or(HUGE_VAL)) >=
          -highest_low)
        return false;
    return true;
  }

  const analysis& known_;
  mask_reading reading_;
  index_formulas formulas_;
  settled_values values_;
  std::vector<node_id> makers_;
  std::unordered_set<value_id> may_be_low_;
  std::unordered_map<const node*, defined_tensor> visible_;
};

}  // namespace graft::detail
