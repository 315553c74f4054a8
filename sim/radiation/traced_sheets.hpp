#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/rays/diffuse_rays.hpp"
#include "sim/radiation/face_pieces.hpp"
#include "sim/radiation/sheets.hpp"

namespace surfheat {

/// Sheets, with the tree that rays search them by.
class TracedSheets {
 public:
  explicit TracedSheets(const CleanMesh& clean);

  const Sheets& sheets() const { return sheets_; }
  const std::shared_ptr<const rays::RayTree>& tree() const { return tree_; }

  /// In the tree's coordinates, as all that follows is.
  std::array<Vec3, 3> corners_of(Index face) const {
    const auto [a, b, c] = sheets_.mesh.triangles[face / 2];
    return {points_[a], points_[b], points_[c]};
  }

  /// Some faces' parts within a box, for rays to start on.
  struct Sources {
    std::vector<rays::RaySource> list;
    std::vector<double> weights;

    void add_to(rays::Emitters& emitters, double rays, std::uint32_t seed) const;
  };
  /// `areas` are those parts'. Of more than `most` faces, so many are drawn by area.
  Sources sources_on(std::span<const Index> faces, std::span<const float> areas, const Bounds& cell,
                     std::size_t most) const;

  /// Casts a few rays on the host, and calls `visit(ray, hit)` for each.
  template <class Visit>
  void probe(const Sources& sources, Index count, std::uint32_t seed, const Visit& visit) const {
    rays::Emitters emitters;
    sources.add_to(emitters, count, seed);
    const rays::TreeView view = rays::view_on_host(*tree_);
    for (Index i = 0; i < emitters.ray_count(); ++i) {
      const rays::Ray ray = emitters.view_on_host().ray(emitters.list.front(), i);
      visit(ray, rays::Tracer(view, ray).first_hit());
    }
  }

 private:
  Sheets sheets_;
  std::shared_ptr<const rays::RayTree> tree_;
  RawVector<Vec3> points_;
};

/// The shares of its view that one side of a sheet has of that sheet, and of anything but the sky.
struct SideView {
  double of_itself = 0;
  double of_anything = 0;
};

/// Of each shell's front and back, as far as a few rays tell.
std::vector<std::array<SideView, 2>> views_of_sides(const TracedSheets& traced);

}  // namespace surfheat
