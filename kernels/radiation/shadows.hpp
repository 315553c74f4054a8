#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/parallel_scan.hpp"
#include "kernels/radiation/packed_radiation.hpp"
#include "kernels/radiation/row_sums.hpp"
#include "kernels/radiation/sun_lattice.hpp"
#include "kernels/rays/basic_ray_caster.hpp"

namespace surfheat {

/// How much of each corner's share of each triangle the sun reaches, from one direction or from a
/// mix of several.
struct LitShares {
  static constexpr int most_maps = 4;
  static constexpr double whole = 65535;

  /// With none, all is lit.
  int count = 0;
  const std::uint16_t* maps[most_maps] = {};
  double weights[most_maps] = {};
  Vec3 directions[most_maps];

  /// For the side that `normal` points out of. A map from behind it tells of the other side.
  SURFHEAT_HOST_DEVICE double at(Index corner, const Vec3& normal) const {
    double lit = 0;
    double weight = 0;
    for (int i = 0; i < count; ++i) {
      if (dot(normal, directions[i]) > 1e-5) {
        lit += weights[i] * maps[i][corner];
        weight += weights[i] * whole;
      }
    }
    return count == 0 ? 1 : (weight > 0 ? lit / weight : 0);
  }
};

namespace functors {

/// A sample is one point in each third of its triangle, so that all corners weigh the same.
struct CastShadowRays {
  rays::TreeView tree;
  const rays::Float3* all_corners;
  const Index* first_samples;
  const Index* triangle_of_sample;
  rays::Float3 direction;
  rays::Float3* lit;

  SURFHEAT_HOST_DEVICE void operator()(Index sample) const {
    using rays::along;
    const Index triangle = triangle_of_sample[sample];
    const rays::Float3* corners = all_corners + std::size_t{3} * triangle;
    const rays::LatticePoint place(static_cast<std::uint32_t>(triangle),
                                   static_cast<std::uint32_t>(sample - first_samples[triangle]));
    const float reach = 0.9999F * std::sqrt(rays::as_share(place.u));
    const float least = (1 - reach) / 3;
    const float weights[3] = {least + reach * rays::as_share(place.v),
                              least + reach * (1 - rays::as_share(place.v)), least};
    const rays::Float3 normal = tree.normals[triangle];
    const float lift = rays::inner(normal, direction) < 0 ? -rays::clearance : rays::clearance;
    rays::Float3 sum;
    rays::Float3 own{weights[0], weights[1], weights[2]};
    for (int third = 0; third < 3; ++third, own = {own.z, own.x, own.y}) {
      const rays::Float3 point = along(along(corners[0], own.y, along(corners[1], -1, corners[0])),
                                       own.z, along(corners[2], -1, corners[0]));
      if (rays::Tracer(tree, {along(point, lift, normal), direction}).escapes()) {
        sum = along(sum, 1, own);
      }
    }
    lit[sample] = sum;
  }
};

struct LitSample {
  using Sum = Vec3;

  const rays::Float3* lit;

  SURFHEAT_HOST_DEVICE Vec3 operator()(Index sample) const { return rays::widened(lit[sample]); }
};

struct SetLitShares {
  RowSumsView<Vec3> sums;
  const Index* first_samples;
  std::uint16_t* map;

  SURFHEAT_HOST_DEVICE void operator()(Index triangle) const {
    const Index samples = first_samples[triangle + 1] - first_samples[triangle];
    const Vec3 sum = sums[triangle];
    for (int k = 0; k < 3 && samples > 0; ++k) {
      map[3 * triangle + k] =
          static_cast<std::uint16_t>(std::rint(LitShares::whole * sum[k] / samples));
    }
  }
};

}  // namespace functors

/// Casts a sun's shadows. Those of a sun that moves are mixed from the nearest directions of a
/// lattice, so they move without jumps, which steps in time could not follow, and an orbit's second
/// turn casts no rays. The lattice is about as fine as the sun's disc is wide.
template <class Processor>
class Shadows {
 public:
  explicit Shadows(const PackedSun& sun)
      : Shadows(sun, prefix_sums<Index>(sun.samples.size(),
                                        [&](std::size_t i) { return sun.samples[i]; })) {}

  /// Valid until the next call. `direction` has length 1.
  LitShares towards(const Vec3& direction) {
    LitShares lit;
    const auto add = [&](const Vec3& from, double weight) {
      if (weight > 1e-8) {
        lit.maps[lit.count] = map_towards(from);
        lit.directions[lit.count] = from;
        lit.weights[lit.count++] = weight;
      }
    };
    if (steps_ == 0) {
      add(direction, 1);
      return lit;
    }
    const LatticePlace place(direction, steps_);
    for (int corner = 0; corner < 4; ++corner) {
      Vec3 node = place.corner;
      double weight = 1;
      for (const int turn : {1, 2}) {
        const int axis = (place.main + turn) % 3;
        node[axis] += (corner & turn) != 0 ? 1 : 0;
        weight *= 1 - std::fabs(node[axis] - place.on_cube[axis]);
      }
      add(normalized(node), weight);
    }
    return lit;
  }

 private:
  struct Map {
    Vec3 direction;
    std::uint16_t* shares;
    std::int64_t last_use;
  };

  Shadows(const PackedSun& sun, const RawVector<Index>& first_samples)
      : steps_(sun.lattice_steps),
        triangles_(count_of(sun.samples)),
        samples_(first_samples.back()),
        sums_(first_samples) {
    RawVector<Index> triangle_of_sample(samples_);
    parallel_for(triangles_, [&](Index triangle) {
      std::fill_n(triangle_of_sample.data() + first_samples[triangle], sun.samples[triangle],
                  triangle);
    });
    cast_ = {rays::load_tree(*sun.tree, lists_),
             lists_.copy(sun.corners),
             lists_.copy(first_samples),
             lists_.copy(triangle_of_sample),
             {},
             lists_.template zeros<rays::Float3>(samples_)};
  }

  const std::uint16_t* map_towards(const Vec3& direction) {
    constexpr std::size_t most_numbers = 100'000'000;
    const std::size_t numbers = std::size_t{3} * triangles_;
    auto map = std::find_if(maps_.begin(), maps_.end(),
                            [&](const Map& each) { return each.direction == direction; });
    if (map == maps_.end()) {
      if (maps_.size() < std::clamp<std::size_t>(most_numbers / numbers, 16, 2048)) {
        maps_.push_back({{}, lists_.template zeros<std::uint16_t>(numbers), 0});
      }
      map = std::min_element(maps_.begin(), maps_.end(),
                             [](const Map& a, const Map& b) { return a.last_use < b.last_use; });
      map->direction = direction;
      cast_.direction = rays::narrowed(direction);
      Processor::for_each(samples_, cast_);
      Processor::for_each(triangles_, functors::SetLitShares{sums_(functors::LitSample{cast_.lit}),
                                                             cast_.first_samples, map->shares});
    }
    map->last_use = ++uses_;
    return map->shares;
  }

  ProcessorLists<typename Processor::Executor> lists_;
  int steps_;
  Index triangles_;
  Index samples_;
  RowSums<Processor, Vec3> sums_;
  functors::CastShadowRays cast_{};
  std::vector<Map> maps_;
  std::int64_t uses_ = 0;
};

}  // namespace surfheat
