#include "bench/eigen_stages.hpp"

#include <Eigen/SparseCore>
#include <stdexcept>
#include <utility>

#include "core/parallel.hpp"

namespace surfheat::bench {
namespace {

/// Eigen sees the arrays through maps, so that they come from the same allocator as surfheat's.
template <class Real>
class EigenStages final : public StageLoop {
 public:
  EigenStages(const CsrMatrix& matrix, std::vector<Stage> stages, const StartFields& start)
      : rows_(count_of(start.current)),
        row_starts_(matrix.row_starts),
        columns_(matrix.columns),
        values_(rounded(matrix.values)),
        stages_(std::move(stages)),
        current_(rounded(start.current)),
        previous_(rounded(start.previous)),
        forcing_(rounded(start.forcing)) {}

  void run() override {
    const Eigen::Map<const Matrix> matrix(rows_, rows_, count_of(columns_), row_starts_.data(),
                                          columns_.data(), values_.data());
    for (const Stage& exact : stages_) {
      const BasicStage<Real> stage = exact.as<Real>();
      // Adding the product to the update spares it a vector, which Eigen would clear on one thread.
      update(stage);
      Eigen::Map<Vector> next(previous_.data(), rows_);
      // What `next += applied * matrix * current` calls, but scaling each row and not each entry.
      Eigen::internal::sparse_time_dense_product(
          matrix, Eigen::Map<const Vector>(current_.data(), rows_), next, stage.applied);
      std::swap(current_, previous_);
    }
  }

  std::vector<double> result() override { return {current_.begin(), current_.end()}; }

 private:
  using Matrix = Eigen::SparseMatrix<Real, Eigen::RowMajor, Index>;
  using Vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

  static std::vector<Real> rounded(const std::vector<double>& values) {
    return {values.begin(), values.end()};
  }

  /// Like surfheat's own kernel, it reads only the current term for an Euler step.
  void update(const BasicStage<Real>& stage) {
    if (stage.previous == 0 && stage.forcing == 0) {
      set_next([stage, current = current_.data()](Index i) { return stage.current * current[i]; });
    } else {
      set_next([stage, current = current_.data(), previous = previous_.data(),
                forcing = forcing_.data()](Index i) {
        return stage.current * current[i] + stage.previous * previous[i] +
               stage.forcing * forcing[i];
      });
    }
  }

  template <class ValueAt>
  void set_next(ValueAt value_at) {
    Real* const next = previous_.data();
#pragma omp parallel for simd firstprivate(value_at) num_threads(Eigen::nbThreads())
    for (Index row = 0; row < rows_; ++row) {
      next[row] = value_at(row);
    }
  }

  Index rows_;
  std::vector<Index> row_starts_;
  std::vector<Index> columns_;
  std::vector<Real> values_;
  std::vector<Stage> stages_;
  std::vector<Real> current_;
  std::vector<Real> previous_;
  std::vector<Real> forcing_;
};

/// The environment can cap OpenMP's threads, and would then weaken the baseline unseen.
void use_threads(int threads) {
  Eigen::setNbThreads(threads);
  int started = 0;
#pragma omp parallel reduction(+ : started) num_threads(Eigen::nbThreads())
  ++started;
  if (started != threads) {
    throw std::runtime_error("OpenMP gives Eigen fewer threads than surfheat has");
  }
}

}  // namespace

std::unique_ptr<StageLoop> eigen_stages(const CsrMatrix& matrix, Precision precision,
                                        const std::vector<Stage>& stages,
                                        const StartFields& start) {
  use_threads(thread_count());
  if (precision == Precision::float32) {
    return std::make_unique<EigenStages<float>>(matrix, stages, start);
  }
  return std::make_unique<EigenStages<double>>(matrix, stages, start);
}

}  // namespace surfheat::bench
