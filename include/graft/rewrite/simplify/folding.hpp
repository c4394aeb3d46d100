// Folding what constants and fixed sizes decide.
//
// A small result that the analysis knows is folded at once. The other nodes with only constant inputs form *clusters*,
// connected by the tensors that they share. A cluster is judged by what is left of it, not by its steps: a mask may
// pass through tensors that are too large to store, and two Transposes of one weight free it only together. So each
// cluster is folded up to the last node after which the file has grown by no more than there is room for.
//
// A reference kernel may be off in its last bit, and a Ceil or a Cast behind it can make a whole number of that. So
// what follows from one is computed three times, also with that result nudged up and down. If a whole number changes,
// or a real by much, or a value that leaves the cluster and has to keep its bits, the cluster's reference kernels are
// left to the runtime.
#pragma once

#include <graft/rewrite/detail/evaluate.hpp>
#include <numeric>
#include <unordered_set>

namespace graft::detail {

class constant_folder {
 public:
  /// All folds together may add `room` bytes, which is kept up to date. `is_exact` says whether a node has to keep its
  /// roundings.
  constant_folder(graph_editor& editor, std::int64_t& room, function_ref<bool(node_id)> is_exact)
      : editor_(editor), room_(room), is_exact_(is_exact) {}

  /// Gives the number of nodes that it has folded.
  [[nodiscard]] std::size_t run() {
    folded_ = 0;
    std::vector<node_id> candidates;
    for (const node_id id : editor_.order())
      if (can_fold(id) && !fold_at_once(id) && is_candidate(id)) promise(candidates.emplace_back(id));
    for (const std::vector<node_id>& cluster : clusters_of(candidates)) fold_cluster(cluster);
    // A node that is too large to fold ends its cluster, but need not keep smaller ones after it from being folded.
    for (const node_id id : candidates)
      if (const auto& inputs = editor_.at(id).inputs;
          editor_.is_alive(id) && !refused_.contains(id) &&
          std::ranges::all_of(inputs, [&](value_id input) { return is_constant(input); }))
        fold_cluster({id});
    promised_.clear();
    return folded_;
  }

 private:
  /// A result this small takes no more room than the node that it replaces.
  static constexpr std::int64_t always_folded = 64;
  /// A larger weight that others read too is not copied, however much room there is.
  static constexpr std::int64_t always_copied = 1024;

  /// A computed tensor, and what it would be if the reference kernels before it were off.
  struct outcome {
    tensor nominal;
    std::vector<tensor> nudged{};  // none, or upwards and downwards
  };
  using outcomes = std::unordered_map<value_id, outcome>;

  [[nodiscard]] bool is_constant(value_id id) const {
    return id == value_id::none || (editor_.about(id).constant != nullptr && !promised_.contains(id));
  }

  [[nodiscard]] std::int64_t size_of(value_id id) const {
    const fact& inferred = editor_.about(id);
    if (inferred.constant != nullptr) return bytes_of(*inferred.constant);
    constexpr std::int64_t most_elements = std::int64_t{1} << 36;
    return std::min(inferred.count().value_or(most_elements), most_elements) *
           std::max(info(inferred.type).bits / 8, 1);
  }

  [[nodiscard]] bool can_fold(node_id id) const {
    if (!editor_.is_alive(id) || !editor_.is_pure(id) || !editor_.operator_of(id)) return false;
    const node& op = editor_.at(id);
    const auto has_fixed_size = [&](value_id output) {
      const fact& inferred = editor_.about(output);
      return inferred.ranked && !inferred.trusted &&
             std::ranges::all_of(inferred.dims, [](expr dim) { return dim.is_constant(); });
    };
    if (op.outputs.empty() || !std::ranges::all_of(op.outputs, has_fixed_size) || !editor_.can_replace_outputs(op))
      return false;
    // Before opset 9 an output that is an integer constant has to stay behind an Identity.
    if (editor_.opset() < 9 && editor_.is_renaming(op)) return false;
    return !editor_.properties_of(id).constant || !editor_.needs_constant_node(op.outputs[0]) ||
           editor_.about(op.outputs[0]).constant == nullptr;
  }

  /// What the analysis knows of an output.
  [[nodiscard]] std::optional<tensor> known_data(value_id id) const {
    const fact& inferred = editor_.about(id);
    if (inferred.constant != nullptr) return *inferred.constant;
    return is_literal(inferred) ? encode_elements(inferred.type, *constant_dims(inferred), inferred.value)
                                : std::nullopt;
  }

  [[nodiscard]] static bool is_literal(const fact& inferred) {
    return inferred.has_value && has_elements(inferred.type) &&
           std::ranges::all_of(inferred.value, [](element item) { return item.literal().has_value(); });
  }

