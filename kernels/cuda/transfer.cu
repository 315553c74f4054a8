#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "core/call_scope.hpp"
#include "core/parallel.hpp"
#include "kernels/cuda/status.cuh"
#include "kernels/cuda/transfer.hpp"

namespace surfheat::cuda {
namespace {

constexpr std::size_t piece_size = std::size_t{8} << 20U;
constexpr std::size_t thread_share = piece_size / 32;

/// Room for two pieces: one crosses the bus while the threads copy the other. It lasts as long as
/// the process, since CUDA may be gone by the time that static objects are destroyed.
struct Staging {
  Staging() { check(cudaMallocHost(&memory, 2 * piece_size), "allocating"); }

  char* piece_at(std::size_t offset) const { return memory + offset % (2 * piece_size); }

  char* memory = nullptr;
  std::mutex in_use;
};

Staging& staging() {
  static Staging instance;
  return instance;
}

/// Within a loop, a thread that holds the staging memory could take on a task that waits for it.
bool is_staged(std::size_t bytes) {
  return bytes > 4 * thread_share && !in_parallel_loop();
}

void copy_on_threads(char* to, const char* from, std::size_t bytes) {
  // A stop would hand the staging memory on while a piece still crosses the bus.
  const CallScope unstoppable(current_threads());
  parallel_chunks(bytes, thread_share, [&](std::size_t begin, std::size_t end) {
    std::memcpy(to + begin, from + begin, end - begin);
  });
}

}  // namespace

void prepare_transfers() {
  staging();
}

std::shared_ptr<void> lend_pinned_block() {
  struct Spare {
    std::mutex in_use;
    std::vector<void*> blocks;
  };
  // Never destroyed: a borrower may outlive all static objects, as one of Python's does.
  static auto* const spare = new Spare;
  void* block = nullptr;
  if (const std::scoped_lock lock(spare->in_use); spare->blocks.empty()) {
    check(cudaMallocHost(&block, pinned_block_size), "allocating");
  } else {
    block = spare->blocks.back();
    spare->blocks.pop_back();
  }
  return {block, [](void* given_back) {
            const std::scoped_lock lock(spare->in_use);
            spare->blocks.push_back(given_back);
          }};
}

void copy_to_device(void* to, const void* from, std::size_t bytes) {
  constexpr const char* task = "copying to the GPU";
  if (!is_staged(bytes)) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), task);
    return;
  }
  const std::scoped_lock lock(staging().in_use);
  for (std::size_t done = 0; done < bytes; done += piece_size) {
    const std::size_t size = std::min(piece_size, bytes - done);
    char* piece = staging().piece_at(done);
    copy_on_threads(piece, static_cast<const char*>(from) + done, size);
    check(cudaStreamSynchronize(nullptr), task);
    check(cudaMemcpyAsync(static_cast<char*>(to) + done, piece, size, cudaMemcpyHostToDevice),
          task);
  }
  check(cudaStreamSynchronize(nullptr), task);
}

void copy_to_host(void* to, const void* from, std::size_t bytes) {
  constexpr const char* task = "copying from the GPU";
  if (!is_staged(bytes)) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), task);
    return;
  }
  const std::scoped_lock lock(staging().in_use);
  const auto size_at = [&](std::size_t offset) { return std::min(piece_size, bytes - offset); };
  const auto fetch = [&](std::size_t offset) {
    check(cudaMemcpyAsync(staging().piece_at(offset), static_cast<const char*>(from) + offset,
                          size_at(offset), cudaMemcpyDeviceToHost),
          task);
  };
  fetch(0);
  for (std::size_t done = 0; done < bytes; done += piece_size) {
    check(cudaStreamSynchronize(nullptr), task);
    if (done + piece_size < bytes) {
      fetch(done + piece_size);
    }
    copy_on_threads(static_cast<char*>(to) + done, staging().piece_at(done), size_at(done));
  }
}

}  // namespace surfheat::cuda
