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
  constexpr std::uintmax_t least = 32U << 20U, most = 512U << 20U, per_byte = 128, huge_page = 2U << 20U;
  std::error_code ignored;  // loading reports it
  const std::uintmax_t bytes = std::min(std::filesystem::file_size(asked.model, ignored), most);
  mallopt(M_MMAP_THRESHOLD, least);
  mallopt(M_TRIM_THRESHOLD, 2 * most);
  mallopt(M_MXFAST, 0);  // fast bins only put off their merging, until the blocks have left the cache
  mallopt(M_TOP_PAD, static_cast<int>(std::clamp(bytes * per_byte, least, most)));
  // This block makes the heap grow, and skips what is left before the first huge page.
  const auto old_end = reinterpret_cast<std::uintptr_t>(sbrk(0));
  const std::size_t gap = huge_page - old_end % huge_page;
  char* const first = static_cast<char*>(sbrk(0)) + gap;
  static const void* volatile const skipped = std::malloc(gap + huge_page / 8);
  if (char* const end = static_cast<char*>(sbrk(0)); skipped != nullptr && end > first)
    madvise(first, static_cast<std::size_t>(end - first), MADV_HUGEPAGE);
  mallopt(M_TOP_PAD, least);
#endif
}
