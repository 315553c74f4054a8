#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/index.hpp"
#include "core/mirrored.hpp"
#include "core/parallel_scan.hpp"
#include "core/parallel_sort.hpp"

namespace surfheat {

/// Buckets in a processor's memory.
template <class Item>
struct BucketsView {
  const std::size_t* starts;
  Item* items;

  SURFHEAT_HOST_DEVICE std::span<Item> operator[](Index key) const {
    return {items + starts[key], starts[key + 1] - starts[key]};
  }
};

/// A list of items for each of many keys, in one array: the corners at each vertex, say. They move
/// between processors as a Mirrored does.
template <class Item>
class Buckets {
 public:
  Buckets() = default;

  /// `emit_all(put)` calls `put(key, item)` for every item, with keys in [0, key_count). It runs
  /// twice, to count and to fill, and each bucket keeps the order of the calls.
  template <class EmitAll>
  Buckets(Index key_count, const EmitAll& emit_all) {
    RawVector<std::size_t>& starts = starts_.edit();
    RawVector<Item>& items = items_.edit();
    starts.assign(key_count + std::size_t{2}, 0);
    emit_all([&](Index key, const Item& /*item*/) { ++starts[key + std::size_t{2}]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resize(starts.back());
    emit_all([&](Index key, const Item& item) { items[starts[key + 1]++] = item; });
    starts.pop_back();
  }

  /// The same in parallel: `emit(source, put)` puts the items of one source in [0, source_count).
  template <class Emit>
  Buckets(Index key_count, Index source_count, const Emit& emit)
      : Buckets(group_by_key<Item>(key_count, source_count, emit)) {}

  explicit Buckets(Grouped<Item> grouped)
      : starts_(std::move(grouped.starts)), items_(std::move(grouped.items)) {}

  Buckets(Mirrored<std::size_t> starts, Mirrored<Item> items)
      : starts_(std::move(starts)), items_(std::move(items)) {}

  /// Buckets of `size(key)` items each, which are unset.
  template <class Size>
  static Buckets with_sizes(Index key_count, const Size& size) {
    RawVector<std::size_t> starts = prefix_sums<std::size_t>(key_count, size);
    RawVector<Item> items(starts.back());
    return Buckets(Grouped<Item>{std::move(starts), std::move(items)});
  }

  Index key_count() const { return count_of(starts_) - 1; }
  std::size_t item_count() const { return items_.size(); }

  const Mirrored<std::size_t>& starts() const { return starts_; }
  const Mirrored<Item>& items() const { return items_; }

  BucketsView<const Item> on(Processor processor) const {
    return {starts_.on(processor), items_.on(processor)};
  }
  BucketsView<Item> edit_on(Processor processor) {
    return {starts_.on(processor), items_.edit_on(processor)};
  }
  /// Before a loop of the host's reads them.
  const Buckets& host() const {
    on({});
    return *this;
  }
  void leave_gpu() {
    starts_.leave_gpu();
    items_.leave_gpu();
  }

  std::span<const Item> operator[](Index key) const {
    return BucketsView<const Item>{starts_.data(), items_.data()}[key];
  }
  std::span<Item> operator[](Index key) {
    return BucketsView<Item>{starts_.data(), items_.edit().data()}[key];
  }

 private:
  Mirrored<std::size_t> starts_{RawVector<std::size_t>{0}};
  Mirrored<Item> items_;
};

}  // namespace surfheat
