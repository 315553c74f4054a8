#include "sim/regions/normals.hpp"

#include <algorithm>

#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/sides.hpp"

namespace surfheat::region {
namespace {

/// Coincident sheets face the way that the first does.
RawVector<Vec3> triangle_normals(const CleanMesh& clean) {
  const std::vector<Index> first = first_sheets(clean);
  TriangleMesh single{clean.mesh().points};
  std::vector<Index> place(first.size());
  for (Index i = 0; i < count_of(first); ++i) {
    place[i] = first[i] == i ? single.triangle_count() : place[first[i]];
    if (first[i] == i) {
      single.triangles.push_back(clean.mesh().triangles[i]);
    }
  }
  const BoolArray reversed = oriented_shells(single).reversed;
  return tabulate(place.size(), [&](std::size_t i) {
    return (reversed[place[i]] ? -1 : 1) * normalized(area_vector(single.corners(place[i])));
  });
}

}  // namespace

bool uses_normal(std::span<const Instruction> code) {
  return std::ranges::any_of(code, [](const Instruction& step) {
    return step.opcode == Opcode::variable && step.variable >= Variable::nx &&
           step.variable <= Variable::nz;
  });
}

Normals::Normals(const CleanMesh& clean) : of_triangle_(triangle_normals(clean)) {
  const Buckets<Index> around = triangles_around(clean.mesh());
  const auto put_sheets = [&](Index vertex, const auto& put) {
    constexpr double cosine_of_fold = 0.75;  // 41 degrees
    std::array<Sheet, most_sheets> sums{};
    std::size_t count = 0;
    double total = 0;
    for (const Index triangle : around[vertex]) {
      const Vec3& normal = of_triangle_[triangle];
      const auto agreement = [&](const Sheet& sum) { return dot(normalized(sum.normal), normal); };
      Sheet* sheet = std::ranges::max_element(sums.data(), sums.data() + count, {}, agreement);
      if (count == 0 || (agreement(*sheet) < cosine_of_fold && count < sums.size())) {
        sheet = &sums.at(count++);
      }
      const double area = triangle_area(clean.mesh().corners(triangle));
      *sheet = {sheet->normal + area * normal, sheet->share + area};
      total += area;
    }
    std::ranges::stable_sort(sums, std::greater<>(), &Sheet::share);
    for (const Sheet& sum : std::span(sums).first(count)) {
      put(vertex, Sheet{normalized(sum.normal), sum.share / total});
    }
  };
  sheets_ = Buckets<Sheet>(clean.mesh().vertex_count(), clean.mesh().vertex_count(), put_sheets);
}

}  // namespace surfheat::region
