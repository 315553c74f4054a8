#include <optional>

#include "bench/columns/baselines.hpp"
#include "bench/cuda_handles.cuh"
#include "core/parallel.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/texture.cuh"

namespace surfheat::bench {
namespace {

using cuda::DeviceArray;

/// Arrays are stored in tiles, so in a narrow one, neighbouring rows of the operator lie close.
constexpr int texels_wide = 32;
constexpr int columns_in_texel = 4;
constexpr int layers_of_thread = 2;

struct LayeredStage {
  BasicStage<float> stage;
  Index rows;
  const Index* slice_starts;
  const Index* neighbours;
  const float* rates;
  cudaTextureObject_t current;
  cudaTextureObject_t forcing;
  cudaSurfaceObject_t next;
};

__device__ float4 fetch(cudaTextureObject_t texture, Index row, int layer) {
  const Index line = row / texels_wide;
  return tex2DLayered<float4>(texture, static_cast<float>(row % texels_wide) + 0.5F,
                              static_cast<float>(line) + 0.5F, layer);
}

/// a x + y
__device__ float4 add_scaled(float a, float4 x, float4 y) {
  return {fma(a, x.x, y.x), fma(a, x.y, y.y), fma(a, x.z, y.z), fma(a, x.w, y.w)};
}

__global__ void layered_kernel(const LayeredStage work) {
  const Index row = cuda::thread_index();
  if (row >= work.rows) {
    return;
  }
  const int first_layer = static_cast<int>(blockIdx.y) * layers_of_thread;
  float4 own[layers_of_thread];
  float4 rate[layers_of_thread]{};
  for (int k = 0; k < layers_of_thread; ++k) {
    own[k] = fetch(work.current, row, first_layer + k);
  }
  const Index slice = row / slice_rows;
  const Index end = work.slice_starts[slice + 1];
#pragma unroll 3
  for (Index column = work.slice_starts[slice]; column < end; ++column) {
    const Index entry = column * slice_rows + row % slice_rows;
    for (int k = 0; k < layers_of_thread; ++k) {
      const float4 other = fetch(work.current, work.neighbours[entry], first_layer + k);
      rate[k] = add_scaled(work.rates[entry], add_scaled(-1, own[k], other), rate[k]);
    }
  }
  const int x = row % texels_wide * static_cast<int>(sizeof(float4));
  const int y = row / texels_wide;
  for (int k = 0; k < layers_of_thread; ++k) {
    const int layer = first_layer + k;
    float4 next = add_scaled(work.stage.applied, rate[k], {});
    next = add_scaled(work.stage.forcing, fetch(work.forcing, row, layer), next);
    next = add_scaled(work.stage.current, own[k], next);
    if (work.stage.previous != 0) {
      next =
          add_scaled(work.stage.previous, surf2DLayeredread<float4>(work.next, x, y, layer), next);
    }
    surf2DLayeredwrite(next, work.next, x, y, layer);
  }
}

/// Read as a texture, and written as a surface.
class Layers {
 public:
  explicit Layers(cudaExtent extent) : extent_(extent), texture_(allocate()) {
    check(cudaCreateSurfaceObject(&surface_, &resource_));
  }
  Layers(const Layers&) = delete;
  Layers& operator=(const Layers&) = delete;
  ~Layers() { cudaDestroySurfaceObject(surface_); }

  cudaTextureObject_t texture() const { return texture_.handle(); }
  cudaSurfaceObject_t surface() const { return surface_; }

  void copy(std::vector<float>& host, cudaMemcpyKind direction) const {
    cudaMemcpy3DParms copying{};
    const bool is_upload = direction == cudaMemcpyHostToDevice;
    (is_upload ? copying.dstArray : copying.srcArray) = array_.handle;
    (is_upload ? copying.srcPtr : copying.dstPtr) = {host.data(), texels_wide * sizeof(float4),
                                                     texels_wide, extent_.height};
    copying.extent = extent_;
    copying.kind = direction;
    check(cudaMemcpy3D(&copying));
  }

