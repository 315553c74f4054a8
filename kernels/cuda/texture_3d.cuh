#pragma once

#include <memory>

#include "kernels/cuda/texture.cuh"

namespace surfheat::cuda {

/// Reads a Texture3D through the texture unit. Values travel as integers of the same size, so that
/// every bit arrives.
template <class T>
struct Texture3DReader {
  using Texel = std::conditional_t<sizeof(T) == 1, unsigned char,
                                   std::conditional_t<sizeof(T) == 2, unsigned short, TexelFor<T>>>;
  static_assert(sizeof(T) == sizeof(Texel));

  cudaTextureObject_t texture;

  __device__ T operator()(int x, int y, int z) const {
    const auto texel = tex3D<Texel>(texture, static_cast<float>(x) + 0.5F,
                                    static_cast<float>(y) + 0.5F, static_cast<float>(z) + 0.5F);
    T value;
    memcpy(&value, &texel, sizeof value);
    return value;
  }
};

/// A block of values as a 3D texture, over a CUDA array.
template <class T>
class Texture3D {
 public:
  /// Copies the block of `extent` values that starts at `first`, out of an array, on either
  /// processor, whose layers are `width` by `height`, with x fastest.
  Texture3D(const T* first, std::size_t width, std::size_t height, const cudaExtent& extent)
      : array_(allocate(extent)), texture_(describe(array_.get())) {
    cudaMemcpy3DParms copy{};
    // CUDA's description has no const form; the copy only reads.
    copy.srcPtr = {const_cast<T*>(first), width * sizeof(T), width, height};
    copy.dstArray = array_.get();
    copy.extent = extent;
    copy.kind = cudaMemcpyDefault;
    check(cudaMemcpy3D(&copy), "copying to a 3D texture");
  }

  Texture3DReader<T> reader() const { return {texture_.handle()}; }

 private:
  struct Release {
    void operator()(cudaArray* array) const { cudaFreeArray(array); }
  };

  static cudaArray* allocate(const cudaExtent& extent) {
    const cudaChannelFormatDesc format =
        cudaCreateChannelDesc<typename Texture3DReader<T>::Texel>();
    cudaArray* array = nullptr;
    check(cudaMalloc3DArray(&array, &format, extent), "allocating a 3D texture");
    return array;
  }

  static cudaResourceDesc describe(cudaArray* array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
  }

  std::unique_ptr<cudaArray, Release> array_;
  TextureObject texture_;
};

}  // namespace surfheat::cuda
