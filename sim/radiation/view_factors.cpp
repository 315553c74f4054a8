#include "sim/radiation/view_factors.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "sim/radiation/sides.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {
namespace {

/// Tells whether a point of a triangle lies in a region.
class RegionTest {
 public:
  RegionTest(const Domain& domain, const std::string& name)
      : region_(*domain.find_region(name)), is_whole_(region_.whole_triangles(domain.mesh())) {
    for (const RegionPart& part : region_.parts) {
      conditions_.emplace(part.triangle, part.condition);
    }
  }

  bool is_whole(Index triangle) const { return is_whole_[triangle]; }
  bool is_cut(Index triangle) const {
    return !is_whole(triangle) && conditions_.contains(triangle);
  }
  bool holds(Index triangle, const Vec3& point) const {
    return is_whole(triangle) ||
           (is_cut(triangle) &&
            conditions_.at(triangle)({point, region_.part_of(triangle)->normal}) != 0);
  }
  /// The share of a piece of the triangle.
  double cover(Index triangle, const std::array<Vec3, 3>& piece) const {
    return !is_cut(triangle)
               ? (is_whole(triangle) ? 1 : 0)
               : conditions_.at(triangle)
                     .over(piece, {.normal = region_.part_of(triangle)->normal}, 1, 200)
                     .mean();
  }

 private:
  const Region& region_;
  BoolArray is_whole_;
  std::map<Index, Quadrature> conditions_;
};

class ViewCaster {
 public:
  ViewCaster(const SceneCover& cover, const Problem& problem, Buckets<Claim> claims,
             const std::vector<std::string>& names, const Device& device)
      : cover_(cover),
        tree_(*cover.scene.traced().tree()),
        claims_(std::move(claims)),
        is_solid_(problem.is_solid),
        own_triangles_(count_of(tree_.normals), count_of(cover.faces),
                       [&](Index i, const auto& put) { put(cover.faces[i] / 2, i); }),
        caster_(device.make_ray_caster(tree_, {})) {
    for (const std::string& name : names) {
      regions_.emplace_back(cover.domain, name);
    }
    for (const Index i : indices_where(count_of(problem.conditions), [&](Index each) {
           return problem.conditions[each].type == ConditionType::radiation;
         })) {
      radiating_.emplace(i, RegionTest(cover.domain, problem.conditions[i].region));
    }
  }

  /// By region, then the rays that escape, and last all that count.
  std::vector<double> count_rays(Index from, double rays) {
    sources_ = {};
    faces_.clear();
    for (Index face = 0; face < 2 * claims_.key_count(); ++face) {
      if (std::ranges::any_of(claims_[face / 2],
                              [&](const Claim& claim) { return claim.has(face % 2 == 1); })) {
        add_sources(regions_[from], face, cover_.domain.mesh().corners(face / 2), 0);
      }
    }
    std::vector<double> counts(regions_.size() + 2);
    constexpr double batch = 1 << 22;
    for (std::uint32_t seed = 0; seed * batch < rays && !faces_.empty(); ++seed) {
      rays::Emitters emitters;
      sources_.add_to(emitters, std::min(rays, batch), seed);
      caster_->load(emitters);
      caster_->cast();
      const Index* const targets = caster_->targets();
      std::vector<std::vector<double>> by_chunk(chunk_count(emitters.ray_count()),
                                                std::vector<double>(counts.size()));
      parallel_for(emitters.ray_count(), [&](Index i) {
        count_ray(regions_[from], emitters, i, targets[i], by_chunk[i / default_chunk_size]);
      });
      for (const std::vector<double>& some : by_chunk) {
        std::ranges::transform(counts, some, counts.begin(), std::plus());
      }
    }
    return counts;
  }

 private:
  /// A piece that the region covers little of is quartered, so that few rays are wasted.
  void add_sources(const RegionTest& region, Index face, const std::array<Vec3, 3>& piece,
                   int depth) {
    constexpr int deepest = 10;
    const double cover = region.cover(face / 2, piece);
    const auto& [a, b, c] = piece;
    if (cover > 0.25 || (cover > 0 && depth == deepest)) {
      sources_.list.push_back(
          rays::ray_source({tree_.own_point(a), tree_.own_point(b), tree_.own_point(c)},
                           tree_.normal_of(cover_.face_under(face / 2, face % 2 == 1))));
      sources_.weights.push_back(triangle_area(piece));
      faces_.push_back(face);
    } else if (cover > 0) {
      const auto [ab, bc, ca] = std::array{0.5 * (a + b), 0.5 * (b + c), 0.5 * (c + a)};
      for (const std::array<Vec3, 3>& quarter :
           {std::array{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}}) {
        add_sources(region, face, quarter, depth + 1);
      }
    }
  }

