#pragma once

#include <cstddef>
#include <memory>

/// Copies between ordinary host memory and the GPU. CUDA stages those through pinned memory on one
/// thread, at a fraction of the bus's speed; these stage them on all threads.
namespace surfheat::cuda {

/// Pins the staging memory, which else the first large copy does.
void prepare_transfers();

/// Each comes after all work so far, and returns when `from` may change and `to` may be read.
void copy_to_device(void* to, const void* from, std::size_t bytes);
void copy_to_host(void* to, const void* from, std::size_t bytes);

inline constexpr std::size_t pinned_block_size = std::size_t{128} << 10U;

/// Host memory that a kernel can write. Pinning takes a millisecond, so a block that is given back
/// serves again.
std::shared_ptr<void> lend_pinned_block();

}  // namespace surfheat::cuda
