#include "tests/support/soups.hpp"

#include <cmath>

namespace surfheat::test {

Vec3 random_point(std::mt19937& random, double reach) {
  std::uniform_real_distribution<double> uniform(-reach, reach);
  return {uniform(random), uniform(random), uniform(random)};
}

TriangleMesh random_soup(std::mt19937& random, Index count) {
  TriangleMesh soup;
  for (Index i = 0; i < count; ++i) {
    const Vec3 a = random_point(random, i % 3 == 0 ? 1e-4 : 1);
    const double size = std::pow(0.1, i % 6);
    soup.points.insert(soup.points.end(), {a, a + random_point(random, size),
                                           a + random_point(random, i % 2 == 0 ? size : 1e-12)});
    soup.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  soup.triangles.insert(soup.triangles.end(), 40, soup.triangles.back());
  return soup;
}

}  // namespace surfheat::test
