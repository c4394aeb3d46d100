// Mapping files into memory, and replacing them whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <graft/support/blob.hpp>
#include <graft/support/text.hpp>
#include <vector>

namespace graft {

namespace detail {

struct close_file {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};
using file_handle = std::unique_ptr<std::FILE, close_file>;
}  // namespace detail

/// The bytes of a file. Pages are read only when they are touched.
result<blob> map_file(const std::filesystem::path& path);

/// Files that are written beside their targets, and take their places only on `commit`.
class staged_files {
 public:
  staged_files() = default;
  staged_files(const staged_files&) = delete;
  staged_files& operator=(const staged_files&) = delete;
  ~staged_files();

  /// Appends to `target`, which is either the file of the last call or a new one.
  result<> append(const std::filesystem::path& target, std::string_view bytes);

  result<> commit();

 private:
  struct entry {
    std::filesystem::path target, real, temporary;
  };

  result<> open(const std::filesystem::path& target);

  result<> close();

  std::vector<entry> files_;
  detail::file_handle open_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/file.ipp>
#endif
