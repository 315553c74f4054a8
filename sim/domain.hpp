#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/notices.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// The surface as the solver sees it, with one unknown at each vertex of `mesh()`, and the way back
/// to the user's vertices. Several of those may share an unknown, and an unused one has none.
class Domain {
 public:
  /// `surface` has a unit, and must outlive the domain. Throws SettingError if it has no area.
  Domain(const Surface& surface, std::optional<double> join_tolerance, Notices& notices);

  const Surface& surface() const { return surface_; }
  const TriangleMesh& mesh() const { return clean_.mesh; }
  /// For each of the user's vertices; `no_index` at an unused one.
  const std::vector<Index>& unknown_of_vertex() const { return clean_.vertex_of; }

  /// `value` at each unknown. Joined vertices give their mean. Throws SettingError, for `key`,
  /// where it is missing or not finite.
  std::vector<double> evaluate(const Value& value, const std::string& key) const;

  /// An amount at each unknown, such as its area, shared evenly among the user's vertices there.
  std::vector<double> share_among_vertices(const std::vector<double>& amounts) const;

 private:
  std::vector<double> from_expression(const Expression& expression) const;
  std::vector<double> from_array(const std::string& name, const std::string& key) const;
  std::vector<double> from_vertices(const std::vector<double>& values,
                                    const std::string& key) const;

  const Surface& surface_;
  CleanMesh clean_;
  /// How many of the user's vertices each unknown has.
  std::vector<Index> multiplicity_;
};

}  // namespace surfheat
