// The files that a model was read from, and what saving may do to them.
#pragma once

#include <filesystem>
#include <graft/ir/model.hpp>
#include <set>

namespace graft {

struct source_files {
  std::filesystem::path model{};
  std::set<std::filesystem::path> data{};
};

/// As far as the model's tensors tell. One without external data does not know its own file.
[[nodiscard]] source_files files_of(const model& source);

namespace detail {
/// Only saving a model under its own name may replace the source, and nothing may replace its data.
class source_guard {
 public:
  source_guard(const source_files& source, const std::filesystem::path& output);

  result<> check_output() const;
  /// For an output that refers to external data.
  result<> check_output_with_data() const;
  /// Those that leave a copy of the weights no more readable than any of the source's files.
  [[nodiscard]] std::filesystem::perms most_permissions() const { return permissions_; }

 private:
  void add(const std::filesystem::path& file, std::set<std::filesystem::path>& entries);

  std::filesystem::path output_;
  std::set<std::filesystem::path> model_, data_;  // each file, and each link on the way to it
  std::filesystem::perms permissions_ = std::filesystem::perms::all;
  bool in_place_;
};
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/source_files.ipp>
#endif
