// Mapping files into memory, and replacing them whole or not at all.
//
// A file is synced before it is renamed, and a failed rename undoes those before it. So only a crash of the machine or
// a `kill -9` between two renames can leave a model and its data apart.
#pragma once

#include <cstdio>
#include <filesystem>
#include <graft/support/blob.hpp>
#include <graft/support/os.hpp>
#include <graft/support/path.hpp>
#include <graft/support/progress.hpp>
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

/// Files that are written beside their targets, and take their places only on `commit`: all of them, or none. A signal
/// that would end the process waits until the temporary files are gone.
class staged_files {
 public:
  staged_files() = default;
  /// No file gets a permission outside `most`.
  staged_files(std::filesystem::perms most, progress_monitor* monitor) : most_(most), monitor_(monitor) {}
  staged_files(const staged_files&) = delete;
  staged_files& operator=(const staged_files&) = delete;
  ~staged_files();

  /// Appends to `target`, which is either the file of the last call or a new one. A link is followed.
  result<> append(const std::filesystem::path& target, std::string_view bytes);

  result<> commit();

 private:
  struct entry {
    std::filesystem::path target, real, temporary;
    std::filesystem::path backup{};  // of the old file, while a later one may still fail
    bool placed = false;
  };

  result<> open(const std::filesystem::path& target);
  result<> close();
  result<> check_interrupt() const;
  static result<> place(entry& file, bool may_be_undone);
  static void undo(const entry& file);

  detail::os::deferred_signals signals_;  // first, so that they are delivered last
  std::filesystem::perms most_ = std::filesystem::perms::all;
  progress_monitor* monitor_ = nullptr;
  std::size_t written_ = 0;
  std::vector<entry> files_;
  detail::file_handle open_;
};

namespace detail {
/// The absolute name of the directory entry itself: links are resolved in its folder, but not in its last part.
[[nodiscard]] std::filesystem::path entry_of(const std::filesystem::path& path);

/// The entry of `path`, and of each link that it leads through. The last one need not exist.
[[nodiscard]] std::vector<std::filesystem::path> chain_of_links(const std::filesystem::path& path);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/file.ipp>
#endif
