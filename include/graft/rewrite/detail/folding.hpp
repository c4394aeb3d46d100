// Folding what constants decide, and merging what is equal.
#pragma once

#include <graft/rewrite/rewrite.hpp>

namespace graft::detail {

/// The largest tensor that a kernel computes while folding.
inline constexpr std::size_t most_folded_elements = std::size_t{1} << 20;

[[nodiscard]] inline bool same_tensor(const tensor& a, const tensor& b) {
  return a.type == b.type && a.dims == b.dims && a.data == b.data && a.strings == b.strings && a.external == b.external;
}

class folder {
 public:
  /// `growth` is how many bytes larger than its inputs a folded tensor may be.
  folder(graph_editor& editor, std::size_t growth) : editor_(editor), growth_(growth) {}

  /// Makes `op` read the first of equal constants.
  void share_constants(node& op) {
    for (value_id& input : op.inputs) {
      const tensor* data = editor_.about(input).constant;
      if (data == nullptr) continue;
      if (to_index(input) >= shared_.size()) shared_.resize(2 * to_index(input) + 1, value_id::none);
      value_id& first = shared_[to_index(input)];
      if (first == value_id::none) first = first_like(*data, input);
      if (std::exchange(input, first) != first) editor_.touch();
    }
  }

  /// True if every output has been replaced by a constant.
  bool fold(const node& op) {
    const auto named = [&](value_id id) { return id == value_id::none || editor_.keeps_name(id); };
    const bool stays_node = std::any_of(op.outputs.begin(), op.outputs.end(), named) ||
                            !initializers_are_overridable(editor_.known().source());
    if (op.type == "Constant" && stays_node) return false;
    std::size_t budget = growth_;
    bool all_constant = true;
    for (const value_id id : op.inputs) {
      const tensor* data = editor_.about(id).constant;
      all_constant = all_constant && (data != nullptr || id == value_id::none);
      if (data != nullptr && editor_.uses(id) <= 1) budget += data->data.size();
    }
    std::vector<tensor> results;
    for (const value_id id : op.outputs) {
      if (id == value_id::none) return false;
      std::optional<tensor> data = known_data(op, editor_.about(id));
      if (!data && all_constant && op.outputs.size() == 1) data = computed(op, budget);
      if (!data || (data->data.size() > budget && op.type != "Constant" && op.type != "Identity")) return false;
      results.push_back(std::move(*data));
    }
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (stays_node)
        editor_.insert({"Constant", {}, {op.outputs[k]}, {{"value", std::move(results[k])}}});
      else
        editor_.replace(op.outputs[k], editor_.constant(std::move(results[k]), editor_.name(op.outputs[k])));
    }
    editor_.erase();
    return true;
  }

  /// True if an earlier node computes the same.
  bool merge(const node& op) {
    if (!editor_.can_replace_outputs(op)) return false;
    // The node before is noted only now, since it may have been rewritten away.
    if (editor_.producer(last_seen_.second) != nullptr) remember(seen_, last_seen_.first, last_seen_.second);
    last_seen_.second = value_id::none;
    std::uint64_t hash = std::hash<std::string>{}(op.type);
    for (const value_id id : op.inputs) hash = mix(hash, to_index(id));
    for (const attribute& entry : op.attributes) hash += hash_of(entry.value);
    const value_id twin{
        seen_.find(hash, [&](std::uint32_t id) { return is_twin(editor_.producer(value_id{id}), op); })};
    if (twin == value_id::none) {
      if (!op.outputs.empty() && op.outputs[0] != value_id::none &&
          std::all_of(op.attributes.begin(), op.attributes.end(),
                      [](const attribute& entry) { return same_value(entry.value, entry.value); }))
        last_seen_ = {hash, op.outputs[0]};
      return false;
    }
    const value_list results = editor_.producer(twin)->outputs;
    for (std::size_t k = 0; k < op.outputs.size(); ++k)
      if (op.outputs[k] != value_id::none) editor_.replace(op.outputs[k], results[k]);
    return true;
  }

 private:
  [[nodiscard]] std::optional<tensor> known_data(const node& op, const fact& known) const {
    const std::optional<std::vector<std::int64_t>> dims = known.trusted ? std::nullopt : constant_dims(known);
    if (!dims) return std::nullopt;
    if (known.constant != nullptr) return *known.constant;
    const tensor* source = op.inputs.empty() ? nullptr : editor_.about(op.inputs[0]).constant;
    if (source != nullptr &&
        (op.type == "Reshape" || op.type == "Flatten" || op.type == "Squeeze" || op.type == "Unsqueeze")) {
      tensor reshaped = *source;
      reshaped.dims = *dims;
      return reshaped;
    }
    return known.has_value ? encode_elements(known.type, *dims, known.value) : std::nullopt;
  }

