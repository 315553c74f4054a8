#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/mirrored.hpp"
#include "kernels/cuda/status.cuh"
#include "kernels/cuda/transfer.hpp"

namespace surfheat::cuda {

/// Zeroed GPU memory for plain values.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size * sizeof(T)), "allocating");
    values_.reset(static_cast<T*>(memory));
    check(cudaMemset(memory, 0, size * sizeof(T)), "clearing memory");
  }

  template <class Allocator>
  explicit DeviceArray(const std::vector<T, Allocator>& values) : DeviceArray(values.size()) {
    write(values);
  }

  explicit DeviceArray(const Mirrored<T>& values) : DeviceArray(values.size()) { write(values); }

  T* data() { return values_.get(); }
  const T* data() const { return values_.get(); }

  template <class Allocator>
  void write(const std::vector<T, Allocator>& values) {
    copy_to_device(data(), values.data(), values.size() * sizeof(T));
  }

  void write(const Mirrored<T>& values) {
    if (values.is_on_gpu()) {
      check(cudaMemcpy(data(), values.on(GpuTag{}), values.size() * sizeof(T), cudaMemcpyDefault),
            "copying");
    } else {
      write(values.host());
    }
  }

  std::vector<T> read(std::size_t count) const {
    std::vector<T> values;
    on_host(count, values);
    return values;
  }

  template <class Vector>
  const T* on_host(std::size_t count, Vector& copy) const {
    copy.resize(count);
    copy_to_host(copy.data(), data(), count * sizeof(T));
    return copy.data();
  }

 private:
  struct Release {
    void operator()(T* values) const { cudaFree(values); }
  };

  std::unique_ptr<T, Release> values_;
};

}  // namespace surfheat::cuda
