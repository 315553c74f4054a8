#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/index.hpp"
#include "core/parallel_scan.hpp"
#include "core/parallel_sort.hpp"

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

  /// The same in parallel: `emit(source, put)` puts the items of one source in [0, source_count).
  template <class Emit>
  Buckets(Index key_count, Index source_count, const Emit& emit)
      : Buckets(group_by_key<Item>(key_count, source_count, emit)) {}

  explicit Buckets(Grouped<Item> grouped)
      : starts_(std::move(grouped.starts)), items_(std::move(grouped.items)) {}

  /// Buckets of `size(key)` items each, which are unset.
  template <class Size>
  static Buckets with_sizes(Index key_count, const Size& size) {
    RawVector<std::size_t> starts = prefix_sums<std::size_t>(key_count, size);
    RawVector<Item> items(starts.back());
    return Buckets(Grouped<Item>{std::move(starts), std::move(items)});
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
  RawVector<std::size_t> starts_{0};
  RawVector<Item> items_;
};

}  // namespace surfheat
