#pragma once

#include <graft/formats/file.hpp>

namespace graft {

namespace detail {

[[nodiscard]] inline error system_failure(const char* action, const std::filesystem::path& path, int code = errno) {
  return failure(error_kind::file,
                 {"cannot ", action, " ", quote(path.native()), ": ", std::generic_category().message(code)});
}

}  // namespace detail

GRAFT_INLINE result<blob> map_file(const std::filesystem::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return detail::system_failure("read", path);
  if (!S_ISREG(status.st_mode))
    return failure(error_kind::file, {"cannot read ", quote(path.native()), ": not a regular file"});
  const detail::file_handle file(std::fopen(path.c_str(), "rbe"));
  if (!file) return detail::system_failure("read", path);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return blob();
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, ::fileno(file.get()), 0);
  if (start == MAP_FAILED) return detail::system_failure("read", path);  // NOLINT(performance-no-int-to-ptr)
  return blob(std::shared_ptr<void>(start, [size](void* mapped) { ::munmap(mapped, size); }),
              {static_cast<const char*>(start), size});
}

GRAFT_INLINE staged_files::~staged_files() {
  for (const entry& file : files_) (void)std::remove(file.temporary.c_str());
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
  for (const entry& file : files_)
    if (std::rename(file.temporary.c_str(), file.real.c_str()) != 0)
      return detail::system_failure("write", file.target);
  files_.clear();
  return {};
}

GRAFT_INLINE result<> staged_files::open(const std::filesystem::path& target) {
  if (result<> closed = close(); !closed) return closed;
  std::error_code code;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(target, code);  // a link keeps pointing to the file
  struct stat old {};
  const bool exists = ::stat(real.c_str(), &old) == 0;
  if (code) return detail::system_failure("write", target, code.value());
  if (exists && !S_ISREG(old.st_mode))
    return failure(error_kind::file, {"cannot write ", quote(target.native()), ": not a regular file"});
  const std::filesystem::path temporary =
      real.parent_path() /
      concat({".graft-", ::getpid(), "-", reinterpret_cast<std::uintptr_t>(this), "-", files_.size()});
  open_.reset(std::fopen(temporary.c_str(), "wbxe"));
  if (!open_) return detail::system_failure("write", target);
  files_.push_back({target, real, temporary});
  if (exists) ::fchmod(::fileno(open_.get()), old.st_mode & 0777U);
  return {};
}

GRAFT_INLINE result<> staged_files::close() {
  if (open_ && std::fclose(open_.release()) != 0) return detail::system_failure("write", files_.back().target);
  return {};
}

}  // namespace graft
