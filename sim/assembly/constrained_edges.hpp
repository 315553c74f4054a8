#pragma once

#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/triangle_mesh.hpp"
#include "sim/assembly/materials.hpp"

namespace surfheat {

/// The edges that no flip may cross: where the material jumps, and along any outline added.
class ConstrainedEdges {
 public:
  ConstrainedEdges(const Domain& domain, const Material& material,
                   const TriangleMaterials& materials);

  void add_outline(const std::vector<Index>& triangles);
  /// All the sides of a triangle.
  void isolate(Index triangle);

  bool empty() const { return properties_.empty() && outlines_.empty() && isolated_.empty(); }

  /// Whether the edge between two neighbouring triangles is one.
  bool operator()(Index a, Index b) const;

  /// For each vertex, whether a border passes through it.
  BoolArray vertices_on(const TriangleMesh& mesh) const;

  /// Whether both were made of the same properties and outlines.
  bool operator==(const ConstrainedEdges& other) const;

 private:
  /// A positive number for each triangle, and the ratio between neighbours that is no jump yet.
  struct Property {
    std::vector<double> values;
    double smooth_ratio;

    bool operator==(const Property&) const = default;
  };

  void add_property(std::vector<double> values);
  void add_formula(const Domain& domain, const VaryingConductivity& law);

  std::size_t triangle_count_;
  std::vector<Property> properties_;
  std::vector<BoolArray> outlines_;
  std::vector<bool> isolated_;
};

}  // namespace surfheat
