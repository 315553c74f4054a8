#include "sim/solid/solid_domain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel_scan.hpp"
#include "core/parallel_sort.hpp"
#include "mesh/solid/bodies.hpp"
#include "sim/regions/marked_vertices.hpp"
#include "sim/regions/names.hpp"
#include "sim/solid/subcells.hpp"

namespace surfheat {
namespace {

/// The voxels of a mask that have one of some labels.
std::shared_ptr<const Mask> with_labels(const Mask& mask, const std::vector<double>& labels) {
  return std::make_shared<const Mask>(
      Mask{mask.grid, tabulate(mask.inside.size(), [&](std::size_t voxel) -> std::uint8_t {
             return mask.inside[voxel] != 0 &&
                            std::ranges::count(labels, static_cast<double>(mask.labels[voxel])) > 0
                        ? 1
                        : 0;
           })});
}

}  // namespace

SolidDomain::SolidDomain(const Domain& domain, const Problem& problem, std::optional<CellTree> tree,
                         std::shared_ptr<const VoxelSolid> voxels, double rounding)
    : domain_(domain),
      problem_(problem),
      voxels_(std::move(voxels)),
      body_of_triangle_(bodies_of(domain.surface(), domain.clean().source_triangle)),
      body_count_(voxels_ ? 1 : std::ranges::max(body_of_triangle_) + 1) {
  if (tree) {
    const SurfaceSearch search(domain.mesh());
    cells_->tree = std::move(*tree);
    cuts_ = cut_into_cells(domain.mesh(), body_of_triangle_, search, *cells_);
    touching_ = blame("geometry.file", [&] { return find_touching(*this, search, rounding); });
    add_contacts(*this, problem, search, rounding, touching_);
  } else {
    *cells_ = blame("geometry.file", [&] { return cells_of_voxels(voxels_->mask); });
  }
  runs_.resize(chunk_count(cells_->size(), cells_in_a_run));
  const auto bound = [&](Index run) {
    Bounds places;
    for (Index cell = run * cells_in_a_run;
         cell < std::min((run + 1) * cells_in_a_run, cells_->size()); ++cell) {
      places.include({cells_->keys[cell].place({0, 0, 0}), cells_->keys[cell].place({1, 1, 1})});
    }
    runs_[run] = places;
  };
  parallel_for(count_of(runs_), bound, 64);
}

Vec3 SolidDomain::point_for_regions(const Vec3& point) const {
  if (!voxels_ || cells_->are_voxels()) {
    return point;
  }
  const ImageGrid& grid = voxels_->mask.grid;
  const Vec3 index = LinearMap{grid.axes}.inverse()(point - grid.origin);
  Vec3 nearest = point;
  double least = HUGE_VAL;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 voxel;
    for (int axis = 0; axis < 3; ++axis) {
      voxel[axis] =
          std::clamp(std::floor(index[axis]) + (corner >> axis & 1), 0.0, grid.size[axis] - 1.0);
    }
    const std::size_t offset = grid.offset(static_cast<int>(voxel.x), static_cast<int>(voxel.y),
                                           static_cast<int>(voxel.z));
    if (voxels_->mask.inside[offset] != 0 && squared_norm(voxel - index) < least) {
      least = squared_norm(voxel - index);
      const auto within = [&](int axis) {
        return std::clamp(index[axis], voxel[axis] - 0.499, voxel[axis] + 0.499);
      };
      nearest = grid.position({within(0), within(1), within(2)});
    }
  }
  return nearest;
}

