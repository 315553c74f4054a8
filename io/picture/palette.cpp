#include "io/picture/palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace surfheat {
namespace {

/// Colours are gathered in cubes of 4 levels a side.
constexpr std::size_t cube_count = 64 * 64 * 64;

std::size_t cube_of(Rgba colour) {
  return (colour.red / 4 * 64 + colour.green / 4) * 64 + colour.blue / 4;
}

Vec3 point_of(Rgba colour) {
  return {1.0 * colour.red, 1.0 * colour.green, 1.0 * colour.blue};
}

Rgba colour_at(Vec3 point) {
  const auto level = [](double value) { return static_cast<std::uint8_t>(std::lround(value)); };
  return {level(point.x), level(point.y), level(point.z)};
}

struct Sample {
  Vec3 point;
  double weight = 0;
};

struct Cluster {
  std::span<Sample> samples;
  Vec3 mean;
  /// The axis along which the samples spread most, and their weighted squares along it.
  int axis = 0;
  double spread = 0;
};

Cluster cluster_of(std::span<Sample> samples) {
  Vec3 sum;
  double weight = 0;
  for (const Sample& sample : samples) {
    sum += sample.weight * sample.point;
    weight += sample.weight;
  }
  Cluster cluster{samples, sum / weight};
  for (int axis = 0; axis < 3; ++axis) {
    double spread = 0;
    for (const Sample& sample : samples) {
      spread += sample.weight * std::pow(sample.point[axis] - cluster.mean[axis], 2);
    }
    if (spread > cluster.spread) {
      cluster.axis = axis;
      cluster.spread = spread;
    }
  }
  return cluster;
}

/// Cuts the widest cluster at its mean, until there are `count` or each is one colour.
std::vector<Cluster> split_into(std::span<Sample> samples, std::size_t count) {
  constexpr double negligible_spread = 0.1;
  std::vector<Cluster> clusters{cluster_of(samples)};
  while (clusters.size() < count) {
    Cluster& widest = *std::ranges::max_element(clusters, {}, &Cluster::spread);
    if (widest.spread < negligible_spread) {
      break;
    }
    const std::span<Sample> upper = std::ranges::partition(widest.samples, [&](const Sample& one) {
      return one.point[widest.axis] < widest.mean[widest.axis];
    });
    widest = cluster_of(widest.samples.first(widest.samples.size() - upper.size()));
    clusters.push_back(cluster_of(upper));
  }
  return clusters;
}

std::uint8_t nearest_to(Vec3 point, const std::vector<Vec3>& points, int except = -1) {
  int nearest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < std::ssize(points); ++i) {
    const Vec3 gap = points[i] - point;
    if (i != except && dot(gap, gap) < least) {
      least = dot(gap, gap);
      nearest = i;
    }
  }
  return static_cast<std::uint8_t>(nearest);
}

/// Bayer's ordered dither, between 0 and 1.
double threshold_at(int x, int y) {
  constexpr std::array order{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
  return (order[y % 4 * 4 + x % 4] + 0.5) / 16;
}

}  // namespace

Palette::Census::Census() : sums_(cube_count), counts_(cube_count) {}

void Palette::Census::add(const RgbaImage& picture) {
  for (const Rgba pixel : picture.pixels) {
    const std::size_t cube = cube_of(pixel);
    sums_[cube] += point_of(pixel);
    ++counts_[cube];
  }
}

Palette::Palette(const Census& census, Rgba background, int size)
    : colours_{background}, pairs_(cube_count) {
  std::vector<Sample> samples;
  for (std::size_t cube = 0; cube < cube_count; ++cube) {
    if (const double count = census.counts_[cube]; count > 0) {
      // By the root, so that a small hot spot is not outvoted by the surface around it.
      samples.push_back({census.sums_[cube] / count, std::sqrt(count)});
    }
  }
  for (const Cluster& cluster : split_into(samples, size - 1)) {
    colours_.push_back(colour_at(cluster.mean));
  }
  points_.resize(colours_.size());
  std::ranges::transform(colours_, points_.begin(), point_of);
}

Palette::Pair Palette::pair_for(Rgba colour) {
  Pair& pair = pairs_[cube_of(colour)];
  if (pair.nearest == pair.other) {
    const Vec3 point = point_of(colour);
    pair.nearest = nearest_to(point, points_);
    pair.other = nearest_to(2 * point - points_[pair.nearest], points_, pair.nearest);
  }
  return pair;
}

std::vector<std::uint8_t> Palette::indices(const RgbaImage& picture) {
  std::vector<std::uint8_t> places(picture.pixels.size(), 0);
  std::size_t i = 0;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x, ++i) {
      const Vec3 point = point_of(picture.pixels[i]);
      if (point != points_.front()) {
        const Pair pair = pair_for(picture.pixels[i]);
        const Vec3 step = points_[pair.other] - points_[pair.nearest];
        const double along = dot(point - points_[pair.nearest], step);
        places[i] = along > threshold_at(x, y) * dot(step, step) ? pair.other : pair.nearest;
      }
    }
  }
  return places;
}

}  // namespace surfheat
