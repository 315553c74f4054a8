#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/smoothing/diffusion.hpp"
#include "sim/stepping/chebyshev_series.hpp"

namespace surfheat {
namespace {

class SeriesDiffusion final : public Diffusion {
 public:
  SeriesDiffusion(const SmoothingOperator& spatial, std::vector<Stage> stages, Precision precision,
                  const Device& device)
      : stages_(std::move(stages)),
        stages_between_polls_(20'000'000 / spatial.packed.rows() + 1),
        precision_(precision),
        backend_(device.load_columns(spatial.packed, precision)) {}

  int batch_columns() const override { return backend_->batch_columns(); }

  void apply(Columns& batch, const std::function<void()>& poll) override {
    backend_->upload(batch);
    for (auto first = stages_.begin(); first != stages_.end();) {
      const auto last = first + std::min(stages_between_polls_, stages_.end() - first);
      backend_->run_stages({first, last});
      backend_->wait();
      poll();
      first = last;
    }
    backend_->download(batch);
  }

  std::string text() const override {
    return fmt::format("{} Chebyshev stages in {}", stages_.size(),
                       precision_ == Precision::float32 ? "float32" : "float64");
  }

 private:
  std::vector<Stage> stages_;
  std::ptrdiff_t stages_between_polls_;
  Precision precision_;
  std::unique_ptr<ColumnBackend> backend_;
};

}  // namespace

// Clenshaw's sum, with X = I + 2 A / L, whose spectrum lies in [-1, 1]:
//   b_k = c_k u + 2 X b_(k+1) - b_(k+2),   and p(X) u = c_0 u / 2 + X b_1 - b_2.
std::vector<Stage> exponential_stages(const SmoothingOperator& spatial, double time, double error) {
  const std::vector<double>& area = spatial.packed.capacity;
  // The series' error is bounded in the norm that area weighs, and could all fall on one vertex.
  const double reach = std::sqrt(std::reduce(area.begin(), area.end()) / std::ranges::min(area));
  const std::vector<double> series =
      exponential_series(time * spatial.fastest_rate / 2, error / reach);

  std::vector<Stage> stages;
  for (std::size_t k = series.size() - 1; k-- > 0;) {
    const double weight = k == 0 ? 1 : 2;
    stages.push_back({.current = weight,
                      .previous = -1,
                      .applied = weight * 2 / spatial.fastest_rate,
                      .forcing = weight / 2 * series[k]});
  }
  // The highest term, c_n u, is never stored: the two stages that need it take it from u.
  stages[0] = {.current = stages[0].current * series.back(),
               .applied = stages[0].applied * series.back(),
               .forcing = stages[0].forcing};
  stages[1].previous = 0;
  stages[1].forcing -= series.back();
  return stages;
}

std::unique_ptr<Diffusion> series_diffusion(const SmoothingOperator& spatial, double time,
                                            Precision precision, const Device& device) {
  // With z = t L / 2, about z^(3/4) roundings add up: 2e-6 of the span in float32, at this z.
  constexpr double largest_z_in_float32 = 300;
  return std::make_unique<SeriesDiffusion>(
      spatial, exponential_stages(spatial, time, diffusion_error(precision)),
      time * spatial.fastest_rate / 2 > largest_z_in_float32 ? Precision::float64 : precision,
      device);
}

}  // namespace surfheat
