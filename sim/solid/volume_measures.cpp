#include "sim/solid/volume_measures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/peaks/peak_records.hpp"
#include "sim/extremes.hpp"
#include "sim/regions/errors.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {

bool is_measured_by_volume(const SolidDomain& solid, const Problem& problem,
                           const std::string& name) {
  if (region::names_of_volumes(problem).contains(name)) {
    return true;
  }
  if (region::names_of_faces(problem).contains(name)) {
    return false;
  }
  const Domain& domain = solid.domain();
  const TriangleMesh& mesh = domain.mesh();
  const Region& faces = *domain.find_region(name);
  const double volume = solid.region(name).volume;
  if (volume == 0 && !faces.has_area() && faces.vertices.empty()) {
    throw region::empty_region(*region::find_definition(problem, name), "it selects nothing",
                               domain.surface(), mesh);
  }
  const double area = parallel_sum(faces.triangles.size(), [&](std::size_t i) {
    return triangle_area(mesh.corners(faces.triangles[i]));
  });
  // A whole body counts however thin it is.
  return volume > 0 && (volume > 1e-3 * norm(bounds_of(mesh).size()) * area ||
                        solid.region(name).crossed.empty());
}

VolumeAverage::VolumeAverage(const SolidModel& model, const CellRegion& region)
    : solid_(&model.solid),
      region_(&region),
      least_share_(std::ranges::any_of(region.shares, [](float share) { return share >= 0.5F; })
                       ? 0.5F
                       : std::ranges::max(region.shares)) {
  BoolArray is_member(solid_->cells().keys.size());
  parallel_for(region.cells.size(), [&](std::size_t i) {
    is_member[region.cells[i]] = region.shares[i] >= least_share_;
  });
  vertices_ = indices_where(solid_->site_of(0),
                            [&](Index vertex) { return is_member[model.home_cells[vertex]]; });
}

std::array<double, 3> VolumeAverage::measure(const Temperatures& temperatures) const {
  struct Sums {
    Extremes extremes;
    /// Of volume times the distance from a level nearby, so that a high level costs no digits.
    double weighted = 0;
  };
  const double level = temperatures.scale.reference;
  const auto of_cell = [&](std::size_t i) {
    const Index cell = region_->cells[i];
    const double own = temperatures[solid_->site_of(cell)];
    return Sums{region_->shares[i] >= least_share_ ? Extremes{own, own} : Extremes{},
                region_->shares[i] * solid_->cells().volume(cell) * (own - level)};
  };
  const auto merge = [](const Sums& a, const Sums& b) {
    return Sums{{std::min(a.extremes.lowest, b.extremes.lowest),
                 std::max(a.extremes.highest, b.extremes.highest)},
                a.weighted + b.weighted};
  };
  const Sums sums = merge(
      parallel_reduce(region_->cells.size(), Sums{}, of_cell, merge),
      {extremes_over(vertices_.size(), [&](std::size_t i) { return temperatures[vertices_[i]]; })});
  return {level + sums.weighted / region_->volume, sums.extremes.lowest, sums.extremes.highest};
}

VolumeTally::VolumeTally(const SolidModel& model, const Problem& problem)
    : model_(model), thresholds_(problem.thresholds), doses_(problem.doses) {
  std::erase_if(thresholds_, [](const Threshold& each) { return each.is_return; });
  for (const Threshold& threshold : thresholds_) {
    const char* const way = threshold.is_for_cooling ? "below" : "above";
    columns_.push_back(fmt::format("volume_{}:{}", way, threshold.temperature));
    if (problem.follows_peaks) {
      columns_.push_back(fmt::format("volume_ever_{}:{}", way, threshold.temperature));
    }
  }
  for (const double dose : doses_) {
    columns_.push_back(fmt::format("volume_above_cem43:{}", dose));
  }
}

// A voxel counts whole or not at all, as it would in an image. An octree's cell may be large, and
// counts by the share that a plane through it leaves.
template <class LevelAt>
double VolumeTally::volume_where(const LevelAt& level_at) const {
  const SolidCells& cells = model_.solid.cells();
  const RawVector<double> levels = tabulate(cells.size(), level_at);
  const Index first = model_.solid.site_of(0);
  return parallel_sum(cells.size(), [&](Index cell) {
    const double own = levels[cell];
    const auto is_across = [&](const CellLink& link) {
      return link.site >= first && (levels[link.site - first] >= 0) != (own >= 0);
    };
    if (cells.are_voxels() || std::ranges::none_of(model_.links[cell], is_across)) {
      return own >= 0 ? cells.volume(cell) : 0;
    }
    GradientFit fit;
    Vec3 sum;
    model_.for_each_link(cell, [&](Index site, const Vec3& offset, double width, double /*k*/) {
      if (site >= first) {
        fit.add(offset, width);
        sum += width * (levels[site - first] - own) * offset;
      }
    });
    const Vec3 gradient = fit.solver()(sum);
    const double middle = own + dot(gradient, cells.centroid(cell) - cells.node(cell));
    const double rise = norm(gradient) * cells.width(cell);
    return cells.volume(cell) * (rise > 0 ? std::clamp(0.5 + middle / rise, 0.0, 1.0) : 0.5);
  });
}

std::vector<double> VolumeTally::row(const Temperatures& temperatures,
                                     const std::optional<Peaks>& peaks) const {
  const SolidDomain& solid = model_.solid;
  std::vector<double> row;
  for (const Threshold& threshold : thresholds_) {
    const double sign = threshold.is_for_cooling ? -1 : 1;
    row.push_back(volume_where([&](Index cell) {
      return sign * (temperatures[solid.site_of(cell)] - threshold.temperature);
    }));
    if (peaks && threshold.is_for_cooling) {
      // No record tells how near the others came.
      const Index column = peaks->column_of(threshold.name);
      row.push_back(std::max(row.back(), parallel_sum(solid.cells().size(), [&](Index cell) {
                               return std::isnan(peaks->at(column, solid.site_of(cell)))
                                          ? 0
                                          : solid.cells().volume(cell);
                             })));
    } else if (peaks) {
      row.push_back(std::max(row.back(), volume_where([&](Index cell) {
                               return peaks->at(PeakRecords::peak_column, solid.site_of(cell)) -
                                      threshold.temperature;
                             })));
    }
  }
  for (const double dose : doses_) {
    const Index column = peaks.value().column_of("cem43");
    row.push_back(volume_where([&](Index cell) {
      // It doubles with each kelvin, so its logarithm is as smooth as the temperature.
      return std::log2(std::max(peaks->at(column, solid.site_of(cell)) / dose, 1e-30));
    }));
  }
  return row;
}

}  // namespace surfheat
