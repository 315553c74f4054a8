#include "core/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task.h>
#include <tbb/task_arena.h>

#include <exception>
#include <optional>
#include <utility>

#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/cores.hpp"

namespace surfheat {

struct ThreadPool {
  explicit ThreadPool(int threads) : arena(threads) {
    if (threads > tbb::info::default_concurrency()) {
      // The least of all such limits holds, so calls that run at once all set the same.
      constexpr int usual_limit = 256;
      beyond_cores.emplace(tbb::global_control::max_allowed_parallelism,
                           std::max(threads, usual_limit));
    }
  }

  std::optional<tbb::global_control> beyond_cores;
  tbb::task_arena arena;
};

namespace {

thread_local const CallScope* innermost_scope = nullptr;

Threads pool_of(int threads) {
  static const Threads usual = std::make_shared<ThreadPool>(usable_cores());
  constexpr int most_threads = 1024;
  if (threads < 0 || threads > most_threads) {
    throw BadInput("--threads: expected a count from 1 to 1024, not " + std::to_string(threads));
  }
  return threads == 0 ? usual : std::make_shared<ThreadPool>(threads);
}

}  // namespace

CallScope::CallScope(Threads threads)
    : threads_(std::move(threads)), outer_(std::exchange(innermost_scope, this)) {}

CallScope::CallScope(int threads) : CallScope(pool_of(threads)) {}

CallScope::CallScope(Context& context) : CallScope(context.threads) {
  notices_ = &context;
  stop_ = &context.stop();
}

CallScope::CallScope(std::chrono::steady_clock::duration grace) : CallScope(current_threads()) {
  stop_ = outer_ == nullptr ? nullptr : outer_->stop_;
  grace_ = grace;
}

CallScope::~CallScope() {
  innermost_scope = outer_;
}

Threads current_threads() {
  return innermost_scope == nullptr ? pool_of(0) : innermost_scope->threads_;
}

Notices& notices_of_call() {
  for (const CallScope* scope = innermost_scope; scope != nullptr; scope = scope->outer_) {
    if (scope->notices_ != nullptr) {
      return *scope->notices_;
    }
  }
  thread_local Notices unheard;
  return unheard;
}

void stop_if_requested() {
  const CallScope* scope = innermost_scope;
  // A destructor may run a loop while an exception is on its way out.
  if (scope != nullptr && scope->stop_ != nullptr && scope->stop_->age() >= scope->grace_ &&
      std::uncaught_exceptions() == 0) {
    throw Interrupted();
  }
}

int thread_count() {
  return in_parallel_loop() ? tbb::this_task_arena::max_concurrency()
                            : current_threads()->arena.max_concurrency();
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
  const auto run_chunks = [&] { tbb::parallel_for(std::size_t{0}, chunks, run_chunk); };
  if (chunks == 1) {
    run_chunk(0);
  } else if (chunks > 1 && in_parallel_loop()) {
    run_chunks();
  } else if (chunks > 1) {
    stop_if_requested();
    // The caller may hold a lock, so while it waits it takes on no task of another thread's loop.
    current_threads()->arena.execute([&] { tbb::this_task_arena::isolate(run_chunks); });
  }
}

}  // namespace surfheat
