#include <algorithm>
#include <type_traits>
#include <utility>

#include "bench/cuda_handles.cuh"
#include "bench/cusparse_stages.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/packed_operator.hpp"

namespace surfheat::bench {
namespace {

using cuda::DeviceArray;

/// Like surfheat's own kernel, it reads no field whose coefficient is zero.
template <class Real>
__global__ void update_kernel(Index rows, BasicStage<Real> stage, const Real* __restrict__ product,
                              const Real* __restrict__ current, const Real* __restrict__ forcing,
                              Real* __restrict__ previous) {
  if (const Index row = cuda::thread_index(); row < rows) {
    const Real before = stage.previous != 0 ? previous[row] : 0;
    const Real force = stage.forcing != 0 ? forcing[row] : 0;
    previous[row] = fma(stage.previous, before, stage.current * current[row]) +
                    fma(stage.forcing, force, stage.applied * product[row]);
  }
}

/// The same matrix in slices of 32 rows, each stored column by column. `row_starts` are the
/// slices'.
CsrMatrix as_sliced_ell(const CsrMatrix& matrix) {
  const Index rows = count_of(matrix.row_starts) - 1;
  CsrMatrix sliced{{0}, {}, {}};
  for (Index first = 0; first < rows; first += slice_rows) {
    const std::size_t start = sliced.columns.size();
    for (Index row = first; row < std::min(first + slice_rows, rows); ++row) {
      const std::size_t width = matrix.row_starts[row + 1] - matrix.row_starts[row];
      sliced.columns.resize(std::max(sliced.columns.size(), start + width * slice_rows), -1);
      sliced.values.resize(sliced.columns.size());
      for (std::size_t column = 0; column < width; ++column) {
        const std::size_t place = start + column * slice_rows + row % slice_rows;
        sliced.columns[place] = matrix.columns[matrix.row_starts[row] + column];
        sliced.values[place] = matrix.values[matrix.row_starts[row] + column];
      }
    }
    sliced.row_starts.push_back(count_of(sliced.columns));
  }
  return sliced;
}

template <class Real>
class CusparseStages final : public StageLoop {
 public:
  CusparseStages(const CsrMatrix& matrix, SparseForm form, const std::vector<Stage>& stages,
                 const StartFields& start)
      : rows_(count_of(start.current)),
        row_starts_(matrix.row_starts),
        columns_(matrix.columns),
        values_(rounded(matrix.values)),
        terms_{rounded(start.current), rounded(start.previous)},
        forcing_(rounded(start.forcing)),
        product_(rows_) {
    check(cudaStreamCreate(&stream_.handle));
    check(cusparseCreate(&library_.handle));
    check(cusparseSetStream(library_.handle, stream_.handle));
    if (form == SparseForm::csr) {
      check(cusparseCreateCsr(&matrix_.handle, rows_, rows_, count_of(matrix.columns),
                              row_starts_.data(), columns_.data(), values_.data(),
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                              type));
    } else {
      const auto padding = std::count(matrix.columns.begin(), matrix.columns.end(), -1);
      check(cusparseCreateSlicedEll(
          &matrix_.handle, rows_, rows_, count_of(matrix.columns) - padding,
          count_of(matrix.columns), slice_rows, row_starts_.data(), columns_.data(), values_.data(),
          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    }
    for (int term = 0; term < 2; ++term) {
      check(cusparseCreateDnVec(&term_vectors_[term].handle, rows_, terms_[term].data(), type));
    }
    check(cusparseCreateDnVec(&product_vector_.handle, rows_, product_.data(), type));

    std::size_t workspace_size = 0;
    check(call(cusparseSpMV_bufferSize, 0, &workspace_size));
    workspace_ = std::make_unique<DeviceArray<char>>(workspace_size + 1);
#if CUSPARSE_VERSION >= 12300
    if (form == SparseForm::csr) {
      check(call(cusparseSpMV_preprocess, 0, workspace_->data()));
    }
#endif
    record(stages);
  }

  void run() override {
    check(cudaGraphLaunch(replay_.handle, stream_.handle));
    check(cudaStreamSynchronize(stream_.handle));
  }

  std::vector<double> result() override {
    const std::vector<Real> values = terms_[0].read(rows_);
    return {values.begin(), values.end()};
  }

 private:
  static constexpr cudaDataType type = std::is_same_v<Real, float> ? CUDA_R_32F : CUDA_R_64F;

  static DeviceArray<Real> rounded(const std::vector<double>& values) {
    return DeviceArray<Real>(std::vector<Real>(values.begin(), values.end()));
  }

  /// cuSPARSE's three SpMV functions differ only in their last argument.
  template <class Function, class Last>
  cusparseStatus_t call(Function function, int term, Last last) {
    const Real one = 1;
    const Real zero = 0;
    return function(library_.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.handle,
                    term_vectors_[term].handle, &zero, product_vector_.handle, type,
                    CUSPARSE_SPMV_ALG_DEFAULT, last);
  }

  void record(const std::vector<Stage>& stages) {
    check(cudaDeviceSynchronize());
    check(cudaStreamBeginCapture(stream_.handle, cudaStreamCaptureModeGlobal));
    int term = 0;
    for (const Stage& stage : stages) {
      check(call(cusparseSpMV, term, workspace_->data()));
      update_kernel<<<cuda::blocks_for(rows_), cuda::block_threads, 0, stream_.handle>>>(
          rows_, stage.as<Real>(), product_.data(), terms_[term].data(), forcing_.data(),
          terms_[1 - term].data());
      term = 1 - term;
    }
    Owned<cudaGraph_t, cudaGraphDestroy> graph;
    check(cudaStreamEndCapture(stream_.handle, &graph.handle));
    check(cudaGraphInstantiateWithFlags(&replay_.handle, graph.handle, 0));
  }

  Index rows_;
  DeviceArray<Index> row_starts_;
  DeviceArray<Index> columns_;
  DeviceArray<Real> values_;
  DeviceArray<Real> terms_[2];
  DeviceArray<Real> forcing_;
  DeviceArray<Real> product_;
  std::unique_ptr<DeviceArray<char>> workspace_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cusparseHandle_t, cusparseDestroy> library_;
  Owned<cusparseSpMatDescr_t, cusparseDestroySpMat> matrix_;
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> term_vectors_[2];
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> product_vector_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> replay_;
};

}  // namespace

std::unique_ptr<StageLoop> cusparse_stages(const CsrMatrix& matrix, SparseForm form,
                                           Precision precision, const std::vector<Stage>& stages,
                                           const StartFields& start) {
  const CsrMatrix stored = form == SparseForm::csr ? matrix : as_sliced_ell(matrix);
  if (precision == Precision::float32) {
    return std::make_unique<CusparseStages<float>>(stored, form, stages, start);
  }
  return std::make_unique<CusparseStages<double>>(stored, form, stages, start);
}

}  // namespace surfheat::bench
