#include "sim/smoothing/smoother.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <numbers>

#include "core/call_scope.hpp"
#include "core/fallback.hpp"
#include "sim/smoothing/column_rows.hpp"
#include "sim/smoothing/diffusion.hpp"
#include "sim/work_cost.hpp"

namespace surfheat {
namespace {

SmoothingOperator operator_for(const TriangleMesh& mesh, const SmoothingSettings& settings,
                               const Device& device) {
  return on_gpu_if_it_fits(where_to_assemble(mesh.vertex_count(), device.processor()),
                           notices_of_call(), [&](Processor where) {
                             return smoothing_operator(mesh, settings.inside,
                                                       settings.join_tolerance, where);
                           });
}

}  // namespace

double time_of_sigma(double sigma) {
  return sigma * sigma / 2;
}

double time_of_fwhm(double fwhm) {
  return fwhm * fwhm / (16 * std::numbers::ln2);
}

/// Some of the mesh's vertices, ready to diffuse on.
class Smoother::Region {
 public:
  Region(const TriangleMesh& mesh, const SmoothingSettings& settings, const Device& device)
      : spatial_(operator_for(mesh, settings, device)),
        precision_(settings.precision),
        device_(device) {}

  const SmoothingOperator& spatial() const { return spatial_; }

  void smooth(ColumnTable& table, std::span<const Index> columns, double time, bool is_one_field,
              const std::function<void(std::size_t)>& progress) {
    diffusion_ = diffusion_for(time, is_one_field);
    const Processor processor = device_.processor();
    for (std::size_t done = 0; diffusion_ != nullptr && done < columns.size();) {
      const int most = std::min(diffusion_->batch_columns(time), INT_MAX / spatial_.packed.rows());
      const std::span batch =
          columns.subspan(done, std::min<std::size_t>(most, columns.size() - done));
      PackedColumns packed = to_rows(processor, table, batch, spatial_);
      diffusion_->apply(packed.rows, time, [&] { progress(done); });
      from_rows(processor, packed, batch, spatial_, table);
      done += batch.size();
    }
  }

  std::string method_text() const {
    return diffusion_ != nullptr ? diffusion_->text() : "no stages";
  }

 private:
  /// Null if nothing can change.
  Diffusion* diffusion_for(double time, bool is_one_field) {
    // Past this a series has some 20,000 stages, and the solves are quicker.
    constexpr double most_decay_times = 2e7;
    const double decay_times = time * spatial_.fastest_rate;
    if (spatial_.fastest_rate == 0 || decay_times < 1e-17) {
      return nullptr;
    }
    const bool solves = decay_times > most_decay_times;
    std::unique_ptr<Diffusion>& kept = solves ? by_solves_ : is_one_field ? as_field_ : by_series_;
    if (!kept) {
      kept = solves         ? solved_diffusion(spatial_, precision_, device_)
             : is_one_field ? field_diffusion(spatial_, device_)
                            : series_diffusion(spatial_, precision_, device_);
    }
    return kept.get();
  }

  SmoothingOperator spatial_;
  Precision precision_;
  const Device& device_;
  /// Each is made when it is first needed.
  std::unique_ptr<Diffusion> by_series_;
  std::unique_ptr<Diffusion> as_field_;
  std::unique_ptr<Diffusion> by_solves_;
  /// The last one used.
  Diffusion* diffusion_ = nullptr;
};

Smoother::Smoother(const TriangleMesh& mesh, SmoothingSettings settings, const Device& device)
    : mesh_(mesh),
      settings_(std::move(settings)),
      device_(device),
      whole_(std::make_unique<Region>(mesh, settings_, device)) {}

Smoother::~Smoother() = default;

void Smoother::smooth(std::span<DataArray> columns, double time,
                      const std::function<void(std::size_t)>& progress) {
  ColumnTable table({}, mesh_.vertex_count(), count_of(columns));
  const auto copy_in = [&](Index i) { std::ranges::copy(columns[i].values, table[i].begin()); };
  parallel_for(table.count, copy_in, 1);
  smooth(table, time, progress);
  table.values.leave_gpu();
  const auto copy_out = [&](Index i) { std::ranges::copy(table[i], columns[i].values.begin()); };
  parallel_for(table.count, copy_out, 1);
}

void Smoother::smooth(ColumnTable& table, double time,
                      const std::function<void(std::size_t)>& progress) {
  const Processor processor = device_.processor();
  const bool may_leak = !spatial().flipped_edges.empty() && has_gaps(processor, table);
  std::map<std::vector<Index>, std::vector<Index>> groups;
  for (Index i = 0; i < table.count; ++i) {
    groups[may_leak ? leaking_gaps(processor, table, i, spatial()) : std::vector<Index>()]
        .push_back(i);
  }
  std::size_t done = 0;
  for (const auto& [shared_gaps, group] : groups) {
    Region& region = region_without(shared_gaps);
    region.smooth(table, group, time, false, [&](std::size_t more) { progress(done + more); });
    method_text_ = region.method_text();
    done += group.size();
  }
  progress(done);
}

void Smoother::diffuse(ColumnTable& table, double time) {
  const auto poll = [](std::size_t /*done*/) { stop_if_requested(); };
  if (table.count != 1 || has_gaps(device_.processor(), table)) {
    smooth(table, time, poll);
  } else {
    whole_->smooth(table, std::array{0}, time, true, poll);
  }
}

const SmoothingOperator& Smoother::spatial() const {
  return whole_->spatial();
}

Smoother::Region& Smoother::region_without(const std::vector<Index>& gaps) {
  if (gaps.empty()) {
    return *whole_;
  }
  if (!gapped_ || gaps != gaps_) {
    SmoothingSettings settings = settings_;
    settings.inside.resize(mesh_.points.size(), true);
    for (const Index vertex : gaps) {
      settings.inside[vertex] = false;
    }
    gapped_.reset();
    gapped_ = std::make_unique<Region>(mesh_, settings, device_);
    gaps_ = gaps;
  }
  return *gapped_;
}

}  // namespace surfheat
