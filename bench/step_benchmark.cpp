#include "bench/step_benchmark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "bench/backend_stages.hpp"
#include "bench/csr_matrix.hpp"
#include "bench/cusparse_stages.hpp"
#include "bench/eigen_stages.hpp"
#include "bench/stopwatch.hpp"
#include "kernels/cpu/rate_bounds.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"

namespace surfheat::bench {
namespace {

using Values = std::vector<double>;

constexpr int stages_per_round = 144;
constexpr int rounds = 5;

StartFields random_fields(Index size) {
  std::mt19937_64 random(size);
  std::uniform_real_distribution<double> uniform(-1, 1);
  StartFields fields{Values(size), Values(size), Values(size)};
  for (Values* field : {&fields.current, &fields.previous, &fields.forcing}) {
    std::ranges::generate(*field, [&] { return uniform(random); });
  }
  return fields;
}

StartFields in_order(const StartFields& fields, const RowOrder& order) {
  return {order.to_rows(fields.current), order.to_rows(fields.previous),
          order.to_rows(fields.forcing)};
}

/// Times the implementations of one kind of stage, each against the first.
class Comparison {
 public:
  Comparison(std::string stage, Precision precision, std::vector<StepTiming>& timings)
      : row_{std::move(stage), precision}, timings_(timings) {}

  StepTiming& add(const std::string& name, StageLoop& loop, const RowOrder& order) {
    StepTiming timing = row_;
    timing.implementation = name;
    loop.run();
    timing.difference = difference_from_first(loop.result(), order);
    // Rounding grows with the square of the stages; a wrong kernel is off by order one.
    if (!(timing.difference < (row_.precision == Precision::float32 ? 1e-3 : 1e-11))) {
      throw std::runtime_error(
          fmt::format("{} differs from the baseline by {:g}", name, timing.difference));
    }
    timing.seconds = median_seconds(rounds, [&] { loop.run(); }) / stages_per_round;
    timings_.push_back(timing);
    return timings_.back();
  }

 private:
  double difference_from_first(const Values& by_row, const RowOrder& order) {
    Values result(by_row.size());
    std::ranges::transform(order.row_of_vertex, result.begin(),
                           [&](Index row) { return by_row[row]; });
    if (expected_.empty()) {
      expected_ = result;
    }
    double difference = 0;
    double magnitude = 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
      const double gap = std::abs(result[i] - expected_[i]);
      difference = std::max(difference, std::isnan(gap) ? HUGE_VAL : gap);
      magnitude = std::max(magnitude, std::abs(expected_[i]));
    }
    return difference / magnitude;
  }

  StepTiming row_;
  std::vector<StepTiming>& timings_;
  Values expected_;
};

double bytes_per_stage(const PackedOperator& packed, const Stage& stage, Precision precision,
                       const std::optional<PatchStatistics>& patches) {
  const double real = precision == Precision::float32 ? 4 : 8;
  const double field = real * packed.rows();
  // The sum is read and written, and comes with the loss.
  const int others = (stage.forcing != 0 ? 1 : 0) + (stage.summed != 0 ? 3 : 0);
  if (patches) {
    const int terms = stage.previous != 0 ? 4 : 2;
    return (static_cast<double>(patches->bytes) + (terms + others) * field) / patches->depth;
  }
  const int terms = stage.previous != 0 ? 3 : 2;
  return static_cast<double>(packed.neighbours.size()) * (real + sizeof(Index)) +
         (terms + others + 1) * field;
}

struct Work {
  std::string name;
  Stage stage;
  /// By vertex, or empty.
  Values loss;
};

/// One mesh's operator and fields, for all implementations.
class StepBench {
 public:
  explicit StepBench(const TriangleMesh& mesh)
      : cotangent_(delaunay_operator(mesh)),
        morton_(octree_order(mesh)),
        order_(group_by_valence(morton_, cotangent_.neighbours)),
        packed_(pack(cotangent_.neighbours, cotangent_.area, cotangent_.area, order_)),
        packed_for_patches_(pack(cotangent_.neighbours, cotangent_.area, cotangent_.area, morton_)),
        fields_(random_fields(mesh.vertex_count())) {}

