#include "commands.hpp"

#if defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

/// A short run spends a third of its time on page faults, so the heap grows in one step and asks for huge pages.
void cli::prepare_heap() {
#if defined(__GLIBC__)
  constexpr int step = 32 << 20;
  constexpr std::uintptr_t page = 4096;
  mallopt(M_MMAP_THRESHOLD, step);
  mallopt(M_TOP_PAD, step);
  char* const old_end = static_cast<char*>(sbrk(0));
  void* volatile grown = std::malloc(1 << 20);
  char* const first = old_end + (page - reinterpret_cast<std::uintptr_t>(old_end) % page) % page;
  if (char* const end = static_cast<char*>(sbrk(0)); end > first)
    madvise(first, static_cast<std::size_t>(end - first), MADV_HUGEPAGE);
  mallopt(M_TRIM_THRESHOLD, 4 * step);
  std::free(grown);
#endif
}
