#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "core/index.hpp"
#include "kernels/cuda/device_array.cuh"

namespace surfheat::cuda {

/// Owns a texture object that reads texels as they are: no filtering, no scaling.
class TextureObject {
 public:
  explicit TextureObject(const cudaResourceDesc& resource) {
    cudaTextureDesc sampling{};
    sampling.filterMode = cudaFilterModePoint;
    sampling.readMode = cudaReadModeElementType;
    for (cudaTextureAddressMode& mode : sampling.addressMode) {
      mode = cudaAddressModeClamp;
    }
    check(cudaCreateTextureObject(&handle_, &resource, &sampling, nullptr), "making a texture");
  }
  ~TextureObject() {
    if (handle_ != 0) {
      cudaDestroyTextureObject(handle_);
    }
  }
  TextureObject(TextureObject&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  TextureObject& operator=(TextureObject&&) = delete;

  cudaTextureObject_t handle() const { return handle_; }

 private:
  cudaTextureObject_t handle_ = 0;
};

/// Texels in a row of a 2D texture. With CUDA's limit of 65,000 rows, nearly any Index fits.
inline constexpr unsigned texture_width = 1U << 15U;

/// Textures hold no doubles or structures, so values travel as integers of the same size.
template <class T>
using TexelFor =
    std::conditional_t<sizeof(T) == 4, int, std::conditional_t<sizeof(T) == 8, int2, int4>>;

/// An array that is also a 2D texture, row after row. Both see the same linear memory, so a kernel
/// writes through `data()`, and the next one reads either way.
template <class T>
class Texture2D : public DeviceArray<T> {
 public:
  explicit Texture2D(std::size_t size)
      : DeviceArray<T>(rows_for(size) * texture_width), texture_(describe(this->data(), size)) {}

  template <class Allocator>
  explicit Texture2D(const std::vector<T, Allocator>& values) : Texture2D(values.size()) {
    this->write(values);
  }

  explicit Texture2D(const Mirrored<T>& values) : Texture2D(values.size()) { this->write(values); }

  cudaTextureObject_t handle() const { return texture_.handle(); }

 private:
  static std::size_t rows_for(std::size_t size) { return size / texture_width + 1; }

  static cudaResourceDesc describe(T* memory, std::size_t size) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = memory;
    resource.res.pitch2D.desc = cudaCreateChannelDesc<TexelFor<T>>();
    resource.res.pitch2D.width = texture_width;
    resource.res.pitch2D.height = rows_for(size);
    resource.res.pitch2D.pitchInBytes = texture_width * sizeof(T);
    return resource;
  }

  TextureObject texture_;
};

/// Reads a Texture2D through the texture unit.
template <class T>
struct TextureReader {
  static_assert(sizeof(T) == sizeof(TexelFor<T>));

  explicit TextureReader(const Texture2D<T>& array) : texture(array.handle()) {}

  __device__ T operator[](Index index) const {
    const unsigned column = static_cast<unsigned>(index) % texture_width;
    const unsigned row = static_cast<unsigned>(index) / texture_width;
    const auto texel = tex2D<TexelFor<T>>(texture, static_cast<float>(column) + 0.5F,
                                          static_cast<float>(row) + 0.5F);
    T value;
    memcpy(&value, &texel, sizeof value);
    return value;
  }

  cudaTextureObject_t texture;
};

}  // namespace surfheat::cuda
