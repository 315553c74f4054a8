#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mesh/packing.hpp"
#include "sim/adaptation/error_cells.hpp"
#include "sim/assembly/blends.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/contacts.hpp"

namespace surfheat {

/// What the estimate of the mesh's error needs of an assembly. Lists are by unknown.
struct ErrorModel {
  using Cell = ErrorCell;

  /// An error that the cells do not show. With d for its difference, it is `kelvins` * |d|, and
  /// stores `energy` * d^2.
  struct Term {
    Difference difference;
    double kelvins = 0;
    double energy = 0;
  };

  enum Role : std::uint8_t {
    /// It takes heat along an edge, by a load or a contact.
    on_line = 1,
    fixed = 2,
    /// Its value may jump to that of a fixed neighbour.
    may_jump = 4,
    /// It is fixed, and neither a neighbour nor any area around it is.
    alone = 8
  };

  /// Rows that lie close together.
  static constexpr Index block_rows = 256;

  /// Those inside a fixed region have no area. Their weights are in units of `scale`. They stay
  /// on the processor that made them, since an estimate reads only a few.
  Mirrored<Cell> cells;
  /// W/K
  double scale = 1;
  /// For each block, the cells with a corner in it.
  Buckets<Index> cells_of_block;
  std::vector<std::uint8_t> roles;
  std::vector<Term> terms;
  /// Near a load that is narrower than its triangle, how many times the cells' estimate is short.
  std::map<Index, float> shortfalls;
  /// The error that the roughness of per-vertex data or of a scan accounts for: in kelvin, and as a
  /// share of the span. Each may be empty.
  RawVector<float> rough_kelvins;
  RawVector<float> rough_shares;
  /// As from `scan_bumps`, where anisotropy gives the cells other angles than the surface has.
  std::optional<std::vector<double>> bumps;
  /// Whether the watts through the conditions depend on the mesh.
  bool powers_matter = false;

  /// After `add_conditions`. `conductivities` has a typical one for each triangle.
  void add_cells(const Domain& domain, const Problem& problem, const Cells& from,
                 const TriangleValues& conductivities, const TriangleValues& thickness);
  void add_conditions(const Domain& domain, const Problem& problem,
                      const std::vector<Index>& fixed_by, const Buckets<Neighbour>& conductances);
  void add_contacts(const std::vector<PlacedContact>& contacts);
  void add_blends(const TriangleMesh& mesh, const std::vector<Blend>& blends);
  void add_unresolved(const TriangleMesh& mesh, const std::vector<Unresolved>& unresolved);
  void sort_into_blocks(const RowOrder& order);
};

}  // namespace surfheat
