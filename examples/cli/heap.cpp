#include <algorithm>
#include <filesystem>
#include "commands.hpp"

#if defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

/// Page faults would take a third of a run, so the heap grows in one step, to what a model of this size may need, and
/// asks for huge pages. What is not used stays address space.
void cli::prepare_heap([[maybe_unused]] const request& asked) {
#if defined(__GLIBC__)
  constexpr std::uintmax_t least = 32U << 20U, most = 512U << 20U, per_byte = 128, page = 4096;
  std::error_code ignored;  // loading reports it
  const std::uintmax_t bytes = std::min(std::filesystem::file_size(asked.model, ignored), most);
  mallopt(M_MMAP_THRESHOLD, least);
  mallopt(M_TRIM_THRESHOLD, 2 * most);
  mallopt(M_MXFAST, 0);  // fast bins only put off their merging, until the blocks have left the cache
  mallopt(M_TOP_PAD, static_cast<int>(std::clamp(bytes * per_byte, least, most)));
  char* const old_end = static_cast<char*>(sbrk(0));
  void* volatile grown = std::malloc(1U << 20U);
  char* const first = old_end + (page - reinterpret_cast<std::uintptr_t>(old_end) % page) % page;
  if (char* const end = static_cast<char*>(sbrk(0)); end > first)
    madvise(first, static_cast<std::size_t>(end - first), MADV_HUGEPAGE);
  std::free(grown);
  mallopt(M_TOP_PAD, least);
#endif
}
