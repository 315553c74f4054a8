#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/radiation/patch_views.hpp"

namespace surfheat {

/// The geometry that radiation is followed in: a domain as it was given. All that rays tell of it
/// is found when it is first asked for, and then serves every refinement, every pilot, and every
/// case of a sweep.
class Scene {
 public:
  /// It keeps what it needs of both.
  Scene(const Domain& domain, const Problem& problem);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  /// Whether it would find just the same.
  bool is_like(const Scene& other) const;

  const CleanMesh& clean() const { return *clean_; }
  const TracedSheets& traced();
  /// By shell.
  const std::vector<std::array<SideView, 2>>& side_views();
  std::shared_ptr<const ViewedPatches> patches(const PatchRequest& request, const Device& device);

  /// Between patches, so far.
  std::int64_t rays_cast() const { return rays_cast_; }

 private:
  std::shared_ptr<const CleanMesh> clean_;
  /// Those of the conditions that have faces, each once.
  std::vector<Region> regions_;
  std::optional<TracedSheets> traced_;

  std::vector<std::array<SideView, 2>> side_views_;
  std::deque<std::pair<PatchRequest, std::shared_ptr<const ViewedPatches>>> known_;
  std::int64_t rays_cast_ = 0;
};

}  // namespace surfheat