  [[nodiscard]] bool fold_at_once(node_id id) {
    const node& op = editor_.at(id);
    const bool only_moves = editor_.properties_of(id).constant;
    if (op.outputs.size() != 1 || (!only_moves && size_of(op.outputs[0]) > always_folded)) return false;
    std::optional<tensor> data = known_data(op.outputs[0]);
    if (!data) return false;
    editor_.edit(id, [&](node& visited) { editor_.define(visited.outputs[0], std::move(*data)); });
    ++folded_;
    return true;
  }

  [[nodiscard]] bool is_decided(const node& op) const {
    return std::ranges::all_of(op.outputs, [&](value_id id) { return is_literal(editor_.about(id)); });
  }

  [[nodiscard]] bool is_candidate(node_id id) const {
    const node& op = editor_.at(id);
    if (refused_.contains(id) || editor_.properties_of(id).constant) return false;
    if (is_decided(op)) return true;
    const auto is_at_hand = [&](value_id input) { return is_constant(input) || promised_.contains(input); };
    if (op.inputs.empty() || !std::ranges::all_of(op.inputs, is_at_hand)) return false;
    if (keeps_bytes(id)) return true;
    const auto is_computable = [&](value_id output) {
      return has_elements(editor_.about(output).type) &&
             to_index(editor_.about(output).count().value_or(int64_max)) <= limits::folded_elements;
    };
    return std::ranges::all_of(op.outputs, is_computable) && !has_subgraphs(op) &&
           !editor_.properties_of(id).dequantizing;
  }

  [[nodiscard]] bool keeps_bytes(node_id id) const {
    return editor_.properties_of(id).reshaping || editor_.properties_of(id).identity;
  }

  void promise(node_id id) { promised_.insert(editor_.at(id).outputs.begin(), editor_.at(id).outputs.end()); }

  /// Each in topological order.
  [[nodiscard]] std::vector<std::vector<node_id>> clusters_of(const std::vector<node_id>& candidates) const {
    std::vector<std::size_t> leader(candidates.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto find = [&](std::size_t at) {
      while (leader[at] != at) at = leader[at] = leader[leader[at]];
      return at;
    };
    std::unordered_map<value_id, std::size_t> first_to_touch;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      const node& op = editor_.at(candidates[k]);
      for (const value_list* ports : {&op.inputs, &op.outputs})
        for (const value_id id : *ports)
          if (promised_.contains(id) || (is_constant(id) && id != value_id::none && size_of(id) > always_copied))
            leader[find(k)] = find(first_to_touch.try_emplace(id, k).first->second);
    }
    std::vector<std::vector<node_id>> out(candidates.size());
    for (std::size_t k = 0; k < candidates.size(); ++k) out[find(k)].push_back(candidates[k]);
    std::erase_if(out, [](const std::vector<node_id>& cluster) { return cluster.empty(); });
    return out;
  }

  /// By how many bytes the file grows if the first `count` nodes of a cluster are folded.
  struct prefix {
    std::size_t count = 0;
    std::int64_t growth = 0;
  };

  [[nodiscard]] prefix longest_prefix(std::span<const node_id> cluster) const {
    prefix best, now;
    std::unordered_map<value_id, std::size_t> readers_left;
    std::multiset<std::int64_t> shared;  // the sizes of the large weights that are read here, and stay
    for (const node_id id : cluster) {
      for (const value_id input : editor_.at(id).inputs) {
        if (input == value_id::none || !(is_constant(input) || readers_left.contains(input))) continue;
        const auto [left, is_new] = readers_left.try_emplace(input, editor_.uses(input));
        const bool is_weight = is_constant(input) && size_of(input) > always_copied;
        if (is_new && is_weight) shared.insert(size_of(input));
        if (--left->second > 0) continue;
        now.growth -= size_of(input);
        if (is_weight) shared.erase(shared.find(size_of(input)));
      }
      for (const value_id output : editor_.at(id).outputs) {
        readers_left[output] = editor_.uses(output);
        now.growth += editor_.uses(output) > 0 ? size_of(output) : 0;
      }
      ++now.count;
      if (now.growth <= std::max(room_, always_folded) && (shared.empty() || now.growth < *shared.begin())) best = now;
    }
    return best;
  }

