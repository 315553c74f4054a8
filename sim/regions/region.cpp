#include "sim/regions/region.hpp"

#include "mesh/bool_array.hpp"

namespace surfheat {

std::optional<double> RegionPart::crossing(const Vec3& inside, const Vec3& outside) const {
  const Quadrature formula(condition);
  const auto holds = [&](double share) {
    return bytecode::is_true(formula({inside + share * (outside - inside), normal}));
  };
  if (holds(1)) {
    return std::nullopt;
  }
  double low = 0;
  double high = 1;
  for (int step = 0; step < 30; ++step) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low > 0 || holds(0) ? std::optional(low) : std::nullopt;
}

const RegionPart* Region::part_of(Index triangle) const {
  const auto found = std::ranges::lower_bound(parts, triangle, {}, &RegionPart::triangle);
  return found != parts.end() && found->triangle == triangle ? &*found : nullptr;
}

BoolArray Region::whole_triangles(const TriangleMesh& mesh) const {
  BoolArray whole = triangles.size() == mesh.triangles.size()
                        ? BoolArray(true, triangles.size())
                        : bools_at(mesh.triangles.size(), triangles);
  for (const RegionPart& part : parts) {
    whole[part.triangle] = false;
  }
  return whole;
}

double Region::length(const TriangleMesh& mesh) const {
  double length = 0;
  for (const RegionEdge& edge : edges) {
    length += (edge.shares[0] + edge.shares[1]) *
              norm(mesh.points[edge.vertices[0]] - mesh.points[edge.vertices[1]]);
  }
  return length;
}

}  // namespace surfheat
