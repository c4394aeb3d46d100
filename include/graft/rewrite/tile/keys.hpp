// The keys that a tile of banded attention reads.
#pragma once

#include <graft/infer/node_call.hpp>
#include <graft/slice/axis.hpp>
#include <graft/slice/band.hpp>
#include <graft/slice/masks.hpp>

namespace graft::detail::tiling {

/// A node that reduces over keys can do without those that lie further from its queries than `back` and `ahead`.
struct key_axis {
  std::map<std::size_t, std::size_t> inputs{};  // by port, the dim of the keys
  std::optional<std::size_t> output{};          // as a softmax has it
  expr extent{};
  std::int64_t back = 0, ahead = 0;
};

/// It refers to the analysis.
class key_axes {
 public:
  explicit key_axes(const analysis& known)
      : known_(known),
        masks_(known, mask_reading::exact),
        query_(known.space().symbols.symbol("query?", {0, limits::stream_length}, symbol_origin::lost)),
        key_(known.space().symbols.symbol("key?", {0, limits::stream_length}, symbol_origin::lost)) {}

  /// Null unless the node has a band for the queries along this dim of its output.
  [[nodiscard]] const key_axis* of(const node& op, std::size_t queries) {
    const defined_tensor* visible = masks_.visible_part(op);
    if (visible == nullptr) return nullptr;
    const auto [entry, is_new] = found_.try_emplace({&op, queries});
    if (is_new) entry->second = find(op, *visible, visible->indices()[queries]);
    return entry->second ? &*entry->second : nullptr;
  }

 private:
  [[nodiscard]] std::optional<key_axis> find(const node& op, const defined_tensor& visible, expr query) {
    const std::vector<const scalar_parts*> all = parts_of(visible.element());
    key_axis out{.extent = extent_of(query)};
    std::vector<expr> keys;
    condition hidden = true;
    for (const scalar_parts* parts : all) {
      if (parts->kind != scalar_kind::reduction || !mentions(parts->when.form(), query)) continue;
      const expr key = keys.emplace_back(parts->indices[0]);
      if (parts->indices.size() != 1 || !identical(extent_of(key), out.extent)) return std::nullopt;
      hidden = hidden && !condition(substitute(substitute(parts->when.form(), key, key_), query, query_));
    }
    if (keys.empty() || !hidden.known() || !find_dims(visible, keys, out) || !takes_fewer(op, out)) return std::nullopt;
    auto band = bands_.find(hidden.form());
    if (band == bands_.end()) band = bands_.emplace(hidden.form(), key_band::of(hidden, query_, key_)).first;
    if (!band->second || !band->second->most_back()) return std::nullopt;
    out.back = band->second->most_back().value_or(0);
    out.ahead = band->second->most_ahead();
    return out;
  }

  /// False unless each dim that is read at a key is only read at keys, or along one dim of the output.
  [[nodiscard]] static bool find_dims(const defined_tensor& visible, std::vector<expr> keys, key_axis& out) {
    std::vector<const scalar_parts*> loads = parts_of(visible.element());
    std::erase_if(loads, [](const scalar_parts* one) { return one->kind != scalar_kind::load; });
    for (const scalar_parts* load : loads)
      for (std::size_t dim = 0; dim < load->indices.size(); ++dim)
        if (is_among(load->indices[dim], keys)) out.inputs.emplace(load->source, dim);
    for (const scalar_parts* load : loads) {
      if (!out.inputs.contains(load->source) || out.output) continue;
      const auto own = std::ranges::find_if(visible.indices(), is_formula(load->indices[out.inputs.at(load->source)]));
      if (own == visible.indices().end()) continue;
      out.output = to_index(own - visible.indices().begin());
      keys.push_back(*own);
    }
    return std::ranges::all_of(loads, [&](const scalar_parts* load) {
      for (std::size_t dim = 0; dim < load->indices.size(); ++dim) {
        const bool has_keys = out.inputs.contains(load->source) && out.inputs.at(load->source) == dim;
        const auto is_key = [&](expr index) { return is_among(index, keys); };
        if (has_keys ? !is_key(load->indices[dim]) : any_symbol(load->indices[dim], is_key)) return false;
      }
      return true;
    });
  }

  /// Whether the node computes neither with the number of its keys, nor with any position.
  [[nodiscard]] bool takes_fewer(const node& op, const key_axis& keys) const {
    node_call fewer(known_, op);
    const expr count = known_.space().fresh("keys", symbol_origin::lost, {2, limits::stream_length});
    const auto resize = [&](fact& value, std::size_t dim) {
      value = known_.space().tensor_of(value.type, math::with(value.dims, dim, count));
    };
    for (const auto& [port, dim] : keys.inputs) resize(fewer.inputs[port], dim);
    if (keys.output) resize(fewer.outputs[0], *keys.output);
    const result<defined_tensor> defined = define(fewer.found.row.entry->define, fewer.state, 0);
    const auto moves = [&](expr formula) { return has_index(formula) || mentions(formula, count); };
    return defined && std::ranges::all_of(defined->stages, [&](const tensor_stage& stage) {
             return std::ranges::none_of(parts_of(stage.element), [&](const scalar_parts* one) {
               return moves(one->formula) || moves(one->when.form());
             });
           });
  }

  const analysis& known_;
  masked_nodes masks_;
  expr query_, key_;
  std::map<std::pair<const node*, std::size_t>, std::optional<key_axis>> found_;
  std::unordered_map<expr, result<key_band>> bands_;  // by what they hide
};

}  // namespace graft::detail::tiling
