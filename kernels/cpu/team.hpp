#pragma once

// The CPU's side of kernels/bulk/teams.hpp.

#include <cstddef>
#include <vector>

#include "core/index.hpp"
#include "core/raw_vector.hpp"

namespace surfheat::inline on_cpu::bulk {

class Team {
 public:
  /// Unset items, until the task ends. A GPU has its fastest memory for those taken first.
  template <class Item>
  Item* take(std::size_t count) {
    return reinterpret_cast<Item*>(scratch_.emplace_back(count * sizeof(Item)).data());
  }

  /// Calls `body(i)` for each i in [0, count).
  template <class Body>
  void for_each(Index count, const Body& body) const {
    for (Index i = 0; i < count; ++i) {
      body(i);
    }
  }

  /// Calls `put(i, passes the test, how many before it did)` for each, and returns how many did.
  template <class Test, class Put>
  Index select(Index count, const Test& test, const Put& put) const {
    Index before = 0;
    for (Index i = 0; i < count; ++i) {
      const bool passes = test(i);
      put(i, passes, before);
      before += passes ? 1 : 0;
    }
    return before;
  }

  /// In [begin, end), or else `end`.
  template <class Test>
  Index first_where(Index begin, Index end, const Test& test) const {
    while (begin < end && !test(begin)) {
      ++begin;
    }
    return begin;
  }

 private:
  std::vector<RawVector<std::byte>> scratch_;
};

/// Calls `task(team, i)` for each i in [0, count). None may take more than `scratch_bytes`.
template <class Task>
void for_each_team(Index count, std::size_t /*scratch_bytes*/, const Task& task) {
  const auto run = [&](Index i) {
    Team team;
    task(team, i);
  };
  parallel_for(count, run, 1);
}

}  // namespace surfheat::inline on_cpu::bulk
