#pragma once

#include <span>
#include <string>
#include <vector>

#include "mesh/outline.hpp"
#include "sim/regions/selector.hpp"

namespace surfheat::region {

/// A region of faces as "and" and "or" of simple outlines, such as the six planes of a box. Cutting
/// along these one by one keeps the corners where they meet.
struct Formula {
  enum class Kind { outline, all_of, any_of };

  Kind kind = Kind::outline;
  std::vector<Formula> parts;
  /// Of an outline: its place in `OutlinedSurface::covers`.
  std::size_t slot = 0;
  /// Of an outline. Empty if it runs along edges already, and so has its covers.
  InsideTest inside;
};

/// Writes the formulas of regions, for cutting `outlined`. Its surface is to take the clean mesh
/// that `selector` works on, and then `fields` as its last point arrays: the formulas read them.
class FormulaWriter {
 public:
  FormulaWriter(const Problem& problem, Selector& selector, const TriangleMesh& mesh,
                OutlinedSurface& outlined)
      : problem_(problem), selector_(selector), mesh_(mesh), outlined_(outlined) {}

  /// Of the region, or of all that is not in it. Edges have no area, and so count as nothing.
  Formula write(const std::string& name, bool negated = false);

  Formula of_condition(std::span<const Instruction> code, bool negated);

  std::vector<DataArray> take_fields() { return std::move(fields_); }

 private:
  Formula of_form(const RegionDefinition& definition, bool negated);
  Formula of_box(const Box& box, bool negated);
  Formula of_normal_condition(std::span<const Instruction> code, bool negated);
  /// The outline runs midway between the vertices that are flagged and those that are not.
  Formula of_vertices(const Flags& vertices, bool negated);
  Formula of_triangles(const Flags& triangles, bool negated);
  /// `test(position, slack)` is as `contains`.
  template <class Test>
  Formula of_shape(const Test& test, bool negated);
  Formula of_test(InsideTest test, bool negated);
  /// Returns its place among the point arrays.
  std::size_t add_field(std::vector<double> values, int components);

  const Problem& problem_;
  Selector& selector_;
  const TriangleMesh& mesh_;
  OutlinedSurface& outlined_;
  std::vector<DataArray> fields_;
};

}  // namespace surfheat::region
