#include "sim/radiation/patches.hpp"

#include <algorithm>
#include <numeric>

#include "core/buckets.hpp"

namespace surfheat {
namespace {

constexpr Index probes_per_patch = rays::bundle_rays;

/// A patch, as long as it may yet be split.
struct GrowingPatch {
  struct Sighting {
    /// A node at or above the leaf that the ray met.
    Index node;
    rays::Float3 point;
    rays::Float3 normal;
    float distance;
    Index leaf = no_index;
  };

  RadiationPatch patch;
  Index node = 0;
  std::vector<Sighting> sightings;
  Index escapes = 0;
  /// The share of its view that ends in the sky, if faces reflect well.
  double openness = 0;
  bool is_final = false;
};

class PatchSplitter {
 public:
  PatchSplitter(const TracedSheets& traced, const Importance& importance,
                const PatchRequest& request)
      : traced_(traced),
        importance_(importance),
        request_(request),
        is_reached_(request.radiates) {}

  RadiationPatches run() {
    // At the default, a patch is about a tenth as long as its rays.
    const double closeness = 0.1 / std::sqrt(request_.effort());
    const double fewest = 256 * request_.effort();
    plant_roots();
    const double most =
        std::max({8192.0, traced_.sheets().mesh.triangle_count() / 32.0, 2.0 * count_of(leaves_)}) *
        request_.effort();
    for (bool goes_on = true; goes_on;) {
      const bool has_spread = spread_reach();
      spread_openness();
      const Demand demand = find_demand();
      const bool is_fine =
          demand.closeness <= closeness * demand.seen && count_of(leaves_) >= fewest;
      goes_on =
          (!is_fine && split(neediest(demand.by_leaf, most - count_of(leaves_)))) || has_spread;
    }
    return finish();
  }

 private:
  struct Demand {
    std::vector<double> by_leaf;
    /// Importance times the share of the rays that meet a face, and the same times size / distance.
    std::vector<double> seen_by_leaf;
    double seen = 0;
    double closeness = 0;
  };

  void plant_roots() {
    const Sheets& sheets = traced_.sheets();
    const Index faces = 2 * sheets.mesh.triangle_count();
    tree_.nodes.resize(2 * std::size_t{1} * sheets.chart_count);
    tree_.node_of_face = tabulate(faces, [&](Index face) {
      return request_.is_solid && face % 2 == 1 ? no_index
                                                : 2 * sheets.chart_of_triangle[face / 2] + face % 2;
    });
    const Buckets<Index> by_chart(sheets.chart_count, faces / 2, [&](Index i, const auto& put) {
      put(sheets.chart_of_triangle[i], i);
    });
    for (Index root = 0; root < count_of(tree_.nodes); root += request_.is_solid ? 2 : 1) {
      tree_.nodes[root].next = count_of(leaves_);
      leaves_.push_back({{root}, root});
    }
    for_each_leaf(count_of(leaves_), [&](Index i) {
      RadiationPatch& patch = leaves_[i].patch;
      for (const Index triangle : by_chart[patch.root / 2]) {
        patch.faces.push_back(rays::face_of(triangle, patch.root % 2 == 1));
      }
      measure(patch);
    });
    for_each_leaf(count_of(leaves_), [&](Index i) { look(leaves_[i]); });
  }

  template <class Body>
  static void for_each_leaf(Index count, const Body& body) {
    parallel_for(count, body, 1 + count / 1024);
  }

  void measure(RadiationPatch& patch) const {
    Vec3 moment;
    Bounds box;
    std::array<double, 6> squares{};
    for (const Index face : std::exchange(patch.faces, {})) {
      double face_area = 0;
      for_each_piece(traced_.corners_of(face), patch.cell,
                     [&](const std::array<Vec3, 3>& corners, const Vec3& /*weights*/) {
                       const auto& [a, b, c] = corners;
                       const double area = triangle_area(corners);
                       const Vec3 sum = a + b + c;
                       face_area += area;
                       moment += area / 3 * sum;
                       box.include(bounds_of(corners));
                       patch.importance += importance_.of(face / 2, corners, area);
                       for (int k = 0; k < 3; ++k) {
                         squares[k] += area / 12 *
                                       (a[k] * a[k] + b[k] * b[k] + c[k] * c[k] + sum[k] * sum[k]);
                       }
                     });
      if (face_area > 0) {
        const Vec3 normal = traced_.tree()->normal_of(face);
        patch.faces.push_back(face);
        patch.face_areas.push_back(static_cast<float>(face_area));
        patch.area += face_area;
        patch.normal += face_area * normal;
        for (int k = 0; k < 3; ++k) {
          squares[k + 3] += face_area * normal[k] * normal[k];
        }
      }
    }
    patch.centroid = moment / patch.area;
    patch.normal = patch.normal / patch.area;
    Vec3 farthest;
    for (int k = 0; k < 3; ++k) {
      patch.variances[k] = std::max(squares[k] / patch.area - std::pow(patch.centroid[k], 2), 0.0);
      patch.variances[k + 3] =
          std::max(squares[k + 3] / patch.area - std::pow(patch.normal[k], 2), 0.0);
      farthest[k] = std::max(box.max[k] - patch.centroid[k], patch.centroid[k] - box.min[k]);
    }
    // That of a square.
    patch.size = std::sqrt(6 * (patch.variances[0] + patch.variances[1] + patch.variances[2]));
    patch.radius = norm(farthest);
  }

