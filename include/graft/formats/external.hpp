// Tensors whose data lies in other files.
#pragma once

#include <graft/formats/file.hpp>
#include <graft/ir/tensor.hpp>
#include <map>
#include <mutex>

namespace graft {

/// Reads external data on demand, and only from inside one folder. The exception is Hugging Face's cache, where a model
/// and its data are both links into one folder named `blobs`.
class folder_source final : public tensor_source {
 public:
  explicit folder_source(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The source for a model at `path`.
  [[nodiscard]] static std::shared_ptr<const folder_source> beside(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  [[nodiscard]] result<blob> load(const tensor& wanted) const override;

  [[nodiscard]] bool reads_from(std::string_view folder) const override {
    return blobs_.empty() && folder_.string() == folder;
  }
  [[nodiscard]] std::string model_file() const override { return model_.string(); }
  [[nodiscard]] std::string data_file(const tensor& wanted) const override;

 private:
  [[nodiscard]] result<blob> open(std::string_view location) const;

  std::filesystem::path folder_, model_;
  std::filesystem::path blobs_;  // empty unless the model is a link into such a folder
  mutable std::mutex mutex_;
  mutable std::map<std::string, blob, std::less<>> files_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/external.ipp>
#endif
