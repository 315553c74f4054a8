#include "sim/solid/cell_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "mesh/solid/bodies.hpp"
#include "sim/assembly/node_conduction.hpp"
#include "sim/extremes.hpp"
#include "sim/regions/errors.hpp"
#include "sim/solid/subcells.hpp"

namespace surfheat {
namespace {

/// A cell array says what a body has, if it is the same all over that.
std::vector<double> values_of_bodies(const SolidDomain& solid, const std::string& name,
                                     const std::string& key) {
  const Surface& surface = solid.domain().surface();
  const DataArray* array = find_array(surface.cell_arrays, inside_array(name));
  array = array != nullptr ? array : find_array(surface.cell_arrays, name);
  if (array == nullptr && find_array(surface.point_arrays, name) == nullptr) {
    throw region::unusable_array(key, name, surface);
  }
  const std::vector<Index>& bodies = solid.body_of_triangle();
  std::vector<double> values(solid.body_count(), std::nan(""));
  for (std::size_t triangle = 0; triangle < bodies.size(); ++triangle) {
    const bool is_scalar = array != nullptr && array->components == 1;
    const double own =
        is_scalar ? array->values[solid.domain().clean().source_triangle[triangle]] : 0;
    if (!is_scalar || std::abs(own - std::exchange(values[bodies[triangle]], own)) > 0) {
      throw SettingError(
          key,
          "this holds inside the solid, but the values are only on its surface. Give "
          "a formula, an image, regions, or a cell array with one value for each body");
    }
  }
  return values;
}

bool has_jumps(const Value& value) {
  const auto* formula = value.formula();
  return formula != nullptr && !is_uniform_in_space(value) &&
         std::ranges::any_of(formula->code(),
                             [](const Instruction& step) { return is_jump(step.opcode); });
}

/// Halves the part of a cell that is most in doubt, by what interval arithmetic allows there and
/// what Gauss's points show.
class CellIntegrator {
 public:
  CellIntegrator(const SolidDomain& solid, Index cell, const Quadrature& formula,
                 const VolumeShape* shape)
      : solid_(solid), cell_(cell), formula_(formula), shape_(shape) {}

  struct Part {
    Bounds box;
    double sum = 0;
    double volume = 0;
    double doubt = 0;
    bool is_gentle = false;

    bool operator<(const Part& other) const { return doubt < other.doubt; }
  };

  Part measure(const Bounds& box) const {
    Part part{box};
    const double eighth = box.size().x * box.size().y * box.size().z / 8;
    Extremes seen;
    for (int corner = 0; corner < 8; ++corner) {
      Vec3 local = box.centre();
      for (int axis = 0; axis < 3; ++axis) {
        local[axis] += step_across(corner >> axis & 1) * 0.28867513459481287 * box.size()[axis];
      }
      const Vec3 point = solid_.cells().point_in(cell_, local);
      const double value = formula_({point});
      seen.include(value);
      if (std::isfinite(value) && is_in_cell(solid_, cell_, local) && holds(point)) {
        part.sum += eighth * value;
        part.volume += eighth;
      }
    }
    const LatticeBox whole(solid_.cells(), cell_, box);
    const auto [low, high] = formula_.within(box_around(whole.bounds(), {})).range;
    const double spread = seen.highest - seen.lowest;
    const double size = std::max(seen.highest, -seen.lowest);
    const double bend = std::abs((seen.highest + seen.lowest) / 2 - formula_({whole.centre}));
    const bool shows_all = high - low <= 8 * spread + 0.01 * size;
    part.is_gentle = shows_all && bend <= 0.05 * size;
    part.doubt =
        8 * eighth * (shows_all ? 0.01 * bend : (std::isfinite(high - low) ? high - low : size));
    part.doubt = part.doubt >= 0 ? part.doubt : 0;
    return part;
  }

  /// `scale` is the greatest size that the formula has shown anywhere.
  double mean(const Part& whole, double scale, std::size_t most_parts) const {
    std::priority_queue<Part> parts;
    parts.push(whole);
    double sum = whole.sum;
    double volume = whole.volume;
    const double cube = whole.box.size().x * whole.box.size().y * whole.box.size().z;
    while (parts.size() < most_parts &&
           parts.top().doubt > 1e-4 * std::abs(sum) + 1e-7 * scale * cube) {
      const Part worst = parts.top();
      parts.pop();
      sum -= worst.sum;
      volume -= worst.volume;
      for (int octant = 0; octant < 8; ++octant) {
        Bounds box = worst.box;
        for (int axis = 0; axis < 3; ++axis) {
          ((octant >> axis & 1) != 0 ? box.min : box.max)[axis] = worst.box.centre()[axis];
        }
        const Part part = measure(box);
        sum += part.sum;
        volume += part.volume;
        parts.push(part);
      }
    }
    return volume > 1e-12 * cube ? sum / volume : formula_({solid_.cells().centroid(cell_)});
  }

