#pragma once

#include <graft/slice/ge_layout.hpp>

namespace graft {

GRAFT_INLINE result<data_slice> read_data_slice(const descriptor& port) {
  const auto* rows = port.attributes.get<std::vector<std::vector<std::int64_t>>>(data_slice_attribute);
  if (rows == nullptr) return failure({"the descriptor has no ", data_slice_attribute});
  data_slice out;
  for (const std::vector<std::int64_t>& row : *rows) {
    if (!row.empty() && (row.size() != 2 || row[1] == int64_max))
      return failure({"expected a first and a last position in ", data_slice_attribute, ", found [", join(row), "]"});
    out.push_back(row.empty() ? std::nullopt : std::optional(range{row[0], row[1] + 1}));
  }
  return out;
}

GRAFT_INLINE result<> write_data_slice(descriptor& port, const data_slice& slices) {
  std::vector<std::vector<std::int64_t>> rows;
  for (const std::optional<range>& part : slices) {
    if (part && (!part->begin.is_constant() || !part->end.is_constant() || part->proved_empty()))
      return failure({data_slice_attribute, " cannot hold the range ", *part});
    rows.push_back(part ? std::vector<std::int64_t>{part->begin.offset(), part->end.offset() - 1}
                        : std::vector<std::int64_t>());
  }
  port.attributes.set(data_slice_attribute, std::move(rows));
  return {};
}

GRAFT_INLINE result<tensor_layout> tensor_layout::of(const descriptor& port) {
  const auto* format = port.attributes.get<std::string>("origin_format");
  const auto* dims = port.attributes.get<std::vector<std::int64_t>>("origin_shape");
  const auto* letters = port.attributes.get<std::string>("_infer_reshape_type");
  if (format == nullptr || dims == nullptr || !port.dims)
    return failure({"the descriptor lacks a shape, an origin shape or an origin format"});
  return tensor_layout{*format, port.layout, *dims, *port.dims, letters != nullptr ? *letters : ""};
}

GRAFT_INLINE result<std::vector<std::size_t>> tensor_layout::stored_at(std::size_t dim) const {
  std::vector<std::size_t> found = dim < origin_dims.size() ? locate(dim) : std::vector<std::size_t>();
  if (found.empty() || found.back() >= storage_dims.size() || (found.size() == 2 && storage_dims[found[1]] < 1))
    return failure({"dim ", dim, " of ", printable(origin_format), "[", join(origin_dims), "] has no place in ",
                    printable(storage_format), "[", join(storage_dims), "]"});
  return found;
}

GRAFT_INLINE std::vector<std::size_t> tensor_layout::locate(std::size_t dim) const {
  const std::size_t rank = origin_dims.size();
  if (origin_format == storage_format) return {dim};
  if (storage_format == "FRACTAL_NZ")
    return rank < 2          ? std::vector<std::size_t>()
           : dim + 2 < rank  ? std::vector{dim}
           : dim + 2 == rank ? std::vector{rank - 1, rank}
                             : std::vector{rank - 2, rank + 1};
  const std::string& letters = origin_letters.size() == rank ? origin_letters : origin_format;
  const bool blocked = storage_format == "NC1HWC0" || storage_format == "NC1HWC0_C04" || storage_format == "NDC1HWC0";
  const std::string stored = !blocked ? storage_format : storage_format[1] == 'D' ? "NDCHW" : "NCHW";
  const auto plain = [](std::string_view name) {
    return name.size() >= 4 && name.find_first_not_of("NCDHW") == std::string_view::npos;
  };
  if (letters.size() != rank || !plain(origin_format) || !plain(stored) ||
      stored.find(letters[dim]) == std::string::npos)
    return {};
  return blocked && letters[dim] == 'C' ? std::vector{stored.find('C'), stored.size()}
                                        : std::vector{stored.find(letters[dim])};
}

GRAFT_INLINE result<data_slice> to_storage(const tensor_layout& layout, const data_slice& origin) {
  data_slice out(layout.storage_dims.size());
  for (std::size_t dim = 0; dim < origin.size(); ++dim) {
    if (!origin[dim]) continue;
    const result<std::vector<std::size_t>> place = layout.stored_at(dim);
    if (!place) return place.error();
    const std::int64_t block = place->size() == 2 ? layout.storage_dims[place->back()] : 1;
    out[place->front()] = range{floor_div(origin[dim]->begin, block), ceil_div(origin[dim]->end, block)};
  }
  return out;
}

GRAFT_INLINE result<data_slice> to_origin(const tensor_layout& layout, data_slice stored) {
  if (stored.size() != layout.storage_dims.size())
    return failure({"expected a slice of ", layout.storage_dims.size(), " dims, found ", stored.size()});
  data_slice out(layout.origin_dims.size());
  for (std::size_t dim = 0; dim < out.size(); ++dim) {
    const result<std::vector<std::size_t>> place = layout.stored_at(dim);
    if (!place) return place.error();
    const std::optional<range> part = std::exchange(stored[place->front()], std::nullopt);
    const std::int64_t block = place->size() == 2 ? layout.storage_dims[place->back()] : 1,
                       extent = layout.origin_dims[dim];
    if (part) out[dim] = range{part->begin * block, extent < 0 ? part->end * block : min(part->end * block, extent)};
  }
  if (std::ranges::any_of(stored, [](const std::optional<range>& part) { return part.has_value(); }))
    return failure({"a range inside a block has no counterpart in the origin format"});
  return out;
}

GRAFT_INLINE result<axis_description> to_storage(axis_description along, std::span<const tensor_layout> inputs,
                                                 std::span<const tensor_layout> outputs) {
  std::optional<std::int64_t> common_block;
  for (auto [cuts, layouts] : {std::pair(&along.inputs, inputs), std::pair(&along.outputs, outputs)}) {
    for (cut& at : *cuts) {
      if (at.port >= layouts.size()) return failure({"there is no layout for port ", at.port});
      const result<std::vector<std::size_t>> place = layouts[at.port].stored_at(at.dim);
      if (!place) return place.error();
      const std::int64_t block = place->size() == 2 ? layouts[at.port].storage_dims[place->back()] : 1;
      const combine pieces = along.kind.pieces;
      if (block != 1 && (along.kind.overhangs || pieces == combine::weighted_mean || pieces == combine::select_again ||
                         pieces == combine::product))
        return failure({"a ", along.kind.name, " axis cannot be cut in a blocked dim"});
      if (common_block.value_or(block) != block) return failure({"the tensors of the axis are blocked differently"});
      common_block = block;
      at.dim = place->front();
    }
  }
  return along;
}

}  // namespace graft