  void count_ray(const RegionTest& from, const rays::Emitters& emitters, Index number, Index target,
                 std::vector<double>& counts) const {
    Index source = 0;
    const rays::Ray ray = emitters.view_on_host().ray(emitters.list.front(), number, &source);
    const Index triangle = faces_[source] / 2;
    const Vec3 origin =
        tree_.mesh_point(rays::widened(ray.origin) -
                         rays::clearance * rays::widened(emitters.sources[source].normal));
    const auto radiates = [&](const Claim& claim) {
      return claim.has(faces_[source] % 2 == 1) &&
             radiating_.at(claim.condition).holds(triangle, origin);
    };
    // A ray that meets a solid's face from within has started where two bodies touch.
    if (!from.holds(triangle, origin) || std::ranges::none_of(claims_[triangle], radiates) ||
        (is_solid_ && target % 2 == 1)) {
      return;
    }
    ++counts.back();
    if (target == rays::in_the_sky) {
      ++counts[regions_.size()];
      return;
    }
    const std::span<const Index> met = own_triangles_[target / 2];
    const std::array<Vec3, 3> corners = cover_.domain.mesh().corners(met.front());
    const Vec3 way = rays::widened(ray.direction);
    const Vec3 point = origin + dot(corners[0] - origin, area_vector(corners)) /
                                    dot(way, area_vector(corners)) * way;
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      counts[i] +=
          std::ranges::any_of(met, [&](Index each) { return regions_[i].holds(each, point); }) ? 1
                                                                                               : 0;
    }
  }

  const SceneCover& cover_;
  const rays::RayTree& tree_;
  Buckets<Claim> claims_;
  bool is_solid_;
  /// By triangle of the scene: the domain's, of which several may coincide.
  Buckets<Index> own_triangles_;
  std::unique_ptr<rays::RayCaster> caster_;
  std::vector<RegionTest> regions_;
  /// By condition.
  std::map<Index, RegionTest> radiating_;
  /// Of the region at hand, with the domain's face of each.
  TracedSheets::Sources sources_;
  std::vector<Index> faces_;
};

std::vector<std::string> regions_with_faces(const Domain& domain, const Problem& problem) {
  std::vector<std::string> names;
  for (const RegionDefinition& definition : problem.regions) {
    if (const Region* region = domain.find_region(definition.name);
        region != nullptr && region->has_area()) {
      names.push_back(definition.name);
    }
  }
  if (std::ranges::count(names, "surroundings") > 0) {
    throw SettingError("regions.surroundings",
                       "view factors use that name for the sky; give the region another");
  }
  return names;
}

}  // namespace

ViewFactors find_view_factors(const Domain& domain, Problem problem, double mesh_tolerance,
                              const Device& device, Notices& notices) {
  for (Index i = 0; Condition& condition : problem.conditions) {
    if (condition.type == ConditionType::radiation) {
      domain.region(condition.region, "conditions." + std::to_string(i) + ".region");
    }
    ++i;
    condition.exchanges = true;
    condition.sun.reset();
  }
  const std::vector<std::vector<Index>> bands = find_bands(domain, problem);
  if (bands.empty()) {
    throw SettingError(
        "conditions",
        R"(view factors are from the sides that radiate, and no condition of type "radiation" acts on faces)");
  }
  Scene scene(domain, problem);
  const SceneCover cover(domain, scene);
  std::vector<std::string> notes;
  Buckets<Claim> claims = choose_sides(cover, problem, bands.front(), notes);
  for (const std::string& note : notes) {
    notices.note(note);
  }
  ViewFactors views{regions_with_faces(domain, problem)};
  if (views.regions.empty()) {
    views.regions.emplace_back(region::all);
  }
  ViewCaster caster(cover, problem, std::move(claims), views.regions, device);
  const double effort = std::clamp(0.01 / mesh_tolerance, 0.1, 10.0);
  const double rays = effort * effort * (1 << 20) * std::clamp(32 / count_of(views.regions), 1, 4);
  for (Index from = 0; from < count_of(views.regions); ++from) {
    std::vector<double> counts = caster.count_rays(from, rays);
    if (const double total = counts.back(); total > 0) {
      std::ranges::transform(counts, counts.begin(), [&](double count) { return count / total; });
      views.rows.push_back(
          {views.regions[from], {counts.begin(), counts.end() - 2}, counts[views.regions.size()]});
    }
  }
  return views;
}

}  // namespace surfheat