  double mean_across_jumps(int across) const {
    const Subcells subcells(solid_, cell_, across, [&](const LatticeBox& box) {
      return formula_.within(box_around(box.bounds(), {})).may_switch;
    });
    const double share = subcells.mean([&](const Vec3& point) { return holds(point) ? 1 : 0; });
    return share > 0 ? subcells.mean([&](const Vec3& point) {
      return holds(point) ? formula_({point}) : 0;
    }) / share
                     : formula_({solid_.cells().centroid(cell_)});
  }

 private:
  bool holds(const Vec3& point) const {
    return shape_ == nullptr ||
           shape_->holds(solid_.point_for_regions(point), solid_.cells().shape(cell_).body);
  }

  const SolidDomain& solid_;
  Index cell_;
  const Quadrature& formula_;
  const VolumeShape* shape_;
};

/// Far from a spot, one value serves a whole run of cells.
RawVector<double> values_at_centroids(const SolidDomain& solid, std::span<const Index> cells,
                                      const Quadrature& formula) {
  constexpr std::size_t run = SolidDomain::cells_in_a_run;
  const auto value_at = [&](std::size_t i) { return formula({solid.cells().centroid(cells[i])}); };
  const Extremes seen = extremes_over(chunk_count(cells.size(), run),
                                      [&](std::size_t i) { return value_at(run * i); });
  const double slight = 1e-12 * std::max({seen.highest, -seen.lowest, 0.0});
  RawVector<double> values(cells.size());
  parallel_chunks(cells.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
    Index last_run = no_index;
    bool is_flat = false;
    for (std::size_t i = begin; i < end; ++i) {
      const Index own = cells[i] / SolidDomain::cells_in_a_run;
      const bool is_new = std::exchange(last_run, own) != own;
      if (is_new) {
        const auto [low, high] =
            formula.within(box_around(solid.box_of_run(own).bounds(), {})).range;
        is_flat = high - low < slight;
      }
      values[i] = is_flat && !is_new ? values[i - 1] : value_at(i);
    }
  });
  return values;
}

}  // namespace

void require_no_normal(const Value& value) {
  const auto* formula = std::get_if<Expression>(&value.source);
  if (formula != nullptr && region::uses_normal(formula->code())) {
    throw SettingError(value.key, "this holds inside the solid, where there is no nx, ny or nz");
  }
}

std::vector<double> values_in(const SolidDomain& solid, std::span<const Index> cells,
                              const Value& value, const ValueRange& range) {
  require_no_normal(value);
  Value sampled = value;
  if (const auto* array = std::get_if<ArrayName>(&value.source)) {
    sampled.source = SampledField{
        [&, of_bodies = values_of_bodies(solid, array->name, value.key)](const auto& /*points*/) {
          std::vector<double> values(cells.size());
          parallel_for(cells.size(), [&](std::size_t i) {
            values[i] = of_bodies[solid.cells().shape(cells[i]).body];
          });
          return values;
        }};
  }
  return ValueSampler::at_cells(solid.domain(), cells,
                                [&](Index cell) { return solid.cells().centroid(cell); })
      .evaluate(sampled, range);
}

RawVector<double> means_in(const SolidDomain& solid, std::span<const Index> cells,
                           const Quadrature& formula, const VolumeShape* shape,
                           bool keeps_centres) {
  RawVector<double> means = values_at_centroids(solid, cells, formula);
  const Extremes seen = extremes_over(means.size(), [&](std::size_t i) { return means[i]; });
  const double scale = std::max({seen.highest, -seen.lowest, 0.0});
  const std::vector<Index> uneven = solid.cells_where([&](const LatticeBox& box, Index /*body*/) {
    const auto [low, high] = formula.within(box_around(box.bounds(), {})).range;
    return !(high - low <= 1e-7 * scale);
  });
  const bool jumps = std::ranges::any_of(formula.code(), is_jump, &Instruction::opcode);
  const std::size_t most_parts = std::clamp<std::size_t>(1'000'000 / (uneven.size() + 1), 8, 4000);
  const auto improve = [&](std::size_t k) {
    const Index cell = uneven[k];
    const auto found = std::ranges::lower_bound(cells, cell);
    if (found == cells.end() || *found != cell) {
      return;
    }
    double& mean = means[found - cells.begin()];
    const LatticeBox box(solid.cells(), cell, solid.cells().shape(cell).bounds);
    const bool is_part =
        shape != nullptr && shape->cover(box, solid.cells().shape(cell).body) != Cover::inside;
    const CellIntegrator integrator(solid, cell, formula, is_part ? shape : nullptr);
    if (jumps && formula.within(box_around(box.bounds(), {})).may_switch) {
      mean = integrator.mean_across_jumps(samples_across(uneven.size(), 24));
      return;
    }
    const CellIntegrator::Part whole = integrator.measure(solid.cells().shape(cell).bounds);
    if (!whole.is_gentle || is_part) {
      mean = integrator.mean(whole, scale, most_parts);
    } else if (!keeps_centres && !solid.cells().shape(cell).is_cut) {
      mean = whole.sum / whole.volume;
    }
  };
  parallel_for(uneven.size(), improve, 64);
  return means;
}

