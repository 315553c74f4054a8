#pragma once

#include <map>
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

  struct Node {
    Kind kind = Kind::outline;
    /// Places among the nodes, all before this one.
    std::vector<std::size_t> parts;
    /// Of an outline: its place in `OutlinedSurface::covers`.
    std::size_t slot = 0;
    /// Of an outline. Empty if it runs along edges already, and so has its covers.
    InsideTest inside;
  };

  /// The last is the whole. A region that is named many times stands once, or twice with its
  /// complement.
  std::vector<Node> nodes;
};

/// Writes the formulas of regions, for cutting `outlined`. Its surface is to take the clean mesh
/// that `selector` works on, and then `fields` as its last point arrays: the formulas read them.
class FormulaWriter {
 public:
  FormulaWriter(const Problem& problem, Selector& selector, const TriangleMesh& mesh,
                OutlinedSurface& outlined)
      : problem_(problem), selector_(selector), mesh_(mesh), outlined_(outlined) {}

  /// Edges have no area, and so count as nothing.
  Formula write(const std::string& name);

  std::vector<DataArray> take_fields() { return std::move(fields_); }

 private:
  /// A place among the nodes of the formula that is being written.
  using Part = std::size_t;

  Part add(Formula::Node node);
  /// Of the region, or of all that is not in it.
  Part of_region(const std::string& name, bool negated);
  Part of_form(const RegionDefinition& definition, bool negated);
  Part of_condition(std::span<const Instruction> code, bool negated);
  Part of_box(const Box& box, bool negated);
  Part of_normal_condition(std::span<const Instruction> code, bool negated);
  /// The outline runs midway between the vertices that are flagged and those that are not.
  Part of_vertices(const BoolArray& vertices, bool negated);
  Part of_triangles(const BoolArray& triangles, bool negated);
  /// `test(position, slack)` is as `contains`.
  template <class Test>
  Part of_shape(const Test& test, bool negated);
  Part of_test(InsideTest test, bool negated);
  /// Returns its place among the point arrays.
  std::size_t add_field(std::vector<double> values, int components);

  const Problem& problem_;
  Selector& selector_;
  const TriangleMesh& mesh_;
  OutlinedSurface& outlined_;
  std::vector<DataArray> fields_;
  Formula formula_;
  std::map<std::pair<std::string, bool>, Part> written_;
};

}  // namespace surfheat::region