  void look(GrowingPatch& leaf) const {
    const RadiationPatch& patch = leaf.patch;
    const TracedSheets::Sources sources =
        traced_.sources_on(patch.faces, patch.face_areas, patch.cell, probes_per_patch);
    traced_.probe(
        sources, probes_per_patch, leaf.node, [&](const rays::Ray& ray, const rays::Hit& hit) {
          if (hit.face == no_index) {
            ++leaf.escapes;
          } else if (const Index node = tree_.node_of_face[hit.face]; node != no_index) {
            leaf.sightings.push_back({node, along(ray.origin, hit.distance, ray.direction),
                                      rays::narrowed(traced_.tree()->normal_of(hit.face)),
                                      hit.distance});
          }
        });
  }

  /// Follows the sightings down to the present leaves. Returns whether they reach any new root.
  bool spread_reach() {
    for_each_leaf(count_of(leaves_), [&](Index i) {
      for (GrowingPatch::Sighting& sighting : leaves_[i].sightings) {
        sighting.node =
            rays::leaf_at(tree_.nodes.data(), sighting.node, sighting.point, sighting.normal);
        sighting.leaf = tree_.nodes[sighting.node].next;
      }
    });
    const std::vector<bool> before = is_reached_;
    for (const GrowingPatch& leaf : leaves_) {
      for (std::size_t i = 0; is_reached_[leaf.patch.root] && i < leaf.sightings.size(); ++i) {
        is_reached_[leaves_[leaf.sightings[i].leaf].patch.root] = true;
      }
    }
    return is_reached_ != before;
  }

  /// One more reflection.
  void spread_openness() {
    constexpr double reflected = 0.9;
    const RawVector<double> before =
        tabulate(leaves_.size(), [&](std::size_t i) { return leaves_[i].openness; });
    for_each_leaf(count_of(leaves_), [&](Index i) {
      double sum = leaves_[i].escapes;
      for (const GrowingPatch::Sighting& sighting : leaves_[i].sightings) {
        sum += reflected * before[sighting.leaf];
      }
      leaves_[i].openness = sum / probes_per_patch;
    });
  }

  Demand find_demand() const {
    Demand demand{std::vector<double>(leaves_.size()), std::vector<double>(leaves_.size())};
    for (Index i = 0; i < count_of(leaves_); ++i) {
      const GrowingPatch& leaf = leaves_[i];
      const double weight = leaf.patch.importance / probes_per_patch;
      for (std::size_t k = 0; is_reached_[leaf.patch.root] && k < leaf.sightings.size(); ++k) {
        for (const Index end : {i, leaf.sightings[k].leaf}) {
          const RadiationPatch& patch = leaves_[end].patch;
          // A normal that turns changes the view as a step aside does.
          const double turn = 1 - squared_norm(patch.normal);
          const double closeness = std::min(
              std::max(patch.size / leaf.sightings[k].distance, std::sqrt(std::max(turn, 0.0))),
              1.0);
          // Radiosity changes fastest where a gap opens to the sky.
          demand.by_leaf[end] += weight * closeness * (1 + 40 * leaves_[end].openness);
          demand.seen_by_leaf[end] += weight;
          demand.closeness += weight * closeness;
          demand.seen += weight;
        }
      }
    }
    return demand;
  }

  std::vector<Index> neediest(const std::vector<double>& demands, double room) const {
    std::vector<Index> chosen = indices_where(
        count_of(leaves_), [&](Index i) { return demands[i] > 0 && !leaves_[i].is_final; });
    std::ranges::stable_sort(chosen, std::greater(), [&](Index i) { return demands[i]; });
    // A half has about 0.35 of the demand. No round adds much, so the last overshoots little.
    const double most = std::min(room, 8 + count_of(leaves_) / 3.0);
    std::size_t count = 0;
    while (count < chosen.size() && static_cast<double>(count) < most &&
           demands[chosen[count]] > 0.3 * demands[chosen.front()]) {
      ++count;
    }
    chosen.resize(count);
    return chosen;
  }

