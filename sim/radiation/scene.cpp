#include "sim/radiation/scene.hpp"

#include <algorithm>
#include <set>

namespace surfheat {

Scene::Scene(const Domain& domain, const Problem& problem) : clean_(domain.shared_clean()) {
  std::set<std::string> names;
  for (const Condition& condition : problem.conditions) {
    const Region* region = domain.find_region(condition.region);
    if (region != nullptr && region->has_area() && names.insert(condition.region).second) {
      regions_.push_back({{}, region->triangles, {}, region->parts});
    }
  }
}

bool Scene::is_like(const Scene& other) const {
  const auto are_like_parts = [](const RegionPart& a, const RegionPart& b) {
    return a.triangle == b.triangle && a.condition == b.condition;
  };
  return clean_ == other.clean_ &&
         std::ranges::equal(regions_, other.regions_, [&](const Region& a, const Region& b) {
           return a.triangles == b.triangles &&
                  std::ranges::equal(a.parts, b.parts, are_like_parts);
         });
}

const TracedSheets& Scene::traced() {
  return traced_ ? *traced_ : traced_.emplace(*clean_);
}

const std::vector<std::array<SideView, 2>>& Scene::side_views() {
  if (side_views_.empty()) {
    side_views_ = views_of_sides(traced());
  }
  return side_views_;
}

std::shared_ptr<const ViewedPatches> Scene::patches(const PatchRequest& request,
                                                    const Device& device) {
  constexpr std::size_t most_kept = 12;
  for (const auto& [earlier, patches] : known_) {
    if (earlier == request) {
      return patches;
    }
  }
  const Importance importance(traced(), regions_, request.focus);
  auto patches = std::make_shared<const ViewedPatches>(
      view_patches(traced(), make_patches(traced(), importance, request), request, device));
  rays_cast_ += patches->rays;
  if (known_.size() == most_kept) {
    known_.pop_front();
  }
  known_.emplace_back(request, patches);
  return patches;
}

}  // namespace surfheat
