#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/host_device.hpp"
#include "core/processor.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {

/// A copy on the host of items in a processor's memory.
template <class Item>
RawVector<Item> fetched(Processor processor, const Item* items, std::size_t count) {
  if (!processor.is_gpu()) {
    return tabulate(count, [&](std::size_t i) { return items[i]; });
  }
  RawVector<Item> copy(count);
  processor.gpu->download(copy.data(), items, count * sizeof(Item));
  return copy;
}

/// An array of plain items that lies on the host, on a GPU, or on both, and is copied to the other
/// only when that asks for it. To the host's code it is a vector. Threads may read it at once, or
/// write different items; but the first access fetches it, which is quicker before a loop than in
/// one.
template <class Item>
class Mirrored {
 public:
  using value_type = Item;
  using const_iterator = const Item*;

  Mirrored() = default;
  Mirrored(RawVector<Item> items) : host_(std::move(items)) {}
  /// The items are unset.
  Mirrored(Processor processor, std::size_t count) {
    if (processor.is_gpu()) {
      gpu_ = GpuBlock(*processor.gpu, count * sizeof(Item));
      gpu_size_ = count;
      home_ = Home::gpu;
    } else {
      host_.resize(count);
    }
  }

  /// A copy of items of the host's, which lies only on that processor.
  static Mirrored copied_to(Processor processor, std::span<const Item> items) {
    if (!processor.is_gpu()) {
      return fetched(processor, items.data(), items.size());
    }
    Mirrored copy(processor, items.size());
    processor.gpu->upload(copy.gpu_.get(), items.data(), items.size_bytes());
    return copy;
  }
  Mirrored(const std::vector<Item>& items) : Mirrored(copied_to({}, items)) {}

  Mirrored(const Mirrored& other)
      : host_(fetched(other.processor(), other.on(other.processor()), other.size())) {}
  Mirrored(Mirrored&& other) noexcept { swap(other); }
  Mirrored& operator=(Mirrored other) noexcept {
    swap(other);
    return *this;
  }
  ~Mirrored() = default;

  std::size_t size() const { return is_on_gpu() ? gpu_size_ : host_.size(); }
  bool empty() const { return size() == 0; }
  bool is_on_gpu() const { return home() != Home::host; }

  /// A GPU, if it lies on one.
  Processor processor() const { return {is_on_gpu() ? &gpu_.memory() : nullptr}; }

  /// Where that processor can read it, until it is edited.
  const Item* on(Processor processor) const {
    if (!processor.is_gpu()) {
      return data();
    }
    if (!is_on_gpu()) {
      send(*processor.gpu);
    }
    return static_cast<const Item*>(gpu_.get());
  }

  /// The same for writing. The other processor's copy goes.
  Item* edit_on(Processor processor) {
    if (!processor.is_gpu()) {
      return edit().data();
    }
    on(processor);
    host_ = RawVector<Item>();
    home_ = Home::gpu;
    return static_cast<Item*>(gpu_.get());
  }

  const RawVector<Item>& host() const {
    if (home() == Home::gpu) [[unlikely]] {
      fetch();
    }
    return host_;
  }

  RawVector<Item>& edit() {
    if (is_on_gpu()) [[unlikely]] {
      leave_gpu();
    }
    return host_;
  }

  SURFHEAT_OUT_OF_LINE void leave_gpu() {
    fetch();
    const std::scoped_lock lock(moving_);
    gpu_ = {};
    home_ = Home::host;
  }

  /// Without fetching the others.
  Item item_at(std::size_t place) const {
    if (home() != Home::gpu) {
      return host_[place];
    }
    Item item{};
    gpu_.memory().download(&item, static_cast<const Item*>(gpu_.get()) + place, sizeof item);
    return item;
  }
  Item back() const { return item_at(size() - 1); }

  /// Into as many items of the host's, without keeping a copy there.
  void copy_to(Item* items) const {
    if (home() == Home::gpu) {
      gpu_.memory().download(items, gpu_.get(), gpu_size_ * sizeof(Item));
    } else {
      parallel_for(host_.size(), [&](std::size_t i) { items[i] = host_[i]; }, 1U << 16U);
    }
  }

  std::vector<Item> to_vector() const {
    std::vector<Item> items(size());
    copy_to(items.data());
    return items;
  }

  bool operator==(const Mirrored& other) const { return host() == other.host(); }

  const Item* data() const { return host().data(); }
  const Item* begin() const { return data(); }
  const Item* end() const { return data() + size(); }
  const Item& operator[](std::size_t place) const { return host()[place]; }
  Item& operator[](std::size_t place) { return edit()[place]; }

 private:
  enum class Home : char { host, both, gpu };

  Home home() const { return home_.load(std::memory_order_acquire); }

  void swap(Mirrored& other) noexcept {
    std::swap(host_, other.host_);
    std::swap(gpu_, other.gpu_);
    std::swap(gpu_size_, other.gpu_size_);
    home_ = other.home_.exchange(home_);
  }

  SURFHEAT_OUT_OF_LINE void fetch() const {
    const std::scoped_lock lock(moving_);
    if (home() == Home::gpu) {
      host_ = fetched(processor(), static_cast<const Item*>(gpu_.get()), gpu_size_);
      home_ = Home::both;
    }
  }

  void send(const GpuMemory& memory) const {
    const std::scoped_lock lock(moving_);
    if (home() == Home::host) {
      gpu_ = GpuBlock(memory, host_.size() * sizeof(Item));
      memory.upload(gpu_.get(), host_.data(), host_.size() * sizeof(Item));
      gpu_size_ = host_.size();
      home_ = Home::both;
    }
  }

  mutable std::mutex moving_;
  mutable RawVector<Item> host_;
  mutable GpuBlock gpu_;
  mutable std::size_t gpu_size_ = 0;
  mutable std::atomic<Home> home_ = Home::host;
};

/// Items of the host's, where a processor can read them: on the CPU, the very same.
template <class Item>
class Placed {
 public:
  Placed(Processor processor, std::span<const Item> items) : data_(items.data()) {
    if (processor.is_gpu() && !items.empty()) {
      copy_ = Mirrored<Item>::copied_to(processor, items);
      data_ = copy_.on(processor);
    }
  }
  Placed(const Placed&) = delete;
  Placed(Placed&&) noexcept = default;

  const Item* data() const { return data_; }

 private:
  Mirrored<Item> copy_;
  const Item* data_;
};

}  // namespace surfheat
