#pragma once

#include <graft/formats/file.hpp>
#include <graft/support/detail/os.hpp>
#include <system_error>

namespace graft {

namespace detail {

[[nodiscard]] inline error system_failure(const char* action, const std::filesystem::path& path,
                                          std::error_code code = {errno, std::generic_category()}) {
  return failure(error_kind::file, {"cannot ", action, " ", quote(path.string()), ": ", code.message()});
}

}  // namespace detail

GRAFT_INLINE result<blob> map_file(const std::filesystem::path& path) {
  std::error_code code;
  const bool regular = std::filesystem::is_regular_file(path, code);
  const std::uintmax_t size = regular ? std::filesystem::file_size(path, code) : 0;
  if (code) return detail::system_failure("read", path, code);
  if (!regular) return failure(error_kind::file, {"cannot read ", quote(path.string()), ": not a regular file"});
  std::optional<blob> bytes = detail::os::map(path, size);
  if (!bytes) return detail::system_failure("read", path);
  return std::move(*bytes);
}

GRAFT_INLINE staged_files::~staged_files() {
  open_.reset();
  std::error_code ignored;
  for (const entry& file : files_) std::filesystem::remove(file.temporary, ignored);
}

GRAFT_INLINE result<> staged_files::append(const std::filesystem::path& target, std::string_view bytes) {
  if (files_.empty() || files_.back().target != target) {
    if (result<> opened = open(target); !opened) return opened;
  }
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), open_.get()) != bytes.size())
    return detail::system_failure("write", target);
  return {};
}

GRAFT_INLINE result<> staged_files::commit() {
  if (result<> closed = close(); !closed) return closed;
  for (const entry& file : files_) {
    std::error_code code;
    std::filesystem::rename(file.temporary, file.real, code);
    if (code) return detail::system_failure("write", file.target, code);
  }
  files_.clear();
  return {};
}

GRAFT_INLINE result<> staged_files::open(const std::filesystem::path& target) {
  if (result<> closed = close(); !closed) return closed;
  std::error_code code;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(target, code);  // a link keeps pointing to the file
  if (code) return detail::system_failure("write", target, code);
  const std::filesystem::file_status old = std::filesystem::status(real, code);
  if (exists(old) && !is_regular_file(old))
    return failure(error_kind::file, {"cannot write ", quote(target.string()), ": not a regular file"});
  const std::filesystem::path temporary =
      real.parent_path() /
      concat({".graft-", detail::os::process_id(), "-", reinterpret_cast<std::uintptr_t>(this), "-", files_.size()});
  open_.reset(detail::os::create_new(temporary, exists(old) ? old.permissions() : std::filesystem::perms{0666}));
  if (!open_) return detail::system_failure("write", target);
  files_.push_back({target, real, temporary});
  if (exists(old)) std::filesystem::permissions(temporary, old.permissions() & std::filesystem::perms::all, code);
  return {};
}

GRAFT_INLINE result<> staged_files::close() {
  if (open_ && std::fclose(open_.release()) != 0) return detail::system_failure("write", files_.back().target);
  return {};
}

}  // namespace graft
