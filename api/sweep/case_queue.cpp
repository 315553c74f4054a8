#include "api/sweep/case_queue.hpp"

#include <algorithm>

namespace surfheat {

std::optional<std::size_t> CaseQueue::next(int rank) {
  if (groups_.empty()) {
    return std::nullopt;
  }
  const auto held = group_of_rank_.find(rank);
  if (held == group_of_rank_.end() || groups_[held->second].empty()) {
    // A rank leaves only an empty group, so every other that was begun has a rank in it.
    const auto left = [&](const auto& holder) { return groups_[holder.second].size(); };
    const std::size_t chosen = begun_ < groups_.size()
                                   ? begun_++
                                   : std::ranges::max_element(group_of_rank_, {}, left)->second;
    group_of_rank_[rank] = chosen;
  }
  Group& group = groups_[group_of_rank_[rank]];
  if (group.empty()) {
    return std::nullopt;
  }
  const std::size_t index = group.front();
  group.pop_front();
  return index;
}

}  // namespace surfheat
