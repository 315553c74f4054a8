#include <algorithm>
#include <optional>

#include "bench/columns/baselines.hpp"
#include "bench/cuda_handles.cuh"
#include "bench/stage_loop.hpp"
#include "core/parallel.hpp"
#include "kernels/cuda/launch.cuh"

namespace surfheat::bench {
namespace {

using cuda::DeviceArray;

/// Four values a thread. It reads no field whose coefficient is zero.
__global__ void update_kernel(Index count, float of_previous, float of_forcing,
                              const float4* __restrict__ forcing, float4* __restrict__ next) {
  if (const Index i = cuda::thread_index(); i < count) {
    const float4 before = of_previous != 0 ? next[i] : float4{};
    const float4 force = forcing[i];
    next[i] = {fma(of_previous, before.x, of_forcing * force.x),
               fma(of_previous, before.y, of_forcing * force.y),
               fma(of_previous, before.z, of_forcing * force.z),
               fma(of_previous, before.w, of_forcing * force.w)};
  }
}

/// I + step A, with each row's columns rising.
CsrMatrix step_matrix(const PackedOperator& packed, double step) {
  CsrMatrix matrix{{0}, {}, {}};
  for (Index row = 0; row < packed.rows(); ++row) {
    std::vector<std::pair<Index, double>> entries{{row, 1}};
    packed.for_each_entry(row, [&](Index entry) {
      const double value = step * packed.conductances[entry] / packed.capacity[row];
      entries[0].second -= value;
      entries.emplace_back(packed.neighbours[entry], value);
    });
    std::sort(entries.begin(), entries.end());
    for (const auto& [column, value] : entries) {
      matrix.columns.push_back(column);
      matrix.values.push_back(value);
    }
    matrix.row_starts.push_back(count_of(matrix.columns));
  }
  return matrix;
}

struct DenseMatrix {
  DenseMatrix(Index rows, int width) : values(static_cast<std::size_t>(rows) * width) {
    check(cusparseCreateDnMat(&description.handle, rows, width, width, values.data(), CUDA_R_32F,
                              CUSPARSE_ORDER_ROW));
  }

  DeviceArray<float> values;
  Owned<cusparseDnMatDescr_t, cusparseDestroyDnMat> description;
};

class CusparseColumns final : public ColumnBackend {
 public:
  CusparseColumns(const CsrMatrix& matrix, cusparseSpMMAlg_t algorithm)
      : rows_(count_of(matrix.row_starts) - 1),
        algorithm_(algorithm),
        row_starts_(matrix.row_starts),
        columns_(matrix.columns),
        values_(std::vector<float>(matrix.values.begin(), matrix.values.end())) {
    check(cusparseCreate(&library_.handle));
    check(cusparseCreateCsr(&matrix_.handle, rows_, rows_, count_of(matrix.columns),
                            row_starts_.data(), columns_.data(), values_.data(), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  }

  int batch_columns() const override { return 2048; }

  void upload(const ColumnTable& columns) override {
    width_ = (count_of(columns) + 3) / 4 * 4;
    RawVector<float> values(size());
    parallel_for(rows_, [&](std::size_t row) {
      for (std::size_t column = 0, width = width_; column < width; ++column) {
        values[row * width_ + column] =
            column < columns.size() ? static_cast<float>(columns[column][row]) : 0;
      }
    });
    for (std::optional<DenseMatrix>& field : fields_) {
      field.emplace(rows_, width_);
    }
    field(0).values.write(values);
    restart();
    std::size_t workspace_size = 0;
    check(call(cusparseSpMM_bufferSize, 1, 1, &workspace_size));
    workspace_ = std::make_unique<DeviceArray<char>>(workspace_size + 1);
    check(call(cusparseSpMM_preprocess, 1, 1, workspace_->data()));
  }

  void run_stages(const std::vector<Stage>& stages) override {
    const auto groups = static_cast<Index>(size() / 4);
    for (const Stage& exact : stages) {
      const BasicStage<float> stage = exact.as<float>();
      const int next = latest_ == 1 ? 2 : 1;
      update_kernel<<<cuda::blocks_for(groups), cuda::block_threads>>>(
          groups, stage.previous, stage.forcing,
          reinterpret_cast<const float4*>(field(0).values.data()),
          reinterpret_cast<float4*>(field(next).values.data()));
      check(call(cusparseSpMM, stage.current, next, workspace_->data()));
      latest_ = next;
    }
  }

  void download(ColumnTable& columns) override {
    const std::vector<float> values = field(latest_).values.read(size());
    parallel_for(rows_, [&](std::size_t row) {
      for (std::size_t column = 0; column < columns.size(); ++column) {
        columns[column][row] = values[row * width_ + column];
      }
    });
  }

  void restart() override { latest_ = 0; }
  void wait() override { check(cudaDeviceSynchronize()); }

 private:
  std::size_t size() const { return static_cast<std::size_t>(rows_) * width_; }
  DenseMatrix& field(int which) { return fields_[which].value(); }

  /// cuSPARSE's three SpMM functions differ only in their last argument.
  template <class Function, class Last>
  cusparseStatus_t call(Function function, float factor, int next, Last last) {
    const float one = 1;
    return function(library_.handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                    CUSPARSE_OPERATION_NON_TRANSPOSE, &factor, matrix_.handle,
                    field(latest_).description.handle, &one, field(next).description.handle,
                    CUDA_R_32F, algorithm_, last);
  }

  Index rows_;
  cusparseSpMMAlg_t algorithm_;
  DeviceArray<Index> row_starts_;
  DeviceArray<Index> columns_;
  DeviceArray<float> values_;
  Owned<cusparseHandle_t, cusparseDestroy> library_;
  Owned<cusparseSpMatDescr_t, cusparseDestroySpMat> matrix_;
  int width_ = 0;
  /// What was uploaded, and the two terms.
  std::optional<DenseMatrix> fields_[3];
  int latest_ = 0;
  std::unique_ptr<DeviceArray<char>> workspace_;
};

}  // namespace

std::unique_ptr<ColumnBackend> cusparse_columns(const PackedOperator& packed, double step,
                                                int algorithm) {
  constexpr cusparseSpMMAlg_t algorithms[spmm_algorithms]{
      CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3};
  return std::make_unique<CusparseColumns>(step_matrix(packed, step), algorithms[algorithm - 1]);
}

}  // namespace surfheat::bench
