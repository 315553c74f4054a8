#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/smoothing/diffusion.hpp"
#include "sim/stepping/chebyshev_series.hpp"

namespace surfheat {
namespace {

/// Calls `run` with shares of the stages, each of which takes a fraction of a second.
template <class Run>
void in_shares(const std::vector<Stage>& stages, Index rows, const Run& run) {
  // A multiple of any depth of patches, so that no pass is cut short.
  const std::ptrdiff_t share = 48 * (500'000 / rows + 1);
  for (auto first = stages.begin(); first != stages.end();) {
    const auto last = first + std::min(share, stages.end() - first);
    run(std::vector<Stage>(first, last));
    first = last;
  }
}

std::string stages_text(std::size_t count, Precision precision) {
  return fmt::format("{} Chebyshev stages in {}", count,
                     precision == Precision::float32 ? "float32" : "float64");
}

class SeriesDiffusion final : public Diffusion {
 public:
  SeriesDiffusion(const SmoothingOperator& spatial, Precision precision, const Device& device)
      : spatial_(spatial), device_(device), wanted_(precision), loaded_(precision) {}

  int batch_columns(double time) override { return backend_for(time).batch_columns(); }

  void apply(ColumnTable& batch, double time, const std::function<void()>& poll) override {
    ColumnBackend& backend = backend_for(time);
    const std::vector<Stage> stages = exponential_stages(spatial_, time, diffusion_error(wanted_));
    stage_count_ = stages.size();
    backend.upload(batch);
    in_shares(stages, spatial_.packed.rows(), [&](const std::vector<Stage>& share) {
      backend.run_stages(share);
      backend.wait();
      poll();
    });
    backend.download(batch);
  }

  std::string text() const override { return stages_text(stage_count_, loaded_); }

 private:
  ColumnBackend& backend_for(double time) {
    // With z = t L / 2, about z^(3/4) roundings add up: 2e-6 of the span in float32, at this z.
    constexpr double largest_z_in_float32 = 300;
    const Precision precision =
        time * spatial_.fastest_rate / 2 > largest_z_in_float32 ? Precision::float64 : wanted_;
    if (!backend_ || precision != loaded_) {
      backend_.reset();
      backend_ = device_.load_columns(spatial_.packed, precision);
      loaded_ = precision;
    }
    return *backend_;
  }

  const SmoothingOperator& spatial_;
  const Device& device_;
  Precision wanted_;
  Precision loaded_;
  std::size_t stage_count_ = 0;
  std::unique_ptr<ColumnBackend> backend_;
};

class FieldDiffusion final : public Diffusion {
 public:
  FieldDiffusion(const SmoothingOperator& spatial, const Device& device)
      : spatial_(spatial),
        backend_(device.load(spatial.packed, Precision::float64, StepKernel::patches)),
        start_(backend_->make_field()),
        current_(backend_->make_field()),
        previous_(backend_->make_field()) {}

  int batch_columns(double /*time*/) override { return 1; }

  void apply(ColumnTable& batch, double time, const std::function<void()>& poll) override {
    const std::vector<Stage> stages =
        exponential_stages(spatial_, time, diffusion_error(Precision::float64));
    stage_count_ = stages.size();
    // Cutting the patches costs about as much as they save in this many stages.
    constexpr std::size_t stages_worth_patches = 300;
    const bool has_patches = stages_so_far_ >= stages_worth_patches;
    stages_so_far_ += stages.size();
    if (!has_patches && stages_so_far_ >= stages_worth_patches) {
      backend_->prepare_for_lists(nullptr);
    }
    backend_->copy_in(batch.values, start_);
    backend_->combine({{1, start_}}, current_);
    in_shares(stages, spatial_.packed.rows(), [&](const std::vector<Stage>& share) {
      backend_->run_stages(share, current_, previous_, start_, nullptr);
      backend_->wait();
      poll();
    });
    batch.values = backend_->copy_out(current_);
  }

  std::string text() const override { return stages_text(stage_count_, Precision::float64); }

 private:
  const SmoothingOperator& spatial_;
  std::unique_ptr<Backend> backend_;
  Field start_;
  Field current_;
  Field previous_;
  std::size_t stage_count_ = 0;
  std::size_t stages_so_far_ = 0;
};

}  // namespace

// Clenshaw's sum, with X = I + 2 A / L, whose spectrum lies in [-1, 1]:
//   b_k = c_k u + 2 X b_(k+1) - b_(k+2),   and p(X) u = c_0 u / 2 + X b_1 - b_2.
std::vector<Stage> exponential_stages(const SmoothingOperator& spatial, double time, double error) {
  const RawVector<double>& area = spatial.packed.capacity.host();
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

std::unique_ptr<Diffusion> series_diffusion(const SmoothingOperator& spatial, Precision precision,
                                            const Device& device) {
  return std::make_unique<SeriesDiffusion>(spatial, precision, device);
}

std::unique_ptr<Diffusion> field_diffusion(const SmoothingOperator& spatial, const Device& device) {
  return std::make_unique<FieldDiffusion>(spatial, device);
}

}  // namespace surfheat
