#pragma once

#include <cmath>

#include "kernels/render/lighting.hpp"
#include "kernels/render/ray_search.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat::rendering {

/// Some of a pixel's samples, one bit each, row after row.
using SampleSet = unsigned;

/// Sums up a pixel's rays in at most two fragments, each a nearly flat piece of the surface.
template <class View>
class PixelResolver {
 public:
  /// `normals` is null for flat shading.
  SURFHEAT_HOST_DEVICE PixelResolver(const View& tree, const CornerNormals* normals,
                                     const RayGrid& grid, const BundleHits& hits,
                                     const Bundle& pixel)
      : tree_(tree), normals_(normals), grid_(grid), hits_(hits), pixel_(pixel) {}

  SURFHEAT_HOST_DEVICE PixelHits run() const {
    const SampleSet hits =
        those_of(~0U, [&](int x, int y) { return hits_.place(x, y) != no_index; });
    PixelHits result{};
    if (hits == 0) {
      return result;
    }
    const Piece main = piece_at(most_central(hits));
    const Sample stray = best_of(hits, [&](int x, int y) { return gap(main, x, y); });
    // In spacings of the rays. A bend of less than about five degrees stays within it.
    constexpr double flatness = 0.25;
    SampleSet beyond = 0;
    if (gap(main, stray.x, stray.y) > flatness) {
      const Piece other = piece_at(stray);
      beyond = those_of(hits, [&](int x, int y) { return gap(other, x, y) < gap(main, x, y); });
    }
    result.fragments[0] = fragment_of(main, hits & ~beyond);
    if (beyond != 0) {
      result.fragments[1] = fragment_of(piece_at(most_central(beyond)), beyond);
    }
    return result;
  }

 private:
  struct Sample {
    int x;
    int y;
  };

  /// The triangle that one sample hits, in the grid's frame.
  struct Piece {
    Index place;
    OctreeTriangle triangle;
    ProjectedTriangle seen;
    Vec3 point;
    Vec3 normal;
  };

  template <class Visit>
  SURFHEAT_HOST_DEVICE void for_each_of(SampleSet samples, const Visit& visit) const {
    SampleSet bit = 1;
    for (int y = pixel_.y; y < pixel_.y + pixel_.side; ++y) {
      for (int x = pixel_.x; x < pixel_.x + pixel_.side; ++x, bit <<= 1U) {
        if ((samples & bit) != 0) {
          visit(x, y, bit);
        }
      }
    }
  }

  template <class Test>
  SURFHEAT_HOST_DEVICE SampleSet those_of(SampleSet samples, const Test& test) const {
    SampleSet passed = 0;
    for_each_of(samples, [&](int x, int y, SampleSet bit) { passed |= test(x, y) ? bit : 0; });
    return passed;
  }

  /// The first with the highest score. `samples` is not empty.
  template <class Score>
  SURFHEAT_HOST_DEVICE Sample best_of(SampleSet samples, const Score& score) const {
    Sample best{-1, -1};
    decltype(score(0, 0)) highest = 0;
    for_each_of(samples, [&](int x, int y, SampleSet /*bit*/) {
      if (const auto value = score(x, y); best.x < 0 || value > highest) {
        best = {x, y};
        highest = value;
      }
    });
    return best;
  }

  SURFHEAT_HOST_DEVICE Sample most_central(SampleSet samples) const {
    return best_of(samples, [&](int x, int y) {
      const int across = 2 * (x - pixel_.x) + 1 - pixel_.side;
      const int down = 2 * (y - pixel_.y) + 1 - pixel_.side;
      return -(across * across + down * down);
    });
  }

  SURFHEAT_HOST_DEVICE Vec3 point_at(int x, int y) const {
    return {static_cast<double>(x), static_cast<double>(y), hits_.depth(x, y)};
  }

