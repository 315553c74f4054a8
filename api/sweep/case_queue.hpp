#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace surfheat {

/// Hands out cases so that each rank changes its geometry as seldom as it can.
class CaseQueue {
 public:
  /// The cases of one geometry, in the order to run them. Never empty.
  using Group = std::deque<std::size_t>;

  explicit CaseQueue(std::vector<Group> groups) : groups_(std::move(groups)) {}

  /// From the group that `rank` is in; else from one that nobody has begun; else from the one with
  /// the most left.
  std::optional<std::size_t> next(int rank);

 private:
  std::vector<Group> groups_;
  std::size_t begun_ = 0;
  std::map<int, std::size_t> group_of_rank_;
};

}  // namespace surfheat