CellValues::CellValues(const SolidDomain& solid, std::vector<Layer> layers, const ValueRange& range,
                       double temperature)
    : solid_(solid),
      layers_(std::move(layers)),
      range_(range),
      temperature_(temperature),
      sampled_(layers_.size()) {
  const SolidCells& cells = solid.cells();
  if (layers_.size() > 1) {
    layer_of_ = filled(cells.keys.size(), Index{0});
  }
  for (Index layer = 0; layer < count_of(layers_); ++layer) {
    const CellRegion& region = *layers_[layer].region;
    const Value& value = *layers_[layer].value;
    require_no_normal(value);
    parallel_for(layer > 0 ? region.cells.size() : 0, [&](std::size_t i) {
      layer_of_[region.cells[i]] = region.shares[i] >= 0.5F ? layer : layer_of_[region.cells[i]];
    });
    std::ranges::copy_if(layer > 0 ? region.crossed : std::vector<Index>(),
                         std::back_inserter(mixed_), [&](Index cell) {
                           const auto found = std::ranges::lower_bound(region.cells, cell);
                           return found != region.cells.end() && *found == cell &&
                                  region.shares[found - region.cells.begin()] < 1;
                         });
    std::optional<Quadrature>& jump = jumps_.emplace_back();
    if (has_jumps(value)) {
      jump.emplace(std::get<Expression>(value.source).code());
      std::ranges::copy(solid.cells_where([&](const LatticeBox& box, Index /*body*/) {
        return jump->within(box_around(box.bounds(), {}, temperature)).may_switch;
      }),
                        std::back_inserter(mixed_));
    }
  }
  std::ranges::sort(mixed_);
  mixed_.erase(std::ranges::unique(mixed_).begin(), mixed_.end());
  if (layers_.size() > 1 || !is_uniform_in_space(*layers_.front().value)) {
    values_.resize(cells.keys.size());
  }
  for (Index layer = 0; layer < count_of(layers_); ++layer) {
    evaluate(layer);
  }
}

void CellValues::evaluate(Index layer) {
  const Value& value = *layers_[layer].value;
  const RawVector<Index>& members = layers_[layer].region->cells;
  const auto evaluated = [&](std::span<const Index> cells) {
    if (!varies(value)) {
      return values_in(solid_, cells, value, range_);
    }
    std::vector<double> values(cells.size());
    parallel_for(cells.size(), [&](std::size_t i) {
      values[i] = conductivity_at(value, {solid_.cells().centroid(cells[i]), {}, 0, temperature_});
    });
    return values;
  };
  if (is_uniform_in_space(value)) {
    uniform_ = evaluated(std::span(members).first(1)).front();
    parallel_for(values_.empty() ? 0 : members.size(), [&](std::size_t i) {
      if (layer_of(members[i]) == layer) {
        values_[members[i]] = uniform_;
      }
    });
    return;
  }
  const std::vector<Index> own = collect<Index>(members.size(), [&](std::size_t i, auto& found) {
    if (layer_of(members[i]) == layer) {
      found.push_back(members[i]);
    }
  });
  const std::vector<double> values = evaluated(own);
  parallel_for(own.size(), [&](std::size_t i) { values_[own[i]] = values[i]; });
  if (value.formula() == nullptr) {
    std::vector<Index> shared;
    std::ranges::set_intersection(mixed_, members, std::back_inserter(shared));
    for (std::size_t i = 0; const double each : evaluated(shared)) {
      sampled_[layer].emplace_hint(sampled_[layer].end(), shared[i++], each);
    }
  }
}

bool CellValues::may_cross(const LatticeBox& box, Index cell) const {
  for (std::size_t layer = layers_.size(); layer-- > 0;) {
    const Cover cover = layers_[layer].region->shape->cover(box, solid_.cells().shape(cell).body);
    if (cover != Cover::outside) {
      return cover == Cover::crossed ||
             (jumps_[layer] &&
              jumps_[layer]->within(box_around(box.bounds(), {}, temperature_)).may_switch);
    }
  }
  return false;
}

Index CellValues::layer_at(Index cell, const Vec3& point) const {
  const Vec3 within = solid_.point_for_regions(point);
  Index layer = count_of(layers_) - 1;
  while (layer > 0 &&
         !layers_[layer].region->shape->holds(within, solid_.cells().shape(cell).body)) {
    --layer;
  }
  return layer;
}

double CellValues::at(Index cell, const Vec3& point) const {
  const Index layer = layer_at(cell, point);
  const Value& value = *layers_[layer].value;
  double found = std::nan("");
  if (varies(value)) {
    found = conductivity_at(value, {point, {}, 0, temperature_});
  } else if (const Expression* formula = value.formula()) {
    found = value.scale * (*formula)({point});
  } else if (const auto entry = sampled_[layer].find(cell); entry != sampled_[layer].end()) {
    found = entry->second;
  }
  return range_.holds(found) ? found : (*this)[cell];
}

}  // namespace surfheat