// A body is in a group that has all of its free faces, and most of the rest.
std::optional<VolumeShape> SolidDomain::shape_of_triangles(
    const RegionDefinition& definition) const {
  const auto* array = std::get_if<region::ArrayIs>(&definition.form);
  if (array != nullptr && voxels_ && array->array == "label" && !voxels_->mask.labels.empty()) {
    return VolumeShape{VoxelSet(with_labels(voxels_->mask, array->values))};
  }
  const Surface& surface = domain_.surface();
  const TriangleMesh& mesh = domain_.mesh();
  const DataArray* inner =
      array != nullptr ? find_array(surface.cell_arrays, inside_array(array->array)) : nullptr;
  const Region* faces = domain_.find_region(definition.name);
  const BoolArray is_member =
      inner != nullptr
          ? bools_where(mesh.triangle_count(),
                        [&](Index i) {
                          return region::is_among(inner->values[domain_.clean().source_triangle[i]],
                                                  array->values, *inner);
                        })
          : bools_at(mesh.triangles.size(), faces->triangles);
  std::vector<double> margins(body_count_);
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const double area = triangle_area(mesh.corners(triangle));
    const bool is_free = touching_.exposed.empty() || touching_.exposed[triangle] > 0.9;
    margins[body_of_triangle_[triangle]] +=
        is_member[triangle] ? area : (is_free ? -HUGE_VAL : -area);
  }
  VolumeShape::Bodies bodies(margins.size());
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    bodies[body] = margins[body] > 0;
  }
  return VolumeShape{bodies};
}

std::optional<VolumeShape> SolidDomain::shape_of(const RegionDefinition& definition) const {
  const auto& form = definition.form;
  if (const auto* sphere = std::get_if<region::Sphere>(&form)) {
    return VolumeShape{*sphere};
  }
  if (const auto* box = std::get_if<region::Box>(&form)) {
    return VolumeShape{*box};
  }
  if (const auto* where = std::get_if<region::Where>(&form);
      where != nullptr && !region::uses_normal(where->condition.code())) {
    return VolumeShape{Quadrature(where->condition.code())};
  }
  if (const auto* image = std::get_if<region::InImage>(&form)) {
    return VolumeShape{VoxelSet(image->voxels)};
  }
  if (region::is_of_triangles(definition)) {
    return shape_of_triangles(definition);
  }
  VolumeShape::Combination combination{!std::holds_alternative<region::Union>(form)};
  for (const std::string& name : region::operands_of(definition)) {
    if (combination.parts.emplace_back(shape(name)) == nullptr) {
      return std::nullopt;
    }
  }
  const bool is_all = std::holds_alternative<region::Everything>(form);
  return is_all || !combination.parts.empty() ? std::optional(VolumeShape{combination})
                                              : std::nullopt;
}

const VolumeShape* SolidDomain::shape(const std::string& name) const {
  const auto [entry, is_new] = shapes_.try_emplace(name);
  std::optional<VolumeShape>& found = entry->second;
  const RegionDefinition* definition = region::find_definition(problem_, name);
  if (is_new && name == region::all) {
    found = VolumeShape{VolumeShape::Combination{true}};
  } else if (is_new && definition != nullptr) {
    found = shape_of(*definition);
    for (const std::string& other : definition->except) {
      if (const VolumeShape* const taken = shape(other); found && taken != nullptr) {
        found->except.push_back(taken);
      }
    }
  }
  return found ? &*found : nullptr;
}

std::vector<Index> SolidDomain::cells_where(
    const std::function<bool(const LatticeBox&, Index)>& may_hold) const {
  std::vector<std::vector<Index>> found(runs_.size());
  const auto search = [&](Index run) {
    if (!may_hold(box_of_run(run), no_index)) {
      return;
    }
    for (Index cell = run * cells_in_a_run;
         cell < std::min((run + 1) * cells_in_a_run, cells_->size()); ++cell) {
      if (may_hold({*cells_, cell, cells_->shape(cell).bounds}, cells_->shape(cell).body)) {
        found[run].push_back(cell);
      }
    }
  };
  parallel_for(count_of(runs_), search, 16);
  return collect<Index>(found.size(), [&](std::size_t run, std::vector<Index>& all) {
    all.insert(all.end(), found[run].begin(), found[run].end());
  });
}

