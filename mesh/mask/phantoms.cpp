#include "mesh/mask/phantoms.hpp"

#include <algorithm>
#include <numbers>

#include "core/parallel.hpp"

namespace surfheat {
namespace {

template <class LabelAt>
Image make_image(const ImageGrid& grid, const LabelAt& label_at) {
  RawVector<std::uint8_t> labels(grid.voxel_count());
  const auto fill_slice = [&](int k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        labels[grid.offset(i, j, k)] = static_cast<std::uint8_t>(label_at(i, j, k));
      }
    }
  };
  parallel_for(grid.size[2], fill_slice, 1);
  Image image{.grid = grid, .unit = LengthUnit::mm};
  image.layers.emplace_back(std::move(labels));
  return image;
}

/// `label_at` takes a voxel's centre in physical space.
template <class LabelAt>
Image sample_labels(const ImageGrid& grid, const LabelAt& label_at) {
  return make_image(
      grid, [&](double i, double j, double k) { return label_at(grid.position({i, j, k})); });
}

// The organ is built from rough signed distances, in mm and negative inside.

double ellipsoid(const Vec3& point, const Vec3& centre, const Vec3& radii) {
  const Vec3 offset = point - centre;
  const double scaled = norm({offset.x / radii.x, offset.y / radii.y, offset.z / radii.z});
  return (scaled - 1) * std::min({radii.x, radii.y, radii.z});
}

double tube(const Vec3& point, const Vec3& from, const Vec3& to, double radius) {
  const Vec3 axis = to - from;
  const double along = std::clamp(dot(point - from, axis) / squared_norm(axis), 0.0, 1.0);
  return norm(point - (from + along * axis)) - radius;
}

/// The union of two shapes, with a fillet about `width` wide.
double blend(double a, double b, double width) {
  const double overlap = std::max(width - std::abs(a - b), 0.0);
  return std::min(a, b) - overlap * overlap / (4 * width);
}

/// Shape `a` less shape `b`, with a rounded edge.
double carve(double a, double b, double width) {
  return -blend(-a, b, width);
}

double kidney(const Vec3& point) {
  const Vec3 unbent{point.x + 0.005 * point.z * point.z, point.y, point.z};
  double body = ellipsoid(unbent, {6, 0, 0}, {28, 21, 59});
  body = blend(body, ellipsoid(point, {-7, 0, 33}, {23, 19, 23}), 5);
  body = blend(body, ellipsoid(point, {-6, 1, -34}, {21, 17, 22}), 5);
  body += 0.5 * std::sin(0.2 * point.z + 0.08 * point.x) * std::cos(0.13 * point.x);  // Lobes.
  body = carve(body, ellipsoid(point, {-25, -3, 0}, {19, 22, 14}), 7);

  const double pelvis = tube(point, {-6, 3, -1}, {-27, 4, -7}, 5.5);
  const double ureter = std::min(tube(point, {-27, 4, -7}, {-38, 4, -22}, 3.4),
                                 tube(point, {-38, 4, -22}, {-41, 3, -54}, 3.2));
  const double vessel = tube(point, {-5, -6, 3}, {-44, -9, 10}, 4);
  return blend(body, std::min(blend(pelvis, ureter, 4), vessel), 2);
}

double adrenal_gland(const Vec3& point) {
  const double gland = blend(ellipsoid(point, {-12, 0, 58}, {19, 12, 10}),
                             ellipsoid(point, {-15, 0, 65}, {10, 7, 9}), 5);
  return carve(gland, kidney(point) - 2.5, 3);
}

}  // namespace

Image make_organ_phantom() {
  const Vec3 across = normalized({1, 0.2, 0.1});
  const Vec3 along = normalized(cross(across, {-0.2, 1, 0.15}));
  ImageGrid grid{.size = {128, 88, 112}, .axes = {0.9 * across, cross(along, across), 1.4 * along}};
  grid.origin = Vec3{-6, 0, 8} - grid.position({63.5, 43.5, 55.5});
  return sample_labels(grid, [](const Vec3& point) {
    if (kidney(point) <= 0) {
      return 1;
    }
    return point.z > 40 && adrenal_gland(point) <= 0 ? 2 : 0;
  });
}

Image make_gyroid_phantom(int size, double period_in_voxels) {
  std::vector<double> sine(size);
  std::vector<double> cosine(size);
  for (int i = 0; i < size; ++i) {
    const double phase = 2 * std::numbers::pi * (i + 0.5) / period_in_voxels;
    sine[i] = std::sin(phase);
    cosine[i] = std::cos(phase);
  }
  return make_image({.size = {size, size, size}}, [&](int i, int j, int k) {
    return sine[i] * cosine[j] + sine[j] * cosine[k] + sine[k] * cosine[i] > 0;
  });
}

}  // namespace surfheat
