#include "kernels/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task.h>
#include <tbb/task_arena.h>

#include <memory>

namespace surfheat {
namespace {

/// The arena holds loops to the count asked for; the control lets that count exceed the cores.
struct ThreadPool {
  explicit ThreadPool(int threads)
      : control(tbb::global_control::max_allowed_parallelism, threads), arena(threads) {}

  tbb::global_control control;
  tbb::task_arena arena;
};

std::unique_ptr<ThreadPool>& thread_pool() {
  static auto instance = std::make_unique<ThreadPool>(tbb::info::default_concurrency());
  return instance;
}

}  // namespace

void set_thread_count(int threads) {
  thread_pool().reset();
  thread_pool() = std::make_unique<ThreadPool>(std::max(threads, 1));
}

int thread_count() {
  return thread_pool()->arena.max_concurrency();
}

bool in_parallel_loop() {
  return tbb::task::current_context() != nullptr;
}

void parallel_chunks(std::size_t count, std::size_t chunk_size,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t chunks = chunk_count(count, chunk_size);
  const auto run_chunk = [&](std::size_t chunk) {
    body(chunk * chunk_size, std::min(count, (chunk + 1) * chunk_size));
  };
  if (chunks == 1) {
    run_chunk(0);
  } else if (chunks > 1) {
    thread_pool()->arena.execute([&] { tbb::parallel_for(std::size_t{0}, chunks, run_chunk); });
  }
}

}  // namespace surfheat
