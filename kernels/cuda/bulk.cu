#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

class CudaMemory final : public GpuMemory {
 public:
  void* allocate(std::size_t bytes) const override {
    void* block = nullptr;
    cuda::check(cudaMalloc(&block, bytes), "allocating");
    return block;
  }
  void release(void* block) const override { cudaFree(block); }
  void upload(void* to, const void* from, std::size_t bytes) const override {
    cuda::copy_to_device(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    cuda::copy_to_host(to, from, bytes);
  }
};

/// CUB's calls first say how much memory they need to work in.
template <class Call>
void with_scratch(const Call& call) {
  std::size_t bytes = 0;
  cuda::check(call(nullptr, bytes), "sizing a sort or a scan");
  Mirrored<char> scratch(here, bytes + 1);
  cuda::check(call(scratch.edit_on(here), bytes), "sorting or scanning");
}

template <class Number>
void scan_in_place(Mirrored<Number>& numbers) {
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, numbers.edit_on(here), count_of(numbers));
  });
}

template <class Key>
Mirrored<Index> sort_with_places(Mirrored<Key>& keys, int bits) {
  Mirrored<Index> places = bulk::tabulate<Index>(count_of(keys), bulk::Identity{});
  Mirrored<Key> other_keys(here, keys.size());
  Mirrored<Index> other_places(here, keys.size());
  cub::DoubleBuffer<Key> both_keys(keys.edit_on(here), other_keys.edit_on(here));
  cub::DoubleBuffer<Index> both_places(places.edit_on(here), other_places.edit_on(here));
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_places, count_of(keys),
                                           0, bits);
  });
  if (both_keys.selector == 1) {
    keys = std::move(other_keys);
  }
  return std::move(both_places.selector == 1 ? other_places : places);
}

}  // namespace

GpuTag::operator Processor() const {
  // Never destroyed: an array may outlive all static objects, as one of Python's does.
  static const auto* const memory = new CudaMemory;
  return {memory};
}

namespace cuda {

void scan(Mirrored<Index>& numbers) {
  scan_in_place(numbers);
}

void scan(Mirrored<std::size_t>& numbers) {
  scan_in_place(numbers);
}

Mirrored<Index> sort(Mirrored<std::uint32_t>& keys, int bits) {
  return sort_with_places(keys, bits);
}

Mirrored<Index> sort(Mirrored<std::uint64_t>& keys, int bits) {
  return sort_with_places(keys, bits);
}

}  // namespace cuda
}  // namespace surfheat