  /// Convection comes last, since a back end keeps its loss.
  std::vector<Work> works() const {
    const double fastest = 1.01 * spectral_radius_bound(packed_);
    Values loss = fields_.previous;
    std::ranges::transform(loss, loss.begin(),
                           [&](double random) { return 1e-3 * fastest * (1 + random); });
    return {{"euler", {1, 0, 1 / fastest}},
            {"chebyshev", {2, -1, 4 / fastest, 1e-3}},
            {"chebyshev with convection", {2, -1, 4 / fastest, 1e-3, 1e-3}, loss}};
  }

  /// In the order that a run gives that kernel.
  const PackedOperator& packed(bool for_patches) const {
    return for_patches ? packed_for_patches_ : packed_;
  }

  /// They have the loss on the diagonal, and are spared the sum that surfheat keeps for the energy.
  void time_baselines(const Work& work, Precision precision, bool on_gpu,
                      Comparison& comparison) const {
    const std::vector<Stage> stages(stages_per_round, work.stage);
    for (const RowOrder* order : {&order_, &morton_}) {
      const std::string suffix = order == &morton_ ? ", Morton order" : "";
      const CsrMatrix matrix = as_csr(cotangent_, work.loss, *order);
      const StartFields start = in_order(fields_, *order);
      if (!on_gpu) {
        comparison.add("Eigen" + suffix, *eigen_stages(matrix, precision, stages, start), *order);
        continue;
      }
#ifdef SURFHEAT_HAS_CUDA
      comparison.add("cuSPARSE CSR" + suffix,
                     *cusparse_stages(matrix, SparseForm::csr, precision, stages, start), *order);
      if (order == &order_) {
        comparison.add("cuSPARSE sliced ELL",
                       *cusparse_stages(matrix, SparseForm::sliced_ell, precision, stages, start),
                       *order);
      }
#endif
    }
  }

  void time_backend(const Work& work, Precision precision, StepKernel kernel, Backend& backend,
                    Comparison& comparison) const {
    const RowOrder& order = allows_patches(kernel) ? morton_ : order_;
    const std::optional<PatchStatistics> patches = backend.prepare_for_lists(nullptr);
    if (!work.loss.empty()) {
      set_loss(backend, packed(allows_patches(kernel)), order.to_rows(work.loss));
    }
    const auto loop = backend_stages(backend, std::vector(stages_per_round, work.stage),
                                     in_order(fields_, order));
    StepTiming& timing = comparison.add("surfheat " + backend.kernel_name(), *loop, order);
    timing.bytes = bytes_per_stage(packed(allows_patches(kernel)), work.stage, precision, patches);
    timing.patches = patches;
  }

 private:
  CotangentOperator cotangent_;
  RowOrder morton_;
  RowOrder order_;
  PackedOperator packed_;
  PackedOperator packed_for_patches_;
  StartFields fields_;
};

}  // namespace

std::vector<StepTiming> time_steps(const TriangleMesh& mesh, const Device& device) {
  const StepBench bench(mesh);
  const std::vector<Work> works = bench.works();
  const bool on_gpu = device.kind() == "cuda";
  std::vector<StepTiming> timings;
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    std::map<StepKernel, std::unique_ptr<Backend>> backends;
    for (const StepKernel kernel : {StepKernel::texture, StepKernel::plain, StepKernel::patches}) {
      if (on_gpu || kernel != StepKernel::texture) {
        backends[kernel] = device.load(bench.packed(allows_patches(kernel)), precision, kernel);
      }
    }
    for (const Work& work : works) {
      Comparison comparison(work.name, precision, timings);
      bench.time_baselines(work, precision, on_gpu, comparison);
      for (const auto& [kernel, backend] : backends) {
        bench.time_backend(work, precision, kernel, *backend, comparison);
      }
    }
  }
  return timings;
}

}  // namespace surfheat::bench
