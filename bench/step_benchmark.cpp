#include "bench/step_benchmark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "bench/cusparse_stages.hpp"
#include "bench/eigen_stages.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "sim/spectrum.hpp"

namespace surfheat::bench {
namespace {

using Values = std::vector<double>;

constexpr int stages_per_round = 50;
constexpr int rounds = 9;

class BackendStages final : public StageLoop {
 public:
  BackendStages(std::unique_ptr<Backend> backend, std::vector<Stage> stages,
                const StartFields& start)
      : backend_(std::move(backend)),
        stages_(std::move(stages)),
        current_(uploaded(start.current)),
        previous_(uploaded(start.previous)),
        forcing_(uploaded(start.forcing)) {}

  void run() override {
    backend_->run_stages(stages_, current_, previous_, forcing_, nullptr);
    backend_->wait();
  }
  Values result() override { return backend_->download(current_); }

 private:
  Field uploaded(const Values& values) {
    Field field = backend_->make_field();
    backend_->upload(values, field);
    return field;
  }

  std::unique_ptr<Backend> backend_;
  std::vector<Stage> stages_;
  Field current_;
  Field previous_;
  Field forcing_;
};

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

CsrMatrix as_csr(const CotangentOperator& cotangent, const RowOrder& order) {
  CsrMatrix matrix{.row_starts = {0}};
  std::vector<Neighbour> row;
  for (const Index vertex : order.vertex_of_row) {
    row.assign(1, {order.row_of_vertex[vertex], 0});
    for (const auto& [neighbour, weight] : cotangent.neighbours[vertex]) {
      row.push_back({order.row_of_vertex[neighbour], weight});
      row.front().weight -= weight;
    }
    std::ranges::sort(row, {}, &Neighbour::vertex);
    for (const auto& [column, weight] : row) {
      matrix.columns.push_back(column);
      matrix.values.push_back(weight / cotangent.area[vertex]);
    }
    matrix.row_starts.push_back(count_of(matrix.columns));
  }
  return matrix;
}

double median_seconds(StageLoop& loop) {
  Values seconds(rounds);
  for (double& time : seconds) {
    const auto start = std::chrono::steady_clock::now();
    loop.run();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds[rounds / 2];
}

/// Times the implementations of one kind of stage, each against the first.
class Comparison {
 public:
  Comparison(std::string stage, Precision precision, std::vector<StepTiming>& timings)
      : row_{std::move(stage), precision}, timings_(timings), first_(timings.size()) {}

  void add(const std::string& name, StageLoop& loop, const RowOrder& order, double bytes) {
    StepTiming timing = row_;
    timing.implementation = name;
    timing.bytes = bytes;
    loop.run();
    timing.difference = difference_from_first(loop.result(), order);
    // Rounding grows with the square of the stages; a wrong kernel is off by order one.
    if (!(timing.difference < (row_.precision == Precision::float32 ? 1e-3 : 1e-11))) {
      throw std::runtime_error(
          fmt::format("{} differs from the baseline by {:g}", name, timing.difference));
    }
    timing.seconds = median_seconds(loop) / stages_per_round;
    timings_.push_back(timing);
    timings_.back().speedup = timings_[first_].seconds / timing.seconds;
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
  std::size_t first_;
  Values expected_;
};

double bytes_per_stage(const PackedOperator& packed, const Stage& stage, Precision precision) {
  const double real = precision == Precision::float32 ? 4 : 8;
  const int vectors = 3 + (stage.previous != 0 ? 1 : 0) + (stage.forcing != 0 ? 1 : 0);
  return static_cast<double>(packed.neighbours.size()) * (real + sizeof(Index)) +
         real * vectors * packed.rows();
}

}  // namespace

std::vector<StepTiming> time_steps(const TriangleMesh& mesh, const Device& device) {
  const CotangentOperator cotangent = delaunay_operator(mesh);
  const double fastest = fastest_rate_bound(cotangent.neighbours, cotangent.area);
  const RowOrder morton = octree_order(mesh);
  const RowOrder order = group_by_valence(morton, cotangent.neighbours);
  const PackedOperator packed = pack(cotangent.neighbours, cotangent.area, cotangent.area, order);
  const StartFields fields = random_fields(mesh.vertex_count());
  const StartFields start = in_order(fields, order);
  const bool on_gpu = device.kind() == "cuda";
  const std::vector<CudaKernel> kernels = on_gpu
                                              ? std::vector{CudaKernel::texture, CudaKernel::plain}
                                              : std::vector{CudaKernel::automatic};

  std::vector<StepTiming> timings;
  for (const auto& [name, stage] : {std::pair{"chebyshev", Stage{2, -1, 4 / fastest, 1e-3}},
                                    {"euler", Stage{1, 0, 1 / fastest, 0}}}) {
    const std::vector<Stage> stages(stages_per_round, stage);
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      Comparison comparison(name, precision, timings);
#ifdef SURFHEAT_HAS_CUDA
      if (on_gpu) {
        comparison.add("cuSPARSE CSR",
                       *cusparse_stages(as_csr(cotangent, order), precision, stages, start), order,
                       0);
        comparison.add("cuSPARSE CSR, Morton order",
                       *cusparse_stages(as_csr(cotangent, morton), precision, stages,
                                        in_order(fields, morton)),
                       morton, 0);
      }
#endif
      if (!on_gpu) {
        comparison.add("Eigen", *eigen_stages(as_csr(cotangent, order), precision, stages, start),
                       order, 0);
        comparison.add(
            "Eigen, Morton order",
            *eigen_stages(as_csr(cotangent, morton), precision, stages, in_order(fields, morton)),
            morton, 0);
      }
      for (const CudaKernel kernel : kernels) {
        std::unique_ptr<Backend> backend = device.load(packed, precision, kernel);
        const std::string kernel_name = backend->kernel_name();
        BackendStages loop(std::move(backend), stages, start);
        comparison.add("surfheat " + kernel_name, loop, order,
                       bytes_per_stage(packed, stage, precision));
      }
    }
  }
  return timings;
}

}  // namespace surfheat::bench
