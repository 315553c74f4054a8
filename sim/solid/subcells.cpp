#include "sim/solid/subcells.hpp"

#include <algorithm>

#include "sim/solid/solid_domain.hpp"

namespace surfheat {
namespace {

/// Halves the stretches of the box's axis that may be crossed, until they are points. Where the
/// axis runs along an outline, or many cross it, it gives up.
std::vector<double> crossings_along(const SolidCells& cells, Index cell, const Bounds& bounds,
                                    int axis,
                                    const std::function<bool(const LatticeBox&)>& may_cross) {
  constexpr std::size_t most = 8;
  constexpr int halvings = 14;
  std::vector<double> starts{0};
  double length = 1;
  for (int round = 0; round < halvings && !starts.empty(); ++round) {
    length /= 2;
    std::vector<double> next;
    for (const double start : starts) {
      for (const double from : {start, start + length}) {
        Bounds stretch{bounds.centre(), bounds.centre()};
        stretch.min[axis] = bounds.min[axis] + (from - 1e-3 * length) * bounds.size()[axis];
        stretch.max[axis] = stretch.min[axis] + 1.002 * length * bounds.size()[axis];
        if (may_cross({cells, cell, stretch})) {
          next.push_back(from);
        }
      }
    }
    starts = next.size() > most ? std::vector<double>() : std::move(next);
  }
  for (double& start : starts) {
    start += length / 2;
  }
  return starts;
}

}  // namespace

bool is_in_cell(const SolidDomain& solid, Index cell, const Vec3& local) {
  if (!solid.cells().shape(cell).is_cut) {
    return true;
  }
  const Cuts& cuts = solid.cuts();
  const auto distance = [&](Index i) {
    const Vec3 offset = local - cuts.facets[i].centroid;
    return std::abs(dot(offset, cuts.facets[i].normal)) +
           std::max(norm(offset) - std::sqrt(cuts.facets[i].area), 0.0);
  };
  const Facet& facet = cuts.facets[std::ranges::min(cuts.facets_of_cell[cell], {}, distance)];
  return dot(local - facet.centroid, facet.normal) < 0;
}

Subcells::Subcells(const SolidDomain& solid, Index cell, int across,
                   const std::function<bool(const LatticeBox&)>& may_cross) {
  const SolidCells& cells = solid.cells();
  const Bounds bounds = solid.cells().shape(cell).bounds;
  std::array<std::vector<double>, 3> planes;
  for (int axis = 0; axis < 3; ++axis) {
    planes[axis] = crossings_along(cells, cell, bounds, axis, may_cross);
    for (int i = 0; i <= across; ++i) {
      planes[axis].push_back(static_cast<double>(i) / across);
    }
    std::ranges::sort(planes[axis]);
    counts_[axis] = count_of(planes[axis]) - 1;
  }
  for (int i = 0; i < counts_[0] * counts_[1] * counts_[2]; ++i) {
    Box box{.at = {i % counts_[0], i / counts_[0] % counts_[1], i / counts_[0] / counts_[1]}};
    Vec3 local;
    for (int axis = 0; axis < 3; ++axis) {
      const double from = planes[axis][box.at[axis]];
      box.size[axis] = planes[axis][box.at[axis] + 1] - from;
      local[axis] = bounds.min[axis] + (from + box.size[axis] / 2) * bounds.size()[axis];
    }
    if (is_in_cell(solid, cell, local)) {
      box.centre = cells.point_in(cell, local);
      boxes_.push_back(box);
    }
  }
  if (boxes_.empty()) {
    boxes_.push_back({cells.centroid(cell), {}, {1, 1, 1}});
  }
}

}  // namespace surfheat
