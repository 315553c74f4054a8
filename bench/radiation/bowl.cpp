#include "bench/radiation/bowl.hpp"

#include <cmath>

namespace surfheat::bench {

// Ring i has 6 i vertices.
TriangleMesh make_bowl(double vertices) {
  const auto rings = static_cast<Index>(std::ceil(std::sqrt(vertices / 3)));
  const auto at = [](Index ring, Index step) {
    return ring == 0 ? 0 : 1 + 3 * ring * (ring - 1) + step % (6 * ring);
  };
  TriangleMesh mesh{{{0, 0, -1}}};
  for (Index ring = 1; ring <= rings; ++ring) {
    const double polar = bowl_angle * ring / rings;
    for (Index step = 0; step < 6 * ring; ++step) {
      const double turn = std::numbers::pi * step / (3 * ring);
      mesh.points.push_back(
          {std::sin(polar) * std::cos(turn), std::sin(polar) * std::sin(turn), -std::cos(polar)});
      const Index inner = step - step / ring;
      mesh.triangles.push_back({at(ring, step), at(ring, step + 1), at(ring - 1, inner)});
      if (step % ring < ring - 1) {
        mesh.triangles.push_back(
            {at(ring - 1, inner), at(ring, step + 1), at(ring - 1, inner + 1)});
      }
    }
  }
  return mesh;
}

}  // namespace surfheat::bench
