// The first touch of a page costs far more than the arithmetic that set-up does on it, above all in
// a virtual machine. So the programs and the Python module take large blocks as huge pages, and
// touch them on all threads. The blocks still come from malloc, so any code may free them.

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "core/call_scope.hpp"
#include "core/parallel.hpp"

// The sanitizers bring their own operator new. Clang tells of them only through __has_feature.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SURFHEAT_HAS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SURFHEAT_HAS_SANITIZER
#endif
#endif

#if defined(__GLIBC__) && !defined(SURFHEAT_HAS_SANITIZER)

namespace {

constexpr std::size_t small_page = std::size_t{4} << 10U;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Zero until `main` is near. A forked child has another id, and none of the threads.
const pid_t process_with_threads = getpid();

/// A block may be reserved and never used, as when a file's header overstates its size. So no more
/// is touched ahead than would about double what the process has held.
std::size_t most_to_touch() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 32 * huge_page + 1024 * static_cast<std::size_t>(usage.ru_maxrss);
}

void touch_in_parallel(volatile char* block, std::size_t size) {
  // `operator new` may not throw Interrupted.
  const surfheat::CallScope unstoppable(surfheat::current_threads());
  surfheat::parallel_chunks(size, huge_page, [&](std::size_t begin, std::size_t end) {
    // Each small page, for where the system grants no huge ones.
    for (std::size_t at = begin; at < end; at += small_page) {
      block[at] = 0;
    }
  });
}

void* allocate_large(std::size_t size) {
  const std::size_t whole_pages = surfheat::chunk_count(size, huge_page) * huge_page;
  void* const block = whole_pages < size ? nullptr : std::aligned_alloc(huge_page, whole_pages);
  if (block != nullptr) {
    madvise(block, whole_pages, MADV_HUGEPAGE);  // Only advice, so a refusal does no harm.
    if (getpid() == process_with_threads && !surfheat::in_parallel_loop()) {
      touch_in_parallel(static_cast<char*>(block), std::min(size, most_to_touch()));
    }
  }
  return block;
}

void* or_throw(void* block) {
  if (block == nullptr) {
    throw std::bad_alloc();
  }
  return block;
}

}  // namespace

// The forms for arrays, and those that do not throw, call these.

void* operator new(std::size_t size) {
  return or_throw(size < huge_page ? std::malloc(size) : allocate_large(size));
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto boundary = static_cast<std::size_t>(alignment);
  return or_throw(size < huge_page || boundary > huge_page ? memalign(boundary, size)
                                                           : allocate_large(size));
}

void operator delete(void* block) noexcept {
  std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}

void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

#endif