RawVector<Cover> SolidDomain::covers_of(const VolumeShape& shape) const {
  const auto* image = std::get_if<VoxelSet>(&shape.form);
  if (const auto shift = image != nullptr && shape.except.empty() && cells_->are_voxels()
                             ? image->shift_from(cells_->tree.lattice())
                             : std::nullopt) {
    return tabulate(cells_->size(), [&](Index cell) {
      const auto [i, j, k] = cells_->keys[cell].at;
      return image->has(i + (*shift)[0], j + (*shift)[1], k + (*shift)[2]) ? Cover::inside
                                                                           : Cover::outside;
    });
  }
  RawVector<Cover> covers(cells_->keys.size());
  const auto classify = [&](Index run) {
    const Cover whole = shape.cover(box_of_run(run), no_index);
    for (Index cell = run * cells_in_a_run;
         cell < std::min((run + 1) * cells_in_a_run, cells_->size()); ++cell) {
      covers[cell] =
          whole != Cover::crossed
              ? whole
              : shape.cover({*cells_, cell, cells_->shape(cell).bounds}, cells_->shape(cell).body);
      // Between a mask's voxels and its surface, the voxels' own labels do not tell.
      if (voxels_ && cells_->shape(cell).is_cut) {
        covers[cell] = Cover::crossed;
      }
    }
  };
  parallel_for(count_of(runs_), classify, 16);
  return covers;
}

CellRegion SolidDomain::find_cells(const VolumeShape& shape) const {
  RawVector<Cover> covers = covers_of(shape);

  CellRegion region{&shape};
  region.crossed =
      indices_where(cells_->size(), [&](Index cell) { return covers[cell] == Cover::crossed; });
  std::vector<float> parts(region.crossed.size());
  const auto measure = [&](std::size_t i) {
    const Index cell = region.crossed[i];
    const Index body = cells_->shape(cell).body;
    const Subcells subcells(*this, cell, samples_across(parts.size(), 40), [&](const auto& box) {
      return shape.cover(box, body) == Cover::crossed;
    });
    parts[i] = static_cast<float>(subcells.mean(
        [&](const Vec3& point) { return shape.holds(point_for_regions(point), body) ? 1 : 0; }));
    covers[cell] = parts[i] > 0 ? Cover::crossed : Cover::outside;
  };
  parallel_for(parts.size(), measure, 16);
  region.cells = group_by_few_keys<Index>(1, cells_->size(), [&](Index cell, const auto& put) {
                   if (covers[cell] != Cover::outside) {
                     put(0, cell);
                   }
                 }).items;
  region.shares.resize(region.cells.size());
  region.volume = parallel_sum(region.cells.size(), [&](std::size_t i) {
    const Index cell = region.cells[i];
    region.shares[i] =
        covers[cell] == Cover::inside
            ? 1
            : parts[std::ranges::lower_bound(region.crossed, cell) - region.crossed.begin()];
    return region.shares[i] * cells_->volume(cell);
  });
  return region;
}

const CellRegion& SolidDomain::region(const std::string& name) const {
  const auto [entry, is_new] = regions_.try_emplace(name);
  if (const VolumeShape* const found = is_new ? shape(name) : nullptr) {
    entry->second = find_cells(*found);
  }
  return entry->second;
}

const CellRegion& SolidDomain::region(const std::string& name, const std::string& key) const {
  const CellRegion& found = region(name);
  if (!found.cells.empty()) {
    return found;
  }
  const RegionDefinition* definition = region::find_definition(problem_, name);
  const Bounds bounds = bounds_of(domain_.mesh());
  throw SettingError(
      key, fmt::format("this needs a volume, but region \"{}\" has none: {}", name,
                       found.shape == nullptr ? "it selects by normals or by edges"
                       : definition != nullptr && region::is_of_triangles(*definition)
                           ? "its triangles close no body"
                           : fmt::format("it lies outside the solid, which spans {} to {}",
                                         point_text(bounds.min), point_text(bounds.max))));
}

}  // namespace surfheat
