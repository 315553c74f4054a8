#include "sim/assembly/constrained_edges.hpp"

#include <algorithm>
#include <set>

#include "core/atomics.hpp"
#include "mesh/bool_array.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {

ConstrainedEdges::ConstrainedEdges(const Domain& domain, const Material& material,
                                   const TriangleMaterials& materials)
    : triangle_count_(domain.mesh().triangles.size()) {
  for (const TriangleValues* property : {&materials.conductivity, &materials.density,
                                         &materials.specific_heat, &materials.thickness}) {
    if (!property->is_uniform()) {
      add_property(property->values());
    }
  }
  for (const VaryingConductivity& law : materials.varying) {
    add_formula(domain, law);
  }
  for (std::size_t layer = 1; layer < material.layers.size(); ++layer) {
    add_outline(domain.find_region(material.layers[layer].region)->triangles);
  }
}

void ConstrainedEdges::add_outline(const std::vector<Index>& triangles) {
  outlines_.push_back(bools_at(triangle_count_, triangles));
}

void ConstrainedEdges::isolate(Index triangle) {
  isolated_.resize(triangle_count_);
  isolated_[triangle] = true;
}

// A few distinct values are materials. Many are a field, and barring every flip in it would leave
// far worse errors, from negative conductances, than a flip across a gentle change does.
void ConstrainedEdges::add_property(std::vector<double> values) {
  constexpr std::size_t most_materials = 16;
  std::set<double> distinct;
  for (std::size_t i = 0; i < values.size() && distinct.size() <= most_materials; ++i) {
    if (i == 0 || values[i] != values[i - 1]) {
      distinct.insert(values[i]);
    }
  }
  properties_.push_back({std::move(values), distinct.size() <= most_materials ? 1 + 1e-12 : 1.5});
}

// A formula of T may hold a border in space too. It is sought at a temperature that suits a
// concentration, and at one that suits kelvin.
void ConstrainedEdges::add_formula(const Domain& domain, const VaryingConductivity& law) {
  if (is_uniform_in_space(law.value)) {
    return;
  }
  for (const double temperature : {0.5, 300.0}) {
    const std::vector<double> found =
        ValueSampler::at_triangles(domain, law.triangles)
            .from_expression(std::get<Expression>(law.value.source), 0, temperature);
    std::vector<double> values(triangle_count_, 1);
    parallel_for(found.size(), [&](std::size_t i) {
      values[law.triangles[i]] = ranges::positive.holds(found[i]) ? found[i] : 1;
    });
    add_property(std::move(values));
  }
}

bool ConstrainedEdges::operator()(Index a, Index b) const {
  const auto jumps = [&](const Property& property) {
    const auto [lower, higher] = std::minmax(property.values[a], property.values[b]);
    return higher > property.smooth_ratio * lower;
  };
  const auto parts = [&](const BoolArray& is_inside) { return is_inside[a] != is_inside[b]; };
  return std::ranges::any_of(properties_, jumps) || std::ranges::any_of(outlines_, parts) ||
         (!isolated_.empty() && (isolated_[a] || isolated_[b]));
}

bool ConstrainedEdges::operator==(const ConstrainedEdges& other) const {
  return properties_ == other.properties_ && isolated_ == other.isolated_ &&
         std::ranges::equal(outlines_, other.outlines_, std::ranges::equal);
}

BoolArray ConstrainedEdges::vertices_on(const TriangleMesh& mesh) const {
  BoolArray is_on(mesh.points.size());
  if (empty()) {
    return is_on;
  }
  RawVector<Index> first = filled(mesh.points.size(), mesh.triangle_count());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (const Index vertex : mesh.triangles[triangle]) {
      lower_shared(first[vertex], triangle);
    }
  });
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (const Index vertex : mesh.triangles[triangle]) {
      if ((*this)(first[vertex], triangle)) {
        set_shared(is_on[vertex]);
      }
    }
  });
  return is_on;
}

}  // namespace surfheat
