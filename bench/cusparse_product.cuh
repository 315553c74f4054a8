#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>

#include "bench/cuda_handles.cuh"
#include "bench/cusparse_stages.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/packed_operator.hpp"

namespace surfheat::bench {

/// Work on a stream of its own, which can be recorded as a graph and replayed.
class GraphStream {
 public:
  GraphStream() { check(cudaStreamCreate(&stream_.handle)); }

  cudaStream_t handle() const { return stream_.handle; }

  template <class Work>
  void record(const Work& work) {
    check(cudaDeviceSynchronize());
    check(cudaStreamBeginCapture(handle(), cudaStreamCaptureModeGlobal));
    work();
    Owned<cudaGraph_t, cudaGraphDestroy> graph;
    check(cudaStreamEndCapture(handle(), &graph.handle));
    replay_ = std::make_unique<Owned<cudaGraphExec_t, cudaGraphExecDestroy>>();
    check(cudaGraphInstantiateWithFlags(&replay_->handle, graph.handle, 0));
  }

  /// Returns when it is done.
  void replay() const {
    check(cudaGraphLaunch(replay_->handle, handle()));
    check(cudaStreamSynchronize(handle()));
  }

 private:
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  std::unique_ptr<Owned<cudaGraphExec_t, cudaGraphExecDestroy>> replay_;
};

template <class Real>
cuda::DeviceArray<Real> rounded_to(const std::vector<double>& values) {
  return cuda::DeviceArray<Real>(std::vector<Real>(values.begin(), values.end()));
}

/// cuSPARSE's product with one matrix. In sliced ELL form, `row_starts` are the slices'.
template <class Real>
class CusparseProduct {
 public:
  CusparseProduct(Index rows, const CsrMatrix& matrix, SparseForm form, cudaStream_t stream)
      : row_starts(matrix.row_starts),
        columns(matrix.columns),
        values(rounded_to<Real>(matrix.values)),
        result(rows) {
    check(cusparseCreate(&library_.handle));
    check(cusparseSetStream(library_.handle, stream));
    if (form == SparseForm::csr) {
      check(cusparseCreateCsr(&matrix_.handle, rows, rows, count_of(matrix.columns),
                              row_starts.data(), columns.data(), values.data(), CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    } else {
      const auto padding = std::count(matrix.columns.begin(), matrix.columns.end(), -1);
      check(cusparseCreateSlicedEll(&matrix_.handle, rows, rows, count_of(matrix.columns) - padding,
                                    count_of(matrix.columns), slice_rows, row_starts.data(),
                                    columns.data(), values.data(), CUSPARSE_INDEX_32I,
                                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    }
    // Any list that is long enough will do, until `multiply` names the field.
    check(cusparseCreateDnVec(&field_.handle, rows, values.data(), type));
    check(cusparseCreateDnVec(&result_.handle, rows, result.data(), type));

    std::size_t workspace_size = 0;
    check(call(cusparseSpMV_bufferSize, &workspace_size));
    workspace_ = std::make_unique<cuda::DeviceArray<char>>(workspace_size + 1);
#if CUSPARSE_VERSION >= 12300
    if (form == SparseForm::csr) {
      check(call(cusparseSpMV_preprocess, workspace_->data()));
    }
#endif
  }

  /// Starts to set `result`, or the list `into`.
  void multiply(Real* field, Real* into = nullptr) {
    check(cusparseDnVecSetValues(result_.handle, into != nullptr ? into : result.data()));
    check(cusparseDnVecSetValues(field_.handle, field));
    check(call(cusparseSpMV, workspace_->data()));
  }

  cuda::DeviceArray<Index> row_starts;
  cuda::DeviceArray<Index> columns;
  cuda::DeviceArray<Real> values;
  cuda::DeviceArray<Real> result;

 private:
  static constexpr cudaDataType type = std::is_same_v<Real, float> ? CUDA_R_32F : CUDA_R_64F;

  /// cuSPARSE's three SpMV functions differ only in their last argument.
  template <class Function, class Last>
  cusparseStatus_t call(Function function, Last last) {
    const Real one = 1;
    const Real zero = 0;
    return function(library_.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.handle,
                    field_.handle, &zero, result_.handle, type, CUSPARSE_SPMV_ALG_DEFAULT, last);
  }

  std::unique_ptr<cuda::DeviceArray<char>> workspace_;
  Owned<cusparseHandle_t, cusparseDestroy> library_;
  Owned<cusparseSpMatDescr_t, cusparseDestroySpMat> matrix_;
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> field_;
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> result_;
};

}  // namespace surfheat::bench
