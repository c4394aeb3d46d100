// Merging equal constants and equal nodes. Equal means equal bits, so 0.0 is not -0.0.
//
// Both keep the first of each kind under a hash, and replace a later one only after comparing it in full. Nodes are
// visited in order, so the inputs of two twins have been merged by then, and whole chains collapse in one sweep.
#pragma once

#include <graft/rewrite/editor.hpp>
#include <unordered_map>

namespace graft::detail {

/// False for a tensor whose elements graft could not decode, or that has too few.
[[nodiscard]] inline bool is_decoded(const tensor& data) {
  if (data.storage == tensor_storage::external) return true;
  if (data.type == dtype::string) return checked_product(data.dims) == to_signed(data.strings.size());
  return data.byte_size() == to_signed(data.data.size());
}

[[nodiscard]] inline bool same_tensor(const tensor& a, const tensor& b) {
  return a.type == b.type && a.dims == b.dims && is_decoded(a) && is_decoded(b) && a.data == b.data &&
         a.strings == b.strings && a.external == b.external;
}

/// Of all but the bytes.
[[nodiscard]] inline std::uint64_t hash_outline(const tensor& data) {
  auto hash = static_cast<std::uint64_t>(data.type);
  for (const auto& [key, text] : data.external) hash = mix(hash, hash_text(text));
  for (const std::string& text : data.strings) hash = mix(hash, hash_text(text));
  for (const std::int64_t dim : data.dims) hash = mix(hash + 1, static_cast<std::uint64_t>(dim));
  return hash;
}

[[nodiscard]] inline std::uint64_t hash_whole(const tensor& data) {
  return mix(hash_outline(data), hash_text(data.data.view()));
}

class equal_constants {
 public:
  explicit equal_constants(graph_editor& editor) : editor_(editor) {}

  /// Replaces each constant that `op` reads by the first that equals it, and counts them.
  [[nodiscard]] std::size_t share(const node& op) {
    std::size_t shared = 0;
    for (const value_id input : op.inputs) {
      const tensor* data = editor_.about(input).constant;
      if (data == nullptr || editor_.keeps_name(input)) continue;
      seen_.resize(std::max(seen_.size(), to_index(input) + 1));
      if (seen_[to_index(input)] || !is_decoded(*data)) continue;
      seen_[to_index(input)] = true;
      if (const value_id first = first_like(input); first != input) {
        editor_.replace(input, first);
        ++shared;
      }
    }
    return shared;
  }

 private:
  [[nodiscard]] const tensor& data_of(value_id id) const { return *editor_.about(id).constant; }

  /// Samples tell nearly all weights apart without reading them. Only those with equal samples are hashed whole.
  [[nodiscard]] value_id first_like(value_id id) {
    constexpr std::size_t samples = 8, width = 64;
    const std::string_view bytes = data_of(id).data.view();
    std::uint64_t hash = hash_outline(data_of(id));
    for (std::size_t at = 0; at < bytes.size(); at += std::max(width, bytes.size() / samples))
      hash = mix(hash, hash_text(bytes.substr(at, width)));
    const auto [unhashed, is_alone] = by_samples_.try_emplace(hash, id);
    if (is_alone) return id;
    if (unhashed->second != value_id::none) (void)first_with_bytes(std::exchange(unhashed->second, value_id::none));
    return first_with_bytes(id);
  }

  [[nodiscard]] value_id first_with_bytes(value_id id) {
    const value_id first = by_bytes_.try_emplace(hash_whole(data_of(id)), id).first->second;
    return first == id || same_tensor(data_of(first), data_of(id)) ? first : id;
  }

