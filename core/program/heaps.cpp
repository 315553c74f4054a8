// Settings of malloc's. They hold for a whole process, so only the programs make them.

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>

#ifdef __GLIBC__

namespace {

/// Each thread's own heap reserves 64 MiB of addresses, which count against `ulimit -v` although
/// they hold nothing. Under such a limit, threads share as many heaps as take a sixteenth of it.
void fit_heaps_to_address_limit() {
  constexpr rlim_t heap_size = rlim_t{64} << 20U;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const rlim_t heaps = std::clamp<rlim_t>(limit.rlim_cur / 16 / heap_size, 1, 1024);
    mallopt(M_ARENA_MAX, static_cast<int>(heaps));
  }
}

[[maybe_unused]] const bool is_set = [] {
  constexpr int huge_page = 2 << 20;
  fit_heaps_to_address_limit();
  // Left alone, malloc moves ever larger blocks to its heap, where freed ones stay resident.
  mallopt(M_MMAP_THRESHOLD, huge_page);
  // Fixing that also stops malloc from learning to keep the space that small blocks will reuse.
  mallopt(M_TRIM_THRESHOLD, 8 * huge_page);
  return true;
}();

}  // namespace

#endif