  SURFHEAT_HOST_DEVICE Piece piece_at(const Sample& sample) const {
    const Index place = hits_.place(sample.x, sample.y);
    const OctreeTriangle triangle = tree_.triangles[place];
    const ProjectedTriangle seen = project(tree_, grid_, triangle.vertices);
    return {place, triangle, seen, point_at(sample.x, sample.y), seen.facing_normal()};
  }

  /// From a sample's hit to the piece's plane.
  SURFHEAT_HOST_DEVICE double gap(const Piece& piece, int x, int y) const {
    return std::abs(dot(point_at(x, y) - piece.point, piece.normal));
  }

  /// It is shaded in the middle of those samples that hit the piece's own triangle, which is never
  /// outside that triangle.
  SURFHEAT_HOST_DEVICE Fragment fragment_of(const Piece& piece, SampleSet samples) const {
    int count = 0;
    int own_count = 0;
    Sample own_sum{0, 0};
    for_each_of(samples, [&](int x, int y, SampleSet /*bit*/) {
      ++count;
      if (hits_.place(x, y) == piece.place) {
        ++own_count;
        own_sum = {own_sum.x + x, own_sum.y + y};
      }
    });
    const Vec3 weights = piece.seen.weights_at(static_cast<double>(own_sum.x) / own_count,
                                               static_cast<double>(own_sum.y) / own_count);
    const Index* vertices = piece.triangle.vertices;
    const Vec3 normal = normals_ == nullptr ? piece.normal : smooth_normal(piece, weights);
    return {{vertices[0], vertices[1], vertices[2]},
            {fixed_point(weights.y), fixed_point(weights.z)},
            fixed_point(brightness(normal)),
            static_cast<std::uint16_t>(count)};
  }

  SURFHEAT_HOST_DEVICE Vec3 smooth_normal(const Piece& piece, const Vec3& weights) const {
    const Vec3 normal = grid_.turn(normals_[piece.place].blend(weights));
    return dot(normal, piece.normal) < 0 ? -normal : normal;
  }

  SURFHEAT_HOST_DEVICE static std::uint16_t fixed_point(double value) {
    return static_cast<std::uint16_t>(value * Fragment::one);
  }

  const View& tree_;
  const CornerNormals* normals_;
  const RayGrid& grid_;
  BundleHits hits_;
  Bundle pixel_;
};

/// Casts the rays of one square tile of pixels as a bundle. Each run of 32 tiles makes a block of 8
/// by 4, so that the threads of a warp take nearly the same way through the pool.
template <class View, int TileSide>
struct CastTile {
  static constexpr int block_columns = 8;
  static constexpr int block_rows = 4;
  static constexpr int block_tiles = block_columns * block_rows;

  View tree;
  const CornerNormals* normals;
  const Footprint* footprints;
  RayGrid grid;
  int width;
  int height;
  int samples_across;
  PixelHits* pixels;

  SURFHEAT_HOST_DEVICE int blocks_across() const {
    return (width - 1) / (block_columns * TileSide) + 1;
  }
  Index count() const {
    return block_tiles * blocks_across() * ((height - 1) / (block_rows * TileSide) + 1);
  }

  SURFHEAT_HOST_DEVICE void operator()(Index tile) const {
    const int block = tile / block_tiles;
    const int left = TileSide * (block % blocks_across() * block_columns + tile % block_columns);
    const int top =
        TileSide * (block / blocks_across() * block_rows + tile % block_tiles / block_columns);
    const int samples = samples_across;
    constexpr int most_rays =
        TileSide * TileSide * Camera::max_samples_across * Camera::max_samples_across;
    double depths[most_rays];
    Index places[most_rays];
    const BundleHits hits{{left * samples, top * samples, TileSide * samples}, depths, places};
    RaySearch<View>(tree, grid, footprints, hits).run();
    for (int y = top; y < lesser(top + TileSide, height); ++y) {
      for (int x = left; x < lesser(left + TileSide, width); ++x) {
        const Bundle pixel{x * samples, y * samples, samples};
        pixels[y * width + x] = PixelResolver<View>(tree, normals, grid, hits, pixel).run();
      }
    }
  }
};

}  // namespace surfheat::rendering
