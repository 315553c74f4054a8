#include <algorithm>

#include "bench/cusparse_product.cuh"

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
        product_(rows_, matrix, form, stream_.handle()),
        terms_{rounded_to<Real>(start.current), rounded_to<Real>(start.previous)},
        forcing_(rounded_to<Real>(start.forcing)) {
    stream_.record([&] {
      int term = 0;
      for (const Stage& stage : stages) {
        product_.multiply(terms_[term].data());
        update_kernel<<<cuda::blocks_for(rows_), cuda::block_threads, 0, stream_.handle()>>>(
            rows_, stage.as<Real>(), product_.result.data(), terms_[term].data(), forcing_.data(),
            terms_[1 - term].data());
        term = 1 - term;
      }
    });
  }

  void run() override { stream_.replay(); }

  std::vector<double> result() override {
    const std::vector<Real> values = terms_[0].read(rows_);
    return {values.begin(), values.end()};
  }

 private:
  Index rows_;
  GraphStream stream_;
  CusparseProduct<Real> product_;
  DeviceArray<Real> terms_[2];
  DeviceArray<Real> forcing_;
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
