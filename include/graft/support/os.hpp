// Every call into the operating system that the standard library does not offer. Failures leave their cause in errno.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <graft/support/blob.hpp>
#include <optional>

#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace graft::detail::os {

#ifdef _WIN32

/// Windows cannot replace a file that is mapped, which saving over a model's source needs. So the bytes are read.
[[nodiscard]] inline std::optional<blob> map(const std::filesystem::path& path, std::size_t size) {
  std::FILE* file = ::_wfopen(path.c_str(), L"rb");
  if (file == nullptr) return std::nullopt;
  std::string bytes(size, '\0');
  const bool whole = std::fread(bytes.data(), 1, size, file) == size;
  (void)std::fclose(file);
  return whole ? std::optional(blob(std::move(bytes))) : std::nullopt;
}

inline void release_pages(const blob& /*bytes*/) {}

[[nodiscard]] inline std::FILE* create_new(const std::filesystem::path& path, std::filesystem::perms /*most*/) {
  const int descriptor = ::_wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return descriptor >= 0 ? ::_fdopen(descriptor, "wb") : nullptr;
}

[[nodiscard]] inline int process_id() { return ::_getpid(); }
[[nodiscard]] inline bool is_terminal(std::FILE* file) { return ::_isatty(::_fileno(file)) != 0; }
[[nodiscard]] inline bool sync(std::FILE* file) { return std::fflush(file) == 0 && ::_commit(::_fileno(file)) == 0; }
inline void sync_folder(const std::filesystem::path& /*folder*/) {}
/// Otherwise Windows changes the ends of lines.
inline void use_for_bytes(std::FILE* file) { (void)::_setmode(::_fileno(file), _O_BINARY); }

/// Windows has no signal mask, so an interrupt there can leave a temporary file.
struct deferred_signals {
  [[nodiscard]] bool has_arrived() const { return false; }
};

#else

inline void use_for_bytes(std::FILE* /*file*/) {}

struct unmap {
  std::size_t size;
  void operator()(void* start) const { ::munmap(start, size); }
};

/// The first `size` bytes of a file. Pages are read only when they are touched.
[[nodiscard]] inline std::optional<blob> map(const std::filesystem::path& path, std::size_t size) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  void* start = size > 0 ? ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : nullptr;
  ::close(descriptor);
  if (start == MAP_FAILED) return std::nullopt;  // NOLINT(performance-no-int-to-ptr)
  if (start == nullptr) return blob();
  return blob(std::shared_ptr<void>(start, unmap{size}), {static_cast<const char*>(start), size});
}

/// Takes a part of a mapped file out of the process's memory, until it is touched again. Other bytes stay.
inline void release_pages(const blob& bytes) {
  if (!bytes.is_freed_by<unmap>()) return;
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const std::size_t before = reinterpret_cast<std::uintptr_t>(bytes.view().data()) % page;
  ::madvise(const_cast<char*>(bytes.view().data()) - before, before + bytes.size(), MADV_DONTNEED);
}

/// Opens a file that must not exist yet, with at most these permissions from its first moment on. Null on failure.
[[nodiscard]] inline std::FILE* create_new(const std::filesystem::path& path, std::filesystem::perms most) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(most));
  return descriptor >= 0 ? ::fdopen(descriptor, "wb") : nullptr;
}

[[nodiscard]] inline int process_id() { return ::getpid(); }
[[nodiscard]] inline bool is_terminal(std::FILE* file) { return ::isatty(::fileno(file)) != 0; }

/// Waits until the bytes are on the disk.
[[nodiscard]] inline bool sync(std::FILE* file) { return std::fflush(file) == 0 && ::fsync(::fileno(file)) == 0; }

/// The same for the names in a folder. Not every file system can do that, and the files are whole either way.
inline void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

/// While it lives, the signals that would end the process wait. Those that the host handles or ignores are left alone.
class deferred_signals {
 public:
  deferred_signals() {
    sigset_t blocked{};
    ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    sigemptyset(&deferred_);
    for (const int number : fatal) {
      struct sigaction action{};
      ::sigaction(number, nullptr, &action);
      if (action.sa_handler == SIG_DFL && sigismember(&blocked, number) == 0) sigaddset(&deferred_, number);
    }
    ::pthread_sigmask(SIG_BLOCK, &deferred_, nullptr);
  }
  deferred_signals(const deferred_signals&) = delete;
  deferred_signals& operator=(const deferred_signals&) = delete;
  ~deferred_signals() { ::pthread_sigmask(SIG_UNBLOCK, &deferred_, nullptr); }

  [[nodiscard]] bool has_arrived() const {
    sigset_t pending{};
    ::sigpending(&pending);
    return std::ranges::any_of(
        fatal, [&](int number) { return sigismember(&pending, number) == 1 && sigismember(&deferred_, number) == 1; });
  }

 private:
  static constexpr std::array fatal{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

  sigset_t deferred_{};
};

#endif

/// A hint that about `bytes` of small objects are about to be allocated. Their page faults would take a third of the
/// time of loading and inferring a model, and a huge page takes one fault in place of 512. So this marks a block for
/// huge pages and frees it, for the allocator to hand out again. It does so twice, because glibc returns the first
/// block of a new size to the system. With another allocator the hint may do nothing.
inline void expect_allocations([[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2U << 20U, largest_reused = 28U << 20U;
  if (bytes < 2 * huge_page) return;
  bytes = std::min(bytes, largest_reused);
  for (int round = 0; round < 2; ++round) {
    const auto block = std::make_unique_for_overwrite<std::byte[]>(bytes);
    void* aligned = block.get();
    std::size_t room = bytes;
    if (std::align(huge_page, huge_page, aligned, room) != nullptr)
      ::madvise(aligned, room - room % huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace graft::detail::os