  /// Runs the node's kernel on tensors that are too large for the analysis.
  [[nodiscard]] std::optional<tensor> computed(const node& op, std::size_t budget) const {
    const fact& wanted = editor_.about(op.outputs[0]);
    const inference_table::row found = editor_.operator_of(op);
    if (!has_elements(wanted.type) || !wanted.count() ||
        to_index(*wanted.count()) > budget / to_index(info(wanted.type).bits / 8))
      return std::nullopt;
    workspace scratch;
    scratch.limits.elements = most_folded_elements;
    operator_call given{{}, op.attributes, 1, editor_.opset()};
    for (const value_id id : op.inputs)
      given.inputs.push_back(id == value_id::none ? editor_.about(id)
                                                  : scratch.constant_of(*editor_.about(id).constant));
    const result<std::vector<fact>> out = infer_call(scratch, *found.decl, *found.entry, given);
    return out && out->front().has_value ? encode_elements(wanted.type, *constant_dims(wanted), out->front().value)
                                         : std::nullopt;
  }

  /// Samples of the bytes tell nearly all tensors apart without reading them.
  [[nodiscard]] static std::uint64_t hash_of(const tensor& data) {
    std::uint64_t hash = mix(static_cast<std::uint64_t>(data.type), data.data.size());
    for (std::size_t at = 0; at < data.data.size(); at += std::max<std::size_t>(64, data.data.size() / 64))
      hash = mix(hash, std::hash<std::string_view>{}(data.data.view().substr(at, 64)));
    for (const auto& [key, text] : data.external) hash = mix(hash, std::hash<std::string>{}(text));
    for (const std::string& text : data.strings) hash = mix(hash, std::hash<std::string>{}(text));
    for (const std::int64_t dim : data.dims) hash = mix(hash, static_cast<std::uint64_t>(dim));
    return hash;
  }

  value_id first_like(const tensor& data, value_id id) {
    const std::uint64_t hash = hash_of(data);
    const value_id twin{constants_.find(
        hash, [&](std::uint32_t old) { return same_tensor(*editor_.about(value_id{old}).constant, data); })};
    if (twin != value_id::none) return twin;
    remember(constants_, hash, id);
    return id;
  }

  static void remember(hash_index& index, std::uint64_t hash, value_id id) {
    index.insert(hash, static_cast<std::uint32_t>(id));
  }

  [[nodiscard]] static std::uint64_t hash_of(const attribute_value& value) {
    std::uint64_t hash = value.get<std::int64_t>() != nullptr
                             ? mix(1, static_cast<std::uint64_t>(*value.get<std::int64_t>()))
                         : value.get<float>() != nullptr ? std::hash<float>{}(*value.get<float>())
                                                         : 0;
    if (const auto* list = value.get<std::vector<std::int64_t>>())
      for (const std::int64_t item : *list) hash = mix(hash + 1, static_cast<std::uint64_t>(item));
    if (const auto* data = value.get<tensor>()) hash = hash_of(*data);
    if (const auto* text = value.get<std::string>()) hash = std::hash<std::string>{}(*text);
    return hash;
  }

  /// False for the kinds that are not compared, such as graphs.
  [[nodiscard]] static bool same_value(const attribute_value& a, const attribute_value& b) {
    const auto equal_as = [&]<class T>(const T* own) {
      return own != nullptr && b.get<T>() != nullptr && *own == *b.get<T>();
    };
    if (a.get<tensor>() != nullptr)
      return b.get<tensor>() != nullptr && same_tensor(*a.get<tensor>(), *b.get<tensor>());
    return equal_as(a.get<std::int64_t>()) || equal_as(a.get<float>()) || equal_as(a.get<std::string>()) ||
           equal_as(a.get<std::vector<std::int64_t>>()) || equal_as(a.get<std::vector<float>>()) ||
           equal_as(a.get<std::vector<std::string>>());
  }

  [[nodiscard]] static bool is_twin(const node* a, const node& b) {
    const auto shared = [&](const attribute& entry) {
      return b.attributes.find(entry.name) != nullptr && same_value(entry.value, b.attributes.find(entry.name)->value);
    };
    const auto same_presence = [](value_id x, value_id y) { return (x == value_id::none) == (y == value_id::none); };
    return a != nullptr && a->type == b.type && canonical_domain(a->domain) == canonical_domain(b.domain) &&
           a->inputs == b.inputs && a->attributes.size() == b.attributes.size() &&
           std::equal(a->outputs.begin(), a->outputs.end(), b.outputs.begin(), b.outputs.end(), same_presence) &&
           std::all_of(a->attributes.begin(), a->attributes.end(), shared);
  }

  graph_editor& editor_;
  std::size_t growth_;
  std::vector<value_id> shared_;  // by constant, the first that equals it
  hash_index constants_, seen_;   // of values; a node goes by its first output
  std::pair<std::uint64_t, value_id> last_seen_{0, value_id::none};
};

}  // namespace graft::detail
