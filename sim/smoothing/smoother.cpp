#include "sim/smoothing/smoother.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/call_scope.hpp"
#include "sim/smoothing/diffusion.hpp"

namespace surfheat {
namespace {

/// Maps a column's finite values into [-1, 1], so that float32 keeps the digits in which they
/// differ. Zero stays zero where the values span it, and a constant column becomes all zeros.
class ColumnScale {
 public:
  ColumnScale() = default;

  explicit ColumnScale(const std::vector<double>& values) {
    for (const double value : values) {
      lowest_ = value < lowest_ ? value : lowest_;
      highest_ = value > highest_ ? value : highest_;
    }
    if (lowest_ <= highest_) {
      origin_ = std::clamp(0.0, lowest_, highest_);
      const double reach = std::max(highest_ - origin_, origin_ - lowest_);
      unit_ = reach > 0 ? reach : 1;
    }
  }

  double stored(double value) const { return (value - origin_) / unit_; }
  /// Diffusion never leaves the range that it starts in, so rounding may not either.
  double restored(double stored) const {
    return std::clamp(origin_ + unit_ * stored, lowest_, highest_);
  }

 private:
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
  double origin_ = 0;
  double unit_ = 1;
};

/// Gives each row the mean of its vertices' finite values, or NaN if they have none.
ColumnScale to_rows(const std::vector<double>& values, const Buckets<Index>& vertices,
                    std::vector<double>& rows) {
  rows.resize(vertices.key_count());
  for (Index row = 0; row < vertices.key_count(); ++row) {
    double mean = std::nan("");
    int count = 0;
    for (const Index vertex : vertices[row]) {
      if (std::isfinite(values[vertex])) {
        mean = ++count == 1 ? values[vertex] : std::lerp(mean, values[vertex], 1.0 / count);
      }
    }
    rows[row] = mean;
  }
  const ColumnScale scale(rows);
  for (double& value : rows) {
    value = scale.stored(value);
  }
  return scale;
}

void from_rows(const std::vector<double>& rows, const Buckets<Index>& vertices,
               const ColumnScale& scale, std::vector<double>& values) {
  for (Index row = 0; row < vertices.key_count(); ++row) {
    for (const Index vertex : vertices[row]) {
      if (std::isfinite(values[vertex])) {
        values[vertex] = scale.restored(rows[row]);
      }
    }
  }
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
      : spatial_(smoothing_operator(mesh, settings.inside, settings.join_tolerance)),
        precision_(settings.precision),
        device_(device) {}

  const SmoothingOperator& spatial() const { return spatial_; }

  /// The vertices without a finite value, if heat would pass under them: along an edge that crosses
  /// one between two of them. Otherwise none, as cutting their own edges insulates them.
  std::vector<Index> leaking_gaps(const std::vector<double>& values) const {
    const auto has_value = [&](Index vertex) { return std::isfinite(values[vertex]); };
    const auto is_gap = [&](Index row) {
      return row == no_index || std::ranges::none_of(spatial_.vertices[row], has_value);
    };
    std::vector<Index> gaps;
    if (spatial_.flipped_edges.empty()) {
      return gaps;
    }
    for (Index vertex = 0; vertex < count_of(values); ++vertex) {
      if (!has_value(vertex)) {
        gaps.push_back(vertex);
      }
    }
    const auto joins_gaps = [&](const auto& edge) { return is_gap(edge[0]) && is_gap(edge[1]); };
    if (!gaps.empty() && std::ranges::none_of(spatial_.flipped_edges, joins_gaps)) {
      return {};
    }
    return gaps;
  }

  void smooth(std::span<DataArray* const> columns, double time, bool is_one_field,
              const std::function<void(std::size_t)>& progress) {
    diffusion_ = diffusion_for(time, is_one_field);
    Columns batch;
    std::vector<ColumnScale> scales;
    for (std::size_t done = 0; diffusion_ != nullptr && done < columns.size();
         done += batch.size()) {
      batch.resize(std::min<std::size_t>(diffusion_->batch_columns(time), columns.size() - done));
      scales.resize(batch.size());
      const auto pack_column = [&](std::size_t i) {
        scales[i] = to_rows(columns[done + i]->values, spatial_.vertices, batch[i]);
      };
      const auto unpack_column = [&](std::size_t i) {
        from_rows(batch[i], spatial_.vertices, scales[i], columns[done + i]->values);
      };
      parallel_for(batch.size(), pack_column, 1);
      diffusion_->apply(batch, time, [&] { progress(done); });
      parallel_for(batch.size(), unpack_column, 1);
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
  std::vector<std::vector<Index>> gaps(columns.size());
  parallel_for(
      columns.size(), [&](std::size_t i) { gaps[i] = whole_->leaking_gaps(columns[i].values); }, 1);
  std::map<std::vector<Index>, std::vector<DataArray*>> groups;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    groups[std::move(gaps[i])].push_back(&columns[i]);
  }
  std::size_t done = 0;
  for (const auto& [shared_gaps, group] : groups) {
    Region& region = region_without(shared_gaps);
    region.smooth(group, time, false, [&](std::size_t more) { progress(done + more); });
    method_text_ = region.method_text();
    done += group.size();
  }
  progress(done);
}

void Smoother::diffuse(DataArray& field, double time) {
  const std::vector<double>& values = field.values;
  if (parallel_any(values.size(), [&](std::size_t i) { return !std::isfinite(values[i]); })) {
    smooth({&field, 1}, time, [](std::size_t) { stop_if_requested(); });
  } else {
    whole_->smooth(std::array{&field}, time, true, [](std::size_t) { stop_if_requested(); });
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
