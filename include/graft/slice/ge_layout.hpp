// GE's conventions for slices: the `_data_slice` attribute, and storage layouts.
#pragma once

#include <graft/slice/single.hpp>

namespace graft {

inline constexpr std::string_view data_slice_attribute = "_data_slice";

/// GE's ranges include their last position; graft's do not.
result<data_slice> read_data_slice(const descriptor& port);

result<> write_data_slice(descriptor& port, const data_slice& slices);

/// A tensor as its framework saw it, and as GE stores it.
struct tensor_layout {
  std::string origin_format, storage_format;
  std::vector<std::int64_t> origin_dims, storage_dims;
  /// A letter for each dim, where the origin has fewer dims than its format: "C" for a bias.
  std::string origin_letters{};

  static result<tensor_layout> of(const descriptor& port);

  /// Where an origin dim is stored: in one dim, or as a number of blocks and the size of a block.
  [[nodiscard]] result<std::vector<std::size_t>> stored_at(std::size_t dim) const;

 private:
  [[nodiscard]] std::vector<std::size_t> locate(std::size_t dim) const;
};

/// A range on a blocked dim grows to whole blocks.
result<data_slice> to_storage(const tensor_layout& layout, const data_slice& origin);

result<data_slice> to_origin(const tensor_layout& layout, data_slice stored);

/// The axis in terms of stored dims. A blocked dim is cut between blocks, where its kind allows a padded last block.
result<axis_description> to_storage(axis_description along, std::span<const tensor_layout> inputs,
                                    std::span<const tensor_layout> outputs);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/ge_layout.ipp>
#endif
