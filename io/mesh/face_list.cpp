#include "io/mesh/face_list.hpp"

#include <algorithm>

#include "mesh/polygons.hpp"

namespace surfheat {

void FaceList::add_polygon(std::span<const Index> corners) {
  if (corners.size() > 3) {
    fans_.push_back({triangle_count(), count_of(corners) - 2});
  }
  for (std::size_t i = 2; i < corners.size(); ++i) {
    triangles_.push_back({corners[0], corners[i - 1], corners[i]});
  }
}

void FaceList::add_strip(std::span<const Index> corners) {
  triangulate_strip(corners, triangles_);
}

std::vector<Triangle> FaceList::triangulate(std::span<const Vec3> points) && {
  std::vector<Index> polygon;
  std::vector<Triangle> cover;
  for (const Fan& fan : fans_) {
    const std::span<Triangle> slots = std::span(triangles_).subspan(fan.first, fan.count);
    polygon = {slots[0][0], slots[0][1]};
    for (const Triangle& triangle : slots) {
      polygon.push_back(triangle[2]);
    }
    cover.clear();
    triangulate_polygon(points, polygon, cover);
    std::ranges::copy(cover, slots.begin());
  }
  return std::move(triangles_);
}

void extend_array(DataArray& array, std::span<const double> item, Index items) {
  while (array.values.size() < item.size() * items) {
    array.values.insert(array.values.end(), item.begin(), item.end());
  }
}

}  // namespace surfheat
