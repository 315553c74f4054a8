#include "sim/solid/volume_shape.hpp"

#include <algorithm>

#include "sim/regions/shapes.hpp"

namespace surfheat {
namespace {

Cover cover_if(bool is_inside, bool is_outside) {
  return is_inside ? Cover::inside : (is_outside ? Cover::outside : Cover::crossed);
}

Vec3 magnitudes(const Vec3& a) {
  return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
}

struct CoverOfForm {
  const LatticeBox& box;
  Index body;

  Cover operator()(const VolumeShape::Combination& form) const {
    Cover cover = form.needs_all ? Cover::inside : Cover::outside;
    for (const VolumeShape* part : form.parts) {
      const Cover own = part->cover(box, body);
      cover = form.needs_all ? std::min(cover, own) : std::max(cover, own);
    }
    return cover;
  }
  Cover operator()(const region::Sphere& form) const {
    double nearest = 0;
    double farthest = 0;
    Vec3 rest = form.centre - box.centre;
    for (const Vec3& half : box.halves) {
      const double along = dot(rest, normalized(half));
      rest -= along * normalized(half);
      nearest += std::pow(std::max(std::abs(along) - norm(half), 0.0), 2);
      farthest += std::pow(std::abs(along) + norm(half), 2);
    }
    const double square = form.radius * form.radius - squared_norm(rest);
    return cover_if(farthest <= square, nearest >= square);
  }
  Cover operator()(const region::Box& form) const {
    const Bounds bounds = box.bounds();
    return cover_if(region::contains(form, bounds.min, 0) && region::contains(form, bounds.max, 0),
                    !bounds.meets({form.min, form.max}));
  }
  Cover operator()(const Quadrature& form) const {
    const std::optional<bool> truth = form.within(box_around(box.bounds(), {})).range.truth();
    return cover_if(truth == true, truth == false);
  }
  Cover operator()(const VoxelSet& form) const { return form.cover(box); }
  Cover operator()(const VolumeShape::Bodies& form) const {
    return body == no_index ? Cover::crossed : cover_if(form[body], true);
  }
};

struct FormHolds {
  const Vec3& point;
  Index body;

  bool operator()(const VolumeShape::Combination& form) const {
    const auto holds = [&](const VolumeShape* part) { return part->holds(point, body); };
    return form.needs_all ? std::ranges::all_of(form.parts, holds)
                          : std::ranges::any_of(form.parts, holds);
  }
  bool operator()(const region::Sphere& form) const { return region::contains(form, point, 0); }
  bool operator()(const region::Box& form) const { return region::contains(form, point, 0); }
  bool operator()(const Quadrature& form) const { return bytecode::is_true(form({point})); }
  bool operator()(const VoxelSet& form) const { return form.holds(point); }
  bool operator()(const VolumeShape::Bodies& form) const { return form[body]; }
};

}  // namespace

// A little smaller, so that an outline along a side does not count as crossing it.
LatticeBox::LatticeBox(const CellTree& tree, const Bounds& places)
    : centre(tree.point_at(places.centre())) {
  for (int axis = 0; axis < 3; ++axis) {
    halves[axis] = 0.49999 * places.size()[axis] * tree.lattice().axes[axis];
  }
}

Bounds LatticeBox::bounds() const {
  const Vec3 reach = magnitudes(halves[0]) + magnitudes(halves[1]) + magnitudes(halves[2]);
  return {centre - reach, centre + reach};
}

VoxelSet::VoxelSet(std::shared_ptr<const Mask> mask)
    : mask_(std::move(mask)), to_index_(LinearMap{mask_->grid.axes}.inverse()) {}

std::optional<std::array<int, 3>> VoxelSet::shift_from(const ImageGrid& other) const {
  const Vec3 first = to_index_(other.origin - mask_->grid.origin);
  const Vec3 whole{std::round(first.x), std::round(first.y), std::round(first.z)};
  double drift = norm(first - whole);
  for (int axis = 0; axis < 3; ++axis) {
    drift += other.size[axis] * norm(to_index_(other.axes[axis] - mask_->grid.axes[axis]));
  }
  // In voxels: as much as `cover` allows.
  if (!(drift < 0.002 && norm(whole) < 1e8)) {
    return std::nullopt;
  }
  return std::array{static_cast<int>(whole.x), static_cast<int>(whole.y),
                    static_cast<int>(whole.z)};
}

bool VoxelSet::holds(const Vec3& point) const {
  const Vec3 index = to_index_(point - mask_->grid.origin);
  const auto voxel = [&](int axis) {
    return static_cast<int>(std::clamp(index[axis] + 1.5, 0.0, 1e9)) - 1;
  };
  return has(voxel(0), voxel(1), voxel(2));
}

// Headers round a grid's place, so a box may reach a little into the next voxel.
Cover VoxelSet::cover(const LatticeBox& box) const {
  const Vec3 middle = to_index_(box.centre - mask_->grid.origin);
  const Vec3 reach =
      0.995 * (magnitudes(to_index_(box.halves[0])) + magnitudes(to_index_(box.halves[1])) +
               magnitudes(to_index_(box.halves[2])));
  std::array<std::array<int, 2>, 3> range{};
  for (int axis = 0; axis < 3; ++axis) {
    for (const int end : {0, 1}) {
      const double index = middle[axis] + step_across(end) * reach[axis];
      range[axis][end] =
          static_cast<int>(std::clamp(index + 1.5, 0.0, mask_->grid.size[axis] + 1.0)) - 1;
    }
  }
  const bool first = has(range[0][0], range[1][0], range[2][0]);
  for (int k = range[2][0]; k <= range[2][1]; ++k) {
    for (int j = range[1][0]; j <= range[1][1]; ++j) {
      for (int i = range[0][0]; i <= range[0][1]; ++i) {
        if (has(i, j, k) != first) {
          return Cover::crossed;
        }
      }
    }
  }
  return cover_if(first, true);
}

Cover VolumeShape::cover(const LatticeBox& box, Index body) const {
  Cover cover = std::visit(CoverOfForm{box, body}, form);
  for (std::size_t i = 0; i < except.size() && cover != Cover::outside; ++i) {
    const Cover other = except[i]->cover(box, body);
    cover = std::min(cover, cover_if(other == Cover::outside, other == Cover::inside));
  }
  return cover;
}

bool VolumeShape::holds(const Vec3& point, Index body) const {
  return std::visit(FormHolds{point, body}, form) &&
         std::ranges::none_of(except,
                              [&](const VolumeShape* other) { return other->holds(point, body); });
}

}  // namespace surfheat
