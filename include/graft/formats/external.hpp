// Tensors whose data lies in other files.
#pragma once

#include <graft/formats/file.hpp>
#include <graft/ir/tensor.hpp>
#include <map>
#include <mutex>

namespace graft {

/// Reads external data on demand, and only from inside one folder.
class folder_source final : public tensor_source {
 public:
  explicit folder_source(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The source for a model at `path`.
  [[nodiscard]] static std::shared_ptr<const folder_source> beside(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  [[nodiscard]] result<blob> load(const tensor& wanted) const override;

  [[nodiscard]] bool reads_from(std::string_view folder) const override { return folder_.string() == folder; }

 private:
  [[nodiscard]] result<blob> open(std::string_view location) const;

  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, blob, std::less<>> files_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/external.ipp>
#endif