  graph_editor& editor_;
  std::vector<bool> seen_;  // by value
  std::unordered_map<std::uint64_t, value_id> by_samples_, by_bytes_;
};

/// The bits of a number or of a list of numbers; nothing for other kinds.
[[nodiscard]] inline std::optional<std::string_view> bits_of(const attribute_value& value) {
  const auto view = []<class T>(const T* first, std::size_t count) {
    return std::string_view(reinterpret_cast<const char*>(first), count * sizeof(T));
  };
  if (const auto* number = value.get<std::int64_t>()) return view(number, 1);
  if (const auto* number = value.get<float>()) return view(number, 1);
  if (const auto* list = value.get<std::vector<std::int64_t>>()) return view(list->data(), list->size());
  if (const auto* list = value.get<std::vector<float>>()) return view(list->data(), list->size());
  if (const auto* text = value.get<std::string>()) return *text;
  return std::nullopt;
}

/// False for the kinds that are not compared, such as graphs.
[[nodiscard]] inline bool is_comparable(const attribute& entry) {
  const auto* data = entry.value.get<tensor>();
  return data != nullptr ? is_decoded(*data) : bits_of(entry.value) || entry.value.kind() == attribute_kind::strings;
}

/// Requires that `a` is comparable.
[[nodiscard]] inline bool same_value(const attribute_value& a, const attribute_value& b) {
  if (a.kind() != b.kind()) return false;
  if (const auto* data = a.get<tensor>()) return same_tensor(*data, *b.get<tensor>());
  if (const auto* texts = a.get<std::vector<std::string>>()) return *texts == *b.get<std::vector<std::string>>();
  return bits_of(a) == bits_of(b);
}

[[nodiscard]] inline std::uint64_t hash_of(const attribute& entry) {
  std::uint64_t hash = mix(hash_text(entry.name), hash_text(bits_of(entry.value).value_or("")));
  if (const auto* data = entry.value.get<tensor>()) hash = mix(hash, hash_whole(*data));
  if (const auto* texts = entry.value.get<std::vector<std::string>>())
    for (const std::string& text : *texts) hash = mix(hash + 1, hash_text(text));
  return hash;
}

class common_nodes {
 public:
  explicit common_nodes(graph_editor& editor) : editor_(editor) {}

  /// Replaces the visited node if another computes the same.
  [[nodiscard]] bool merge(const node& op) {
    if (op.outputs.empty() || editor_.properties_of(editor_.visited()).constant || editor_.is_renaming(op) ||
        !editor_.can_replace_outputs(op) || !std::ranges::all_of(op.attributes, is_comparable))
      return false;
    std::uint64_t hash = hash_text(op.type);
    for (const value_id id : op.inputs) hash = mix(hash, to_index(id));
    for (const attribute& entry : op.attributes) hash += hash_of(entry);  // in any order
    // One node is kept for each hash, so that twins which have died cannot pile up.
    std::uint32_t place = by_hash_.find(hash, [&](std::uint32_t k) { return latest_[k].first == hash; });
    if (place == hash_index::none) {
      place = static_cast<std::uint32_t>(latest_.size());
      latest_.emplace_back(hash, editor_.visited());
      by_hash_.insert(hash, place);
    }
    node_id& twin = latest_[place].second;
    if (twin == editor_.visited()) return false;
    if (!editor_.is_alive(twin) || !is_twin(editor_.at(twin), op)) {
      twin = editor_.visited();
      return false;
    }
    for (std::size_t k = 0; k < op.outputs.size(); ++k)
      if (op.outputs[k] != value_id::none) editor_.replace(op.outputs[k], editor_.at(twin).outputs[k]);
    return true;
  }

 private:
  [[nodiscard]] static bool is_twin(const node& a, const node& b) {
    const auto shared = [&](const attribute& entry) {
      const attribute* other = a.attributes.find(entry.name);
      return other != nullptr && same_value(entry.value, other->value);
    };
    const auto same_presence = [](value_id x, value_id y) { return (x == value_id::none) == (y == value_id::none); };
    return a.type == b.type && canonical_domain(a.domain) == canonical_domain(b.domain) && a.inputs == b.inputs &&
           a.attributes.size() == b.attributes.size() &&
           std::equal(a.outputs.begin(), a.outputs.end(), b.outputs.begin(), b.outputs.end(), same_presence) &&
           std::ranges::all_of(b.attributes, shared);
  }

  graph_editor& editor_;
  std::vector<std::pair<std::uint64_t, node_id>> latest_;
  hash_index by_hash_;  // into `latest_`
};

}  // namespace graft::detail
