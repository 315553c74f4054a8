#pragma once

#include <future>
#include <utility>

#include "core/call_scope.hpp"

namespace surfheat {

/// Of a list that is merely cleared or copied.
inline constexpr std::size_t items_worth_a_thread = 100'000;

/// Runs `work` on another thread, whose loops share the caller's threads. It is never stopped, so
/// it should be short, and the future waits for it when destroyed. Work that is not
/// `worth_a_thread` runs when its result is asked for.
template <class Work>
auto meanwhile(Work work, bool worth_a_thread = true) {
  return std::async(worth_a_thread ? std::launch::async : std::launch::deferred,
                    [work = std::move(work), threads = current_threads()] {
                      const CallScope scope(threads);
                      return work();
                    });
}

}  // namespace surfheat
