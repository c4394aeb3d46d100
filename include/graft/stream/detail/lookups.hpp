// A lookup at positions that are formulas may only reshape its source. Exporters read a padding mask like that.
#pragma once

#include <graft/define/copier.hpp>
#include <graft/define/define.hpp>
#include <graft/define/formulas.hpp>
#include <graft/stream/detail/reshaping.hpp>

namespace graft::detail {

/// The first output of `op` as a view, if it has the elements of a signal in their order. `maker_of` gives null for a
/// value that is not the first output of a node.
[[nodiscard]] inline std::optional<streamed_value> as_view_of_signal(
    const analysis& known, const node& op, index_formulas& formulas, stream_writer& out,
    function_ref<const node*(value_id)> maker_of, function_ref<const streamed_value*(value_id)> signal_of) {
  constexpr int farthest = 4;
  defined_tensor numbering{.symbols = &known.space().symbols};
  shape dims = known[op.outputs[0]].dims;
  std::vector<expr> position, moving;
  for (expr& size : dims) {
    size = simplified(size);
    position.push_back(identical(size, 1) ? 0
                                          : moving.emplace_back(numbering.symbols->index(numbering.levels++, size)));
  }
  const node* reader = &op;
  for (int count = 0; count < farthest && reader != nullptr; ++count) {
    const result<defined_tensor> defined = definition_of(known, *reader);
    if (!defined) return std::nullopt;
    const auto fold = [](scalar_parts parts) { return fold_part(std::move(parts)); };
    const auto inlined = [&](scalar_parts parts) {
      const defined_tensor* formula =
          parts.kind == scalar_kind::load ? formulas.of(reader->inputs[parts.source]) : nullptr;
      return formula != nullptr ? tree_copier(numbering, fold).element_at(formula->stages[0], parts.indices)
                                : fold(std::move(parts));
    };
    const scalar element = tree_copier(numbering, inlined).element_at(defined->stages[0], position);
    if (decompose(element).kind != scalar_kind::load) return std::nullopt;
    const value_id source = reader->inputs[decompose(element).source];
    position = decompose(element).indices;
    reader = maker_of(source);
    const streamed_value* signal = signal_of(source);
    if (signal == nullptr || signal->is_folded() || signal->views >= limits::stream_views) continue;
    std::vector<expr> own;
    for (std::size_t dim = 0; dim < position.size(); ++dim)
      if (!identical(signal->dims[dim], 1))
        own.push_back(is_index(position[dim]) && identical(extent_of(position[dim]), signal->dims[dim]) ? position[dim]
                                                                                                        : expr());
    if (!identical(own, moving)) return std::nullopt;
    streamed_value made = *signal;
    made.dims = dims;
    made.dim = to_index(std::ranges::find_if(dims, is_formula(signal->length)) - dims.begin());
    return reshaped_view(out, *signal, made);
  }
  return std::nullopt;
}

}  // namespace graft::detail
