#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "kernels/index.hpp"

namespace surfheat {

/// A list of items for each of many keys, in one array: the corners at each vertex, say.
template <class Item>
class Buckets {
 public:
  Buckets() = default;

  /// `emit_all(put)` calls `put(key, item)` for every item, with keys in [0, key_count). It runs
  /// twice, to count and to fill, and each bucket keeps the order of the calls.
  template <class EmitAll>
  Buckets(Index key_count, const EmitAll& emit_all) : starts_(key_count + std::size_t{2}, 0) {
    emit_all([&](Index key, const Item& /*item*/) { ++starts_[key + std::size_t{2}]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    emit_all([&](Index key, const Item& item) { items_[starts_[key + 1]++] = item; });
    starts_.pop_back();
  }

  Index key_count() const { return count_of(starts_) - 1; }
  std::size_t item_count() const { return items_.size(); }

  std::span<const Item> operator[](Index key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }
  std::span<Item> operator[](Index key) {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<Item> items_;
};

}  // namespace surfheat