  /// Across its greatest spread, unless its normals differ by a right angle or so.
  static rays::PatchNode plane_through(const RadiationPatch& patch) {
    const std::array<double, 6>& spreads = patch.variances;
    const auto widest = [&](int first) {
      return std::ranges::max({first, first + 1, first + 2}, {}, [&](int k) { return spreads[k]; });
    };
    const int axis = spreads[widest(3)] > 0.15 ? widest(3) : widest(0);
    return {axis, static_cast<float>(axis < 3 ? patch.centroid[axis] : patch.normal[axis - 3])};
  }

  std::array<RadiationPatch, 2> halves_of(const RadiationPatch& patch,
                                          const rays::PatchNode& plane) const {
    std::array<RadiationPatch, 2> halves{{{patch.root, patch.cell}, {patch.root, patch.cell}}};
    if (plane.axis < 3) {
      halves[0].cell.max[plane.axis] = halves[1].cell.min[plane.axis] = plane.level;
    }
    for (const Index face : patch.faces) {
      const Reach reach =
          reach_of(plane, traced_.corners_of(face), traced_.tree()->normal_of(face));
      if (reach.is_below) {
        halves[0].faces.push_back(face);
      }
      if (reach.is_above) {
        halves[1].faces.push_back(face);
      }
    }
    parallel_for(2, [&](int half) { measure(halves[half]); }, patch.faces.size() > 10'000 ? 1 : 2);
    return halves;
  }

  /// Returns whether there was anything to try.
  bool split(const std::vector<Index>& chosen) {
    constexpr double least_size = 100 * rays::clearance;
    std::vector<std::array<RadiationPatch, 2>> halves(chosen.size());
    for_each_leaf(count_of(chosen), [&](Index i) {
      const RadiationPatch& patch = leaves_[chosen[i]].patch;
      halves[i] = halves_of(patch, plane_through(patch));
    });
    std::vector<Index> fresh;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      GrowingPatch& leaf = leaves_[chosen[i]];
      leaf.is_final =
          leaf.patch.size < least_size || halves[i][0].faces.empty() || halves[i][1].faces.empty();
      if (!leaf.is_final) {
        fresh.insert(fresh.end(), {chosen[i], count_of(leaves_)});
        replace(chosen[i], std::move(halves[i]));
      }
    }
    for_each_leaf(count_of(fresh), [&](Index i) { look(leaves_[fresh[i]]); });
    return !chosen.empty();
  }

  void replace(Index leaf, std::array<RadiationPatch, 2> halves) {
    const Index node = leaves_[leaf].node;
    const Index first = count_of(tree_.nodes);
    tree_.nodes[node] = plane_through(leaves_[leaf].patch);
    tree_.nodes[node].next = first;
    tree_.nodes.insert(tree_.nodes.end(), {{.next = leaf}, {.next = count_of(leaves_)}});
    const double openness = leaves_[leaf].openness;
    leaves_[leaf] = {std::move(halves[0]), first, {}, 0, openness};
    leaves_.push_back({std::move(halves[1]), first + 1, {}, 0, openness});
  }

  RadiationPatches finish() {
    const Demand demand = find_demand();
    RadiationPatches patches{std::move(tree_),
                             {},
                             demand.seen > 0,
                             demand.seen > 0 ? demand.closeness / demand.seen : 0};
    for (Index i = 0; i < count_of(leaves_); ++i) {
      RadiationPatch& patch = patches.list.emplace_back(std::move(leaves_[i].patch));
      patch.importance *= !is_reached_[patch.root] ? 0 : (demand.seen_by_leaf[i] > 0 ? 1 : 0.1);
    }
    // Rays then look up only the last few planes.
    parallel_for(count_of(patches.tree.node_of_face), [&](Index face) {
      Index& node = patches.tree.node_of_face[face];
      while (node != no_index && patches.tree.nodes[node].axis != rays::PatchNode::leaf) {
        const rays::PatchNode& plane = patches.tree.nodes[node];
        const Reach reach =
            reach_of(plane, traced_.corners_of(face), traced_.tree()->normal_of(face));
        if (reach.is_below && reach.is_above) {
          break;
        }
        node = plane.next + (reach.is_above ? 1 : 0);
      }
    });
    return patches;
  }

  const TracedSheets& traced_;
  const Importance& importance_;
  const PatchRequest& request_;
  /// By root: whether radiation from a condition's faces can come to it.
  std::vector<bool> is_reached_;
  rays::PatchTree tree_;
  std::vector<GrowingPatch> leaves_;
};

}  // namespace

RadiationPatches make_patches(const TracedSheets& traced, const Importance& importance,
                              const PatchRequest& request) {
  return PatchSplitter(traced, importance, request).run();
}

}  // namespace surfheat