 private:
  const cudaResourceDesc& allocate() {
    const cudaChannelFormatDesc texel = cudaCreateChannelDesc<float4>();
    check(cudaMalloc3DArray(&array_.handle, &texel, extent_,
                            cudaArrayLayered | cudaArraySurfaceLoadStore));
    resource_.resType = cudaResourceTypeArray;
    resource_.res.array.array = array_.handle;
    return resource_;
  }

  cudaExtent extent_;
  Owned<cudaArray_t, cudaFreeArray> array_;
  cudaResourceDesc resource_{};
  cuda::TextureObject texture_;
  cudaSurfaceObject_t surface_ = 0;
};

std::vector<float> rates_of(const PackedOperator& packed) {
  std::vector<float> rates(packed.conductances.size());
  parallel_for(packed.rows(), [&](Index row) {
    packed.for_each_entry(row, [&](Index entry) {
      rates[entry] = static_cast<float>(packed.conductances[entry] / packed.capacity[row]);
    });
  });
  return rates;
}

class LayeredColumns final : public ColumnBackend {
 public:
  explicit LayeredColumns(const PackedOperator& packed)
      : rows_(packed.rows()),
        lines_(chunk_count(rows_, texels_wide)),
        slice_starts_(packed.slice_starts),
        neighbours_(packed.neighbours),
        rates_(rates_of(packed)) {}

  int batch_columns() const override { return 2048; }

  void upload(const ColumnTable& columns) override {
    layers_ = chunk_count(chunk_count(columns.size(), columns_in_texel), layers_of_thread) *
              layers_of_thread;
    for (std::optional<Layers>& layers : fields_) {
      layers.emplace(cudaExtent{texels_wide, lines_, layers_});
    }
    staged_.assign(layers_ * lines_ * texels_wide * columns_in_texel, 0);
    for_each_value(columns.size(), [&](std::size_t column, std::size_t row, float& value) {
      value = static_cast<float>(columns[column][row]);
    });
    field(0).copy(staged_, cudaMemcpyHostToDevice);
    restart();
  }

  void run_stages(const std::vector<Stage>& stages) override {
    const dim3 blocks(cuda::blocks_for(rows_), static_cast<unsigned>(layers_ / layers_of_thread));
    for (const Stage& stage : stages) {
      const int next = latest_ == 1 ? 2 : 1;
      layered_kernel<<<blocks, cuda::block_threads>>>(
          {stage.as<float>(), rows_, slice_starts_.data(), neighbours_.data(), rates_.data(),
           field(latest_).texture(), field(0).texture(), field(next).surface()});
      check(cudaGetLastError());
      latest_ = next;
    }
  }

  void download(ColumnTable& columns) override {
    field(latest_).copy(staged_, cudaMemcpyDeviceToHost);
    for_each_value(columns.size(), [&](std::size_t column, std::size_t row, float value) {
      columns[column][row] = value;
    });
  }

  void restart() override { latest_ = 0; }
  void wait() override { check(cudaDeviceSynchronize()); }

 private:
  const Layers& field(int which) const { return fields_[which].value(); }

  template <class Visit>
  void for_each_value(std::size_t columns, const Visit& visit) {
    parallel_for(rows_, [&](std::size_t row) {
      for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t texel = column / columns_in_texel * lines_ * texels_wide + row;
        visit(column, row, staged_[texel * columns_in_texel + column % columns_in_texel]);
      }
    });
  }

  Index rows_;
  std::size_t lines_;
  DeviceArray<Index> slice_starts_;
  DeviceArray<Index> neighbours_;
  DeviceArray<float> rates_;
  std::size_t layers_ = 0;
  std::vector<float> staged_;
  /// What was uploaded, and the two terms.
  std::optional<Layers> fields_[3];
  int latest_ = 0;
};

}  // namespace

std::unique_ptr<ColumnBackend> layered_columns(const PackedOperator& packed) {
  return std::make_unique<LayeredColumns>(packed);
}

}  // namespace surfheat::bench
