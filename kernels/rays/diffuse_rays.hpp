#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/rays/tracing.hpp"

namespace surfheat::rays {

/// Mixes the bits, as the end of MurmurHash3 does.
SURFHEAT_HOST_DEVICE constexpr std::uint32_t scrambled(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
  return bits ^ (bits >> 16U);
}

/// Point `index` of a lattice that fills the unit square evenly however many are taken, in units of
/// 2^-32. Its steps are the inverse powers of the plastic number, and `seed` shifts it.
struct LatticePoint {
  std::uint32_t u;
  std::uint32_t v;

  SURFHEAT_HOST_DEVICE LatticePoint(std::uint32_t seed, std::uint32_t index)
      : u(scrambled(2 * seed + 1) + index * 3242174889U),
        v(scrambled(2 * seed + 2) + index * 2447445414U) {}
};

SURFHEAT_HOST_DEVICE inline float as_share(std::uint32_t fixed) {
  return static_cast<float>(fixed) * 0x1p-32F;
}

/// A triangle that rays start on, evenly.
struct RaySource {
  Float3 corner;
  Float3 sides[2];
  Float3 normal;

  SURFHEAT_HOST_DEVICE Float3 point(float u, float v) const {
    const float reach = std::sqrt(u);
    return along(along(corner, reach * (1 - v), sides[0]), reach * v, sides[1]);
  }
};

/// For part of a face, with that face's normal, in the tree's coordinates. It is lifted off the
/// face, and drawn in from its sides, so that no ray starts behind a wall that meets it there.
inline RaySource ray_source(const std::array<Vec3, 3>& corners, const Vec3& normal) {
  const auto& [a, b, c] = corners;
  const double longest =
      std::sqrt(std::max({squared_norm(b - a), squared_norm(c - b), squared_norm(a - c)}));
  const double room = norm(cross(b - a, c - a)) / longest / 3;
  const double inset = 6.0 * clearance;
  const double kept = room > inset ? 1 - inset / room : 0;
  const Vec3 centroid = (a + b + c) / 3;
  return {narrowed(centroid + kept * (a - centroid) + clearance * normal),
          {narrowed(kept * (b - a)), narrowed(kept * (c - a))},
          narrowed(normal)};
}

/// Rays come in bundles of this many, of one emitter.
inline constexpr Index bundle_rays = 64;

/// Some sources that share a number of rays by area.
struct Emitter {
  Index first_source;
  Index end_source;
  Index first_ray;
  Index rays;
  std::uint32_t seed;
};

/// Point `place` of a Z curve over the sphere, at even density. It uses no library's sine, which
/// would round differently on a GPU.
SURFHEAT_HOST_DEVICE inline Float3 on_sphere(std::uint32_t place, std::uint32_t turn) {
  const auto even_bits = [](std::uint32_t bits) {
    bits &= 0x55555555U;
    bits = (bits | (bits >> 1U)) & 0x33333333U;
    bits = (bits | (bits >> 2U)) & 0x0F0F0F0FU;
    bits = (bits | (bits >> 4U)) & 0x00FF00FFU;
    return (bits << 24U >> 8U) | (bits >> 16U << 24U) | 0x8000U;
  };
  const float z = 1 - 2 * as_share(even_bits(place));
  // Half the angle, within a quarter turn of zero.
  const float half = 3.14159265F * (as_share(even_bits(place >> 1U) + turn) - 0.5F);
  const float square = half * half;
  const float sine =
      half *
      (1 + square * (-1.0F / 6 +
                     square * (1.0F / 120 + square * (-1.0F / 5040 + square * (1.0F / 362880)))));
  const float cosine =
      1 + square * (-0.5F + square * (1.0F / 24 + square * (-1.0F / 720 +
                                                            square * (1.0F / 40320 -
                                                                      square * (1.0F / 3628800)))));
  const float radius = std::sqrt(1 - z * z);
  return {radius * (cosine * cosine - sine * sine), radius * 2 * sine * cosine, z};
}

/// Emitters on a processor.
struct EmittersView {
  const RaySource* sources;
  /// For each source, the share of its emitter's area that lies before it, in units of 2^-32.
  const std::uint32_t* starts;

  /// An emitter's rays follow Lambert's cosine law. Each has a cell of the directions to itself,
  /// and those in a row are nearly parallel, so they take the same way through the tree.
  SURFHEAT_HOST_DEVICE Ray ray(const Emitter& emitter, Index number,
                               Index* source = nullptr) const {
    const auto index = static_cast<std::uint32_t>(number);
    const LatticePoint start(emitter.seed, index);
    Index low = emitter.first_source;
    for (Index count = emitter.end_source - low; count > 1; count -= count / 2) {
      low += starts[low + count / 2] <= start.u ? count / 2 : 0;
    }
    if (source != nullptr) {
      *source = low;
    }
    const std::uint32_t last = (low + 1 < emitter.end_source ? starts[low + 1] : 0U) - 1U;
    const RaySource from = sources[low];
    const Float3 origin =
        from.point(as_share(start.u - starts[low]) / (as_share(last - starts[low]) + 0x1p-32F),
                   as_share(start.v));

    const double place = (index + scrambled(start.u) * 0x1p-32) * (0x1p32 - 1) / emitter.rays;
    const Float3 way = along(
        from.normal, 1, on_sphere(static_cast<std::uint32_t>(place), scrambled(~emitter.seed)));
    // Rounding could tip a ray that all but grazes into its own face.
    const Float3 safe = inner(way, from.normal) > 1e-6F ? way : from.normal;
    return {origin, along({}, 1 / std::sqrt(inner(safe, safe)), safe)};
  }
};

/// A list of emitters, on the host.
class Emitters {
 public:
  /// Its sources are `source(i)`, which weigh `area(i)`, for i in [0, count). `rays` is rounded up
  /// to whole bundles.
  template <class Source, class Area>
  void add(Index count, const Source& source, const Area& area, double rays, std::uint32_t seed) {
    double total = 0;
    for (Index i = 0; i < count; ++i) {
      total += area(i);
    }
    double before = 0;
    for (Index i = 0; i < count; before += area(i++)) {
      sources.push_back(source(i));
      starts.push_back(static_cast<std::uint32_t>((0x1p32 - 1) * before / total));
    }
    const auto bundles = static_cast<Index>(std::ceil(rays / bundle_rays));
    list.push_back(
        {count_of(sources) - count, count_of(sources), ray_count(), bundles * bundle_rays, seed});
    of_bundle.insert(of_bundle.end(), bundles, count_of(list) - 1);
  }

  Index ray_count() const { return count_of(of_bundle) * bundle_rays; }
  EmittersView view_on_host() const { return {sources.data(), starts.data()}; }

  std::vector<Emitter> list;
  std::vector<Index> of_bundle;
  std::vector<RaySource> sources;
  std::vector<std::uint32_t> starts;
};

}  // namespace surfheat::rays
