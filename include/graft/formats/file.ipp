#pragma once

#include <graft/formats/file.hpp>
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

GRAFT_INLINE std::filesystem::path detail::entry_of(const std::filesystem::path& path) {
  std::error_code ignored;  // a folder that cannot be resolved holds no file either
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored).parent_path(), ignored) /
         path.filename();
}

GRAFT_INLINE std::vector<std::filesystem::path> detail::chain_of_links(const std::filesystem::path& path) {
  constexpr std::size_t most_links = 40;  // as Linux follows
  std::vector<std::filesystem::path> chain{entry_of(path)};
  std::error_code ignored;
  while (chain.size() <= most_links && std::filesystem::is_symlink(chain.back(), ignored))
    chain.push_back(entry_of(chain.back().parent_path() / std::filesystem::read_symlink(chain.back(), ignored)));
  return chain;
}

GRAFT_INLINE result<> staged_files::append(const std::filesystem::path& target, std::string_view bytes) {
  constexpr std::size_t between_checks = 16U << 20U;
  if (files_.empty() || files_.back().target != target) {
    if (result<> opened = open(target); !opened) return opened;
  }
  for (std::size_t at = 0; at < bytes.size(); at += between_checks) {
    if (result<> goes_on = check_interrupt(); !goes_on) return goes_on;
    const std::string_view part = bytes.substr(at, between_checks);
    if (std::fwrite(part.data(), 1, part.size(), open_.get()) != part.size())
      return detail::system_failure("write", target);
    written_ += part.size();
  }
  return {};
}

GRAFT_INLINE result<> staged_files::check_interrupt() const {
  if (signals_.has_arrived()) return failure(error_kind::request, {"interrupted"});
  return detail::report_progress(monitor_, "writing", written_, 0);
}

GRAFT_INLINE result<> staged_files::commit() {
  if (result<> closed = close(); !closed) return closed;
  if (result<> goes_on = check_interrupt(); !goes_on) return goes_on;
  for (entry& file : files_) {
    result<> placed = place(file, &file != &files_.back());
    if (placed) continue;
    std::ranges::for_each(files_, undo);
    return placed;
  }
  std::filesystem::path synced;
  for (const entry& file : files_) {
    std::error_code ignored;
    if (!file.backup.empty()) std::filesystem::remove(file.backup, ignored);
    if (synced != file.real.parent_path()) detail::os::sync_folder(synced = file.real.parent_path());
  }
  files_.clear();
  return {};
}

GRAFT_INLINE result<> staged_files::place(entry& file, bool may_be_undone) {
  std::error_code code;
  if (may_be_undone && exists(std::filesystem::symlink_status(file.real, code))) {
    const std::filesystem::path backup = std::filesystem::path(file.temporary).concat("-old");
    std::filesystem::rename(file.real, backup, code);
    if (code) return detail::system_failure("write", file.target, code);
    file.backup = backup;
  }
  std::filesystem::rename(file.temporary, file.real, code);
  if (code) return detail::system_failure("write", file.target, code);
  file.placed = true;
  return {};
}

GRAFT_INLINE void staged_files::undo(const entry& file) {
  std::error_code ignored;  // if this fails too, the old file is at least still there, as its backup
  if (!file.backup.empty())
    std::filesystem::rename(file.backup, file.real, ignored);
  else if (file.placed)
    std::filesystem::remove(file.real, ignored);
}

GRAFT_INLINE result<> staged_files::open(const std::filesystem::path& target) {
  if (result<> closed = close(); !closed) return closed;
  std::error_code code;
  const std::filesystem::path real = detail::chain_of_links(target).back();
  const std::filesystem::file_status old = std::filesystem::symlink_status(real, code);
  if (exists(old) && !is_regular_file(old))
    return failure(error_kind::file, {"cannot write ", quote(target.string()), ": not a regular file"});
  const std::filesystem::path temporary =
      real.parent_path() /
      concat({".graft-", detail::os::process_id(), "-", reinterpret_cast<std::uintptr_t>(this), "-", files_.size()});
  const std::filesystem::perms wanted =
      (is_regular_file(old) ? old.permissions() : std::filesystem::perms{0666}) & most_;
  open_.reset(detail::os::create_new(temporary, wanted));
  if (!open_) return detail::system_failure("write", target);
  files_.push_back({target, real, temporary});
  if (is_regular_file(old)) std::filesystem::permissions(temporary, wanted, code);  // whatever the umask
  return {};
}

GRAFT_INLINE result<> staged_files::close() {
  if (open_ && (!detail::os::sync(open_.get()) || std::fclose(open_.release()) != 0))
    return detail::system_failure("write", files_.back().target);
  return {};
}

}  // namespace graft
