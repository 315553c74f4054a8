#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/result/frame_series.hpp"
#include "mesh/solid/interpolation.hpp"

namespace surfheat {

/// One field of a solid's result, at any point inside.
class SolidField {
 public:
  /// Both must outlive it. `surface` is the result's. Throws BadInput, for a shell too.
  SolidField(const FrameSeries& result, const Surface& surface, std::string name,
             std::size_t frame);

  void read_frame(std::size_t frame);

  /// Its cell is `no_index` outside. Temperatures and species are linear between the cells and the
  /// surface. Any other field may jump, and has its cell's value.
  SiteWeights weights_at(const Vec3& point) const;
  /// These two are for a point inside.
  double at(const SiteWeights& weights, int component) const;
  /// The value, or the length of a vector.
  double scalar_at(const SiteWeights& weights) const;

  /// At the vertices, and then in the cells.
  DataArray& values() { return values_; }

 private:
  const FrameSeries& result_;
  const TriangleMesh& mesh_;
  bool is_continuous_;
  DataArray values_;
  std::shared_ptr<const SolidCells> cells_;
  std::vector<Index> bodies_;
  std::optional<SolidLocator> locator_;
};

}  // namespace surfheat
