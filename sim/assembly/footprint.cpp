#include "sim/assembly/footprint.hpp"

#include "mesh/bool_array.hpp"
#include "mesh/sides.hpp"
#include "sim/formulas/building.hpp"

namespace surfheat {

Footprint::Footprint(const Domain& domain, const Region& region, Density of_faces,
                     const Density& of_edges)
    : domain_(domain),
      region_(region),
      triangle_count_(domain.mesh().triangle_count()),
      of_faces_(std::move(of_faces)),
      is_whole_(region.whole_triangles(domain.mesh())),
      is_part_(is_whole_.size()) {
  for (const RegionPart& part : region.parts) {
    is_part_[part.triangle] = true;
  }
  const TriangleMesh& mesh = domain.mesh();
  for (const auto& [ends, triangle, shares, condition] :
       std::span(region.edges).first(of_edges ? region.edges.size() : 0)) {
    double density = 0;
    for (const Index sheet : domain.sheets_with(triangle)) {
      density += of_edges(sheet);
    }
    for (const int end : {0, 1}) {
      const double share = shares[end] * 2 / 3;
      edges_.push_back({triangle,
                        {ends[end], ends[end], ends[1 - end]},
                        {ends[end], ends[end], ends[end]},
                        density * norm(mesh.points[ends[0]] - mesh.points[ends[1]]) / 2,
                        condition.empty() ? nullptr : &condition,
                        {share, share, share}});
    }
  }
}

Footprint::Element Footprint::operator[](Index index) const {
  if (index >= triangle_count_) {
    return edges_[index - triangle_count_];
  }
  const TriangleMesh& mesh = domain_.mesh();
  Element element{index, mesh.triangles[index], mesh.triangles[index]};
  if (is_whole_[index] || is_part_[index]) {
    element.measure = of_faces_(index) * triangle_area(mesh.corners(index));
  }
  if (is_part_[index]) {
    const RegionPart& part = *region_.part_of(index);
    element.condition = &part.condition;
    element.shares = part.cover.moments;
  }
  return element;
}

std::vector<double> Footprint::measures_at(const BoolArray& vertices) const {
  const auto is_near = [&](Index i) {
    return i >= triangle_count_ || std::ranges::any_of(domain_.mesh().triangles[i],
                                                       [&](Index each) { return vertices[each]; });
  };
  std::vector<double> measures(vertices.size());
  for (const Index i : indices_where(size(), is_near)) {
    const Element element = (*this)[i];
    for (int k = 0; k < 3; ++k) {
      measures[element.targets[k]] += element.measure * element.shares[k];
    }
  }
  return measures;
}

TriangleIntegral Footprint::integrate(const Element& element, const Quadrature& formula,
                                      Variables at, double scale, std::size_t most_pieces,
                                      double gross) const {
  const std::vector<Vec3>& points = domain_.mesh().points;
  const std::array corners{points[element.corners[0]], points[element.corners[1]],
                           points[element.corners[2]]};
  const auto over = [&](const Quadrature& integrand) {
    if (integrand.uses(normal_variables)) {
      at.normal = domain_.normals().of_triangle(element.triangle);
    }
    return integrand.over(corners, at, scale, most_pieces,
                          element.measure > 0 ? gross / element.measure : 0);
  };
  return element.condition == nullptr ? over(formula)
                                      : over(Quadrature(build::choice(
                                            *element.condition, formula.code(), build::number(0))));
}

double value_at_vertex(const Domain& domain, const Quadrature& formula, Index vertex,
                       Variables at) {
  at.position = domain.mesh().points[vertex];
  if (!formula.uses(normal_variables)) {
    return formula(at);
  }
  // As an offset from the first, so that equal values give that very value.
  std::optional<double> first;
  double offset = 0;
  for (const auto& [normal, share] : domain.normals().sheets_at(vertex)) {
    at.normal = normal;
    const double value = formula(at);
    offset += first ? share * (value - *first) : 0;
    first = first.value_or(value);
  }
  return first.value_or(0) + offset;
}

}  // namespace surfheat
