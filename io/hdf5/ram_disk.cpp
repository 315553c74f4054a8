#include "io/hdf5/ram_disk.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <memory>

#include "kernels/parallel.hpp"

namespace surfheat::hdf5 {
namespace {

constexpr std::int64_t huge_page = std::int64_t{2} << 20U;
/// MADV_POPULATE_READ and MADV_COLLAPSE, which older headers lack, and older kernels refuse.
constexpr int populate = 22;
constexpr int collapse = 25;

bool is_on_ram_disk(int descriptor) {
  struct statfs disk{};
  return fstatfs(descriptor, &disk) == 0 && disk.f_type == TMPFS_MAGIC;
}

bool lengthen(int descriptor, std::int64_t size) {
  struct stat file{};
  return fstat(descriptor, &file) == 0 &&
         (file.st_size >= size || ftruncate(descriptor, size) == 0);
}

/// Only advice touches the mapping, so a full disk raises no signal.
void fetch_huge_page(char* mapped) {
  // The kernel can make a huge page only around a small one that exists.
  madvise(mapped, 1, populate);
  if (madvise(mapped, huge_page, collapse) != 0) {
    madvise(mapped, huge_page, populate);
  }
}

}  // namespace

void prefetch_ram_disk(int descriptor, std::int64_t begin, std::int64_t end) {
  const std::int64_t first = (begin + huge_page - 1) / huge_page;
  const std::int64_t pages = end / huge_page - first;
  if (pages <= 0 || !is_on_ram_disk(descriptor) || !lengthen(descriptor, end)) {
    return;
  }
  // A huge page needs an aligned address, so the file is mapped into a range with room to spare.
  const auto size = static_cast<std::size_t>(pages * huge_page);
  const std::size_t range_size = size + huge_page;
  void* const range = mmap(nullptr, range_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) {
    return;
  }
  void* start = range;
  std::size_t room = range_size;
  std::align(huge_page, size, start, room);
  if (mmap(start, size, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, first * huge_page) !=
      MAP_FAILED) {
    parallel_chunks(size, huge_page, [&](std::size_t at, std::size_t /*next*/) {
      fetch_huge_page(static_cast<char*>(start) + at);
    });
  }
  munmap(range, range_size);
}

}  // namespace surfheat::hdf5
