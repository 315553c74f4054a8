#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "sim/assembly/footprint.hpp"
#include "sim/radiation/sides.hpp"

namespace surfheat {

/// A band's sites on a working mesh. Each has two ports: 2 s for its front faces, and 2 s + 1 for
/// its back faces.
class BandPorts {
 public:
  /// `footprint_of` takes a condition's index. The terms get the weights of the sides that they act
  /// on. All but the last two must outlive it.
  BandPorts(const SceneCover& cover, const Problem& problem, const std::vector<Index>& band,
            Buckets<Claim> claims, std::span<const Index> row_of_vertex,
            const std::function<Footprint(Index)>& footprint_of, std::vector<PackedTerm>& terms);

  /// Each site's, in the scene's units.
  const RawVector<double>& site_areas() const { return site_areas_; }
  /// For each site of a term, the share of its area that is on front faces.
  RawVector<double> front_shares(Index condition) const;
  /// By root of the scene's patches: whether the band acts there.
  const std::vector<bool>& roots() const { return roots_; }
  /// By face of the working mesh: whether it does.
  bool acts_on(Index triangle, bool is_back) const {
    return std::ranges::any_of(claims_[triangle],
                               [&](const Claim& claim) { return claim.has(is_back); });
  }

  /// Shares each port's area out among the patches that it lies in. Sunlight falls on faces of no
  /// condition too, and on patches without links.
  PackedExchange expose(const ViewedPatches& viewed, bool is_sunlight) const;
  /// The triangles that are over `ratio` times as long as a patch of theirs that sees anything.
  std::vector<Unresolved> unresolved(const ViewedPatches& viewed, double ratio) const;

 private:
  struct Member {
    Index first_site;
    Index end_site;
    Footprint footprint;
    /// Its area for each unit of the footprint's measure.
    double per_measure;
    /// By vertex. `no_index` where it has none.
    RawVector<Index> sites;
  };

  void weigh_ports(Index index, const Condition& condition, PackedTerm& term);
  /// In the scene's coordinates.
  std::array<Vec3, 3> corners_of(Index triangle) const;
  /// Calls `visit(patch, corners, weights)`, as `for_each_piece` does, for one side of a triangle.
  template <class Visit>
  void cut(const RadiationPatches& patches, Index triangle, bool is_back,
           const std::array<Vec3, 3>& corners, const Visit& visit) const;
  template <class Put>
  void put_parts(const ViewedPatches& viewed, const PatchViews& views, bool is_sunlight,
                 Index triangle, bool is_back, const Put& put) const;
  void fit_areas(const RawVector<Index>& starts, Index patches,
                 RawVector<Exposure>& exposures) const;

  const SceneCover& cover_;
  Buckets<Claim> claims_;
  std::map<Index, Member> members_;
  RawVector<double> site_areas_;
  RawVector<double> port_areas_;
  std::vector<bool> roots_;
};

}  // namespace surfheat
