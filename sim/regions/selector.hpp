#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/regions/covers.hpp"

namespace surfheat::region {

/// Works out what regions hold on a clean mesh, each once and only when asked. What it is given
/// must outlive it. A region that has been cut out holds nothing, but covers its rim.
class Selector {
 public:
  /// `names` are the regions that may be asked for, with their ingredients.
  Selector(const Problem& problem, const Names& names, const Surface& surface,
           const CleanMesh& clean);

  /// Throws SettingError for a region that cannot be worked out, but not for an empty one.
  const Members& members(const std::string& name);
  /// Likewise, before the definition's `except`.
  Members members_of_form(const RegionDefinition& definition);
  Region region(const std::string& name);

  const EdgeTable& edges() const { return edges_; }
  const Normals& normals();
  /// See `border_slack`.
  double slack() const { return slack_; }

 private:
  Members select(const Everything& form, const std::string& key) const;
  Members select(const Sphere& form, const std::string& key) const;
  Members select(const Box& form, const std::string& key) const;
  Members select(const Where& form, const std::string& key);
  Members select(const ArrayIs& form, const std::string& key) const;
  Members select(const InImage& form, const std::string& key) const;
  Members select(const BoundaryWhere& form, const std::string& key);
  Members select(const Rim& form, const std::string& key) const;
  Members select(const LoopNear& form, const std::string& key) const;
  Members select(const NamedGroup& form, const std::string& key) const;
  Members select(const Union& form, const std::string& key);
  Members select(const Intersection& form, const std::string& key);

  /// Where `test(Variables)` holds. Without `normals`, they are zero. `by_run` may enclose its
  /// value over each run of triangles, and so spare most of the calls.
  template <class Test>
  Members where(const Test& test, const Normals* normals = nullptr,
                std::span<const Enclosure> by_run = {}) const;
  /// Adds the triangles and edges that the outline of `condition` crosses.
  Members with_outline(Members members, const Bytecode& condition) const;
  Coverer coverer() const {
    return {mesh_, edges_, slack_, normals_ ? &*normals_ : nullptr, runs_};
  }
  /// An edge lies in the faces if both its ends do, or one end and its middle.
  Members of_points(BoolArray vertices, BoolArray triangles, const BoolArray& edge_middles) const;
  /// From flags on the triangles of the Surface.
  Members of_source_triangles(const BoolArray& flags) const;
  Members of_edges(const Items& edges) const;
  BoolArray rim_of(const std::string& removed) const;
  Vec3 middle_of(Index edge) const;

  const Problem& problem_;
  const Surface& surface_;
  const CleanMesh& clean_;
  const TriangleMesh& mesh_;
  EdgeTable edges_;
  double slack_;
  RawVector<Bounds> runs_;
  std::optional<Normals> normals_;
  std::map<std::string, Members> known_;
};

}  // namespace surfheat::region
