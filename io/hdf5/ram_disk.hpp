#pragma once

#include <cstdint>

namespace surfheat::hdf5 {

/// If the open file lies on a RAM disk, lengthens it to `end` and has all threads fetch its memory
/// from `begin` on. Writing would fetch it page by page on one thread, which takes several times as
/// long as the copy itself. This is only an aid: whatever fails here is left for the write to meet.
void prefetch_ram_disk(int descriptor, std::int64_t begin, std::int64_t end);

}  // namespace surfheat::hdf5