  void fold_cluster(std::vector<node_id> cluster) {
    std::erase_if(cluster, [&](node_id id) { return !editor_.is_alive(id); });
    cluster.resize(longest_prefix(cluster).count);
    outcomes values;
    std::vector<node_id> computed;
    for (const node_id id : cluster)
      if (compute(id, values)) computed.push_back(id);
    if (std::exchange(has_fragile_node_, false) ||
        is_sensitive(std::span(computed).first(longest_prefix(computed).count), values)) {
      std::vector<node_id> exact;
      for (const node_id id : computed) {
        if (values.at(editor_.at(id).outputs[0]).nudged.empty())
          exact.push_back(id);
        else
          refused_.insert(id);
      }
      computed = std::move(exact);
    }
    const prefix chosen = longest_prefix(computed);
    room_ -= chosen.growth;
    folded_ += chosen.count;
    // From the back, so that a node whose readers are all folded just goes.
    for (std::size_t k = chosen.count; k-- > 0;) {
      if (!editor_.is_alive(computed[k])) continue;
      editor_.edit(computed[k], [&](node& op) {
        for (const value_id output : op.outputs) {
          editor_.define(output, std::move(values.at(output).nominal));
          promised_.erase(output);
        }
      });
    }
  }

  [[nodiscard]] bool is_sensitive(std::span<const node_id> computed, const outcomes& values) const {
    std::unordered_map<value_id, std::size_t> read_inside;
    for (const node_id id : computed)
      for (const value_id input : editor_.at(id).inputs) ++read_inside[input];
    for (const node_id id : computed) {
      for (const value_id output : editor_.at(id).outputs) {
        const tensor& nominal = values.at(output).nominal;
        const bool must_keep_bits = read_inside[output] < editor_.uses(output) && is_exact_(id);
        for (const tensor& other : values.at(output).nudged)
          if (must_keep_bits ? nominal.data != other.data : jumps(nominal, other) || strays(nominal, other))
            return true;
      }
    }
    return false;
  }

  /// False if an input is missing, or no kernel can.
  [[nodiscard]] bool compute(node_id id, outcomes& values) {
    const node& op = editor_.at(id);
    if (is_decided(op)) {
      for (const value_id output : op.outputs)
        if (std::optional<tensor> data = known_data(output)) values[output] = {std::move(*data)};
      return std::ranges::all_of(op.outputs, [&](value_id output) { return values.contains(output); });
    }
    if (!std::ranges::all_of(op.inputs, [&](value_id input) { return is_constant(input) || values.contains(input); }))
      return false;
    evaluation nominal = evaluate(id, values, std::nullopt);
    const auto is_doubtful = [&](value_id input) { return values.contains(input) && !values.at(input).nudged.empty(); };
    std::vector<evaluation> variants;
    for (std::size_t way = 0; way < 2 && !nominal.outputs.empty(); ++way) {
      if (std::ranges::any_of(op.inputs, is_doubtful))
        variants.push_back(evaluate(id, values, way));
      else if (!nominal.is_exact)
        variants.push_back(nominal);
    }
    const auto has_failed = [](const evaluation& one) { return one.outputs.empty(); };
    if (has_failed(nominal) || std::ranges::any_of(variants, has_failed)) {
      // Only a nudge has made it fail, as it does a Log of nearly 0, so its inputs have to be the runtime's too.
      has_fragile_node_ = has_fragile_node_ || !has_failed(nominal);
      refused_.insert(id);
      return false;
    }
    for (std::size_t k = 0; k < op.outputs.size(); ++k) {
      outcome& out = values[op.outputs[k]] = {std::move(nominal.outputs[k])};
      for (const evaluation& variant : variants)
        out.nudged.push_back(variant.is_exact ? variant.outputs[k]
                                              : nudged(variant.outputs[k], out.nudged.empty() ? 1 : -1));
    }
    return true;
  }

  /// `way` chooses one of the nudged forms of the inputs.
  [[nodiscard]] evaluation evaluate(node_id id, const outcomes& values, std::optional<std::size_t> way) {
    const node& op = editor_.at(id);
    std::vector<const tensor*> inputs;
    for (const value_id input : op.inputs) {
      const auto found = values.find(input);
      if (found == values.end())
        inputs.push_back(editor_.about(input).constant);
      else
        inputs.push_back(way && !found->second.nudged.empty() ? &found->second.nudged[*way] : &found->second.nominal);
    }
    if (keeps_bytes(id) && op.outputs.size() == 1) {
      evaluation out{{*inputs[0]}};
      out.outputs[0].dims = *constant_dims(editor_.about(op.outputs[0]));
      return out;
    }
    const std::int64_t elements = editor_.about(op.outputs[0]).count().value_or(0);
    if (std::exchange(elements_left_, elements_left_ - elements) < elements) return {};
    return evaluate_node(editor_.operator_of(id), editor_.opset_of(id), op.attributes, inputs, op.outputs.size(),
                         kernel_choice::any);
  }

  graph_editor& editor_;
  std::int64_t& room_;
  function_ref<bool(node_id)> is_exact_;
  std::unordered_set<value_id> promised_;  // the outputs of the candidates
  std::unordered_set<node_id> refused_;
  std::int64_t elements_left_ = limits::all_folded_elements;
  std::size_t folded_ = 0;
  bool has_fragile_node_ = false;  // in the cluster that is being computed
};

}  // namespace graft::detail
