#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>

namespace surfheat {

class GpuOutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What code without CUDA needs of a GPU. A copy comes after all work so far, and waits for itself.
class GpuMemory {
 public:
  virtual ~GpuMemory() = default;

  /// Throws GpuOutOfMemory.
  virtual void* allocate(std::size_t bytes) const = 0;
  virtual void release(void* block) const = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;
};

/// Where a piece of set-up runs. By default, on the CPU's threads.
struct Processor {
  const GpuMemory* gpu = nullptr;

  bool is_gpu() const { return gpu != nullptr; }
  bool operator==(const Processor&) const = default;
};

/// The same, known when compiling.
struct CpuTag {
  operator Processor() const { return {}; }
};
struct GpuTag {
  operator Processor() const;
};

#ifdef SURFHEAT_HAS_CUDA
inline constexpr bool has_gpu_code = true;
#else
inline constexpr bool has_gpu_code = false;
#endif

/// Declares a function whose source is compiled for each processor, as kernels/bulk/loops.hpp
/// describes. Its first argument says where it runs: a Processor, or in such a source, `here`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SURFHEAT_ON_BOTH(Result, name, ...)                           \
  Result name(CpuTag, __VA_ARGS__);                                   \
  Result name(GpuTag, __VA_ARGS__);                                   \
  template <std::same_as<Processor> Where, class... Arguments>        \
  Result name(Where where, Arguments&&... arguments) {                \
    if constexpr (has_gpu_code) {                                     \
      if (where.is_gpu()) {                                           \
        return name(GpuTag{}, std::forward<Arguments>(arguments)...); \
      }                                                               \
    }                                                                 \
    return name(CpuTag{}, std::forward<Arguments>(arguments)...);     \
  }                                                                   \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)

/// Unset memory on a GPU.
class GpuBlock {
 public:
  GpuBlock() : bytes_(nullptr, Release{nullptr}) {}
  GpuBlock(const GpuMemory& memory, std::size_t size)
      : bytes_(memory.allocate(size), Release{&memory}) {}

  void* get() const { return bytes_.get(); }
  const GpuMemory& memory() const { return *bytes_.get_deleter().memory; }

 private:
  struct Release {
    const GpuMemory* memory;

    void operator()(void* block) const { memory->release(block); }
  };

  std::unique_ptr<void, Release> bytes_;
};

}  // namespace surfheat
