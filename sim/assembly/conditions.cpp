#include "sim/assembly/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/sides.hpp"
#include "sim/adaptation/mesh_error.hpp"
#include "sim/assembly/survey.hpp"
#include "sim/assembly/values.hpp"
#include "sim/model/solver_settings.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

/// At each unknown.
RawVector<double> load_weights(const Footprint& footprint, const Cells* cells,
                               bool has_one_density) {
  const TriangleMesh& mesh = footprint.domain().mesh();
  const auto density = [&](Index triangle) {
    return footprint.is_whole(triangle) ? footprint.face_density(triangle) : 0;
  };
  const bool is_even = has_one_density && footprint.region().parts.empty() &&
                       footprint.region().triangles.size() == mesh.triangles.size();
  RawVector<double> weights = cells == nullptr || footprint.region().triangles.empty()
                                  ? filled(mesh.points.size(), 0.0)
                                  : std::move(cells->lumped(density, is_even).edit());
  const auto add = [&](const Footprint::Element& element) {
    for (int k = 0; k < 3; ++k) {
      weights[element.targets[k]] += element.measure * element.shares[k];
    }
  };
  for (std::size_t i = 0; cells == nullptr && i < footprint.region().triangles.size(); ++i) {
    if (const Index triangle = footprint.region().triangles[i]; footprint.is_whole(triangle)) {
      add(footprint[triangle]);
    }
  }
  for (const RegionPart& part : footprint.region().parts) {
    add(footprint[part.triangle]);
  }
  for (Index edge = mesh.triangle_count(); edge < footprint.size(); ++edge) {
    add(footprint[edge]);
  }
  return weights;
}

}  // namespace

Law law_of(ConditionType type) {
  switch (type) {
    case ConditionType::fixed:
      return Law::fixed;
    case ConditionType::convection:
    case ConditionType::perfusion:
      return Law::convection;
    case ConditionType::radiation:
      return Law::radiation;
    default:
      return Law::source;
  }
}

ValueRange range_of(const Condition& condition, const Problem& problem) {
  switch (condition.type) {
    case ConditionType::fixed:
      return temperature_range(problem);
    case ConditionType::convection:
      return ranges::film_coefficient;
    case ConditionType::perfusion:
      return ranges::perfusion;
    case ConditionType::radiation:
    case ConditionType::sunlight:
      return ranges::share;
    default:
      return ranges::finite;
  }
}

ValueRange temperature_range(const Problem& problem) {
  if (!problem.temperature_unit) {
    return ranges::finite;
  }
  return problem.temperature_unit == TemperatureUnit::kelvin ? ranges::kelvin : ranges::celsius;
}

PlacedConditions::PlacedConditions(const Domain& domain, const Problem& problem,
                                   std::span<const double> exposed)
    : domain_(domain),
      problem_(problem),
      exposed_(exposed),
      fixed_by_(domain.mesh().points.size(), no_index) {
  for (const Condition& condition : problem.conditions) {
    const Index index = count_of(regions_);
    const std::string key = fmt::format("conditions.{}", index);
    if (problem.is_solid && acts_inside(condition)) {
      regions_.push_back(nullptr);
      continue;
    }
    if (problem.is_solid) {
      require_exposed(condition, *domain.find_region(condition.region), key + ".region");
    }
    const Region& region =
        *regions_.emplace_back(&domain.region(condition.region, key + ".region"));
    if (condition.type == ConditionType::fixed) {
      place_fixed(index, region);
    } else if (!region.has_area() &&
               (region.edges.empty() || acts_inside(condition) || condition.sun)) {
      domain.refuse_without_triangles(condition.region, key + ".region");
    }
    if (!region.has_area() && (condition.sides != 1 || condition.side)) {
      throw SettingError(key + (condition.side ? ".side" : ".sides"),
                         fmt::format("an edge has one side; `{}` is for faces",
                                     condition.side ? "side" : "sides"));
    }
  }
}

void PlacedConditions::place_fixed(Index index, const Region& region) {
  if (region.vertices.empty()) {
    throw SettingError(fmt::format("conditions.{}.region", index),
                       fmt::format("a fixed temperature takes vertices, but region \"{}\" holds "
                                   "none. Widen it, or let the mesh be refined",
                                   problem_.conditions[index].region));
  }
  const BoolArray is_exposed =
      exposed_.empty()
          ? BoolArray()
          : corners_of(domain_.mesh(),
                       bools_where(count_of(exposed_), [&](Index i) { return exposed_[i] > 0.5; }));
  parallel_for(region.vertices.size(), [&](std::size_t i) {
    if (exposed_.empty() || is_exposed[region.vertices[i]]) {
      fixed_by_[region.vertices[i]] = index;
    }
  });
}

void PlacedConditions::require_exposed(const Condition& condition, const Region& region,
                                       const std::string& key) const {
  if (!region.has_area() && region.vertices.empty()) {
    const Bounds bounds = bounds_of(domain_.mesh());
    throw SettingError(
        key,
        fmt::format(R"(type "{}" acts on a solid's surface, and region "{}" holds none of it; )"
                    R"(the surface spans {} to {}. Inside, the types are "heating", )"
                    R"("perfusion" and "rate", and a very high perfusion holds a temperature)",
                    name_of(condition.type), condition.region, point_text(bounds.min),
                    point_text(bounds.max)));
  }
  const auto is_exposed = [&](Index triangle) { return exposed_[triangle] > 0; };
  if (!exposed_.empty() && region.has_area() &&
      std::ranges::none_of(region.triangles, is_exposed) &&
      std::ranges::none_of(region.parts, is_exposed, &RegionPart::triangle)) {
    throw SettingError(
        key,
        fmt::format(R"(all of region "{}" lies between bodies that touch, where no condition )"
                    R"(acts. Use "heating" in a body; or, if one is meant as a cavity, reverse )"
                    "its triangles",
                    condition.region));
  }
}

void PlacedConditions::protect_edges(FlipRules& rules) const {
  if (regions_.empty()) {
    return;
  }
  rules.fixed.resize(fixed_by_.size());
  for (const Index vertex :
       indices_where(count_of(fixed_by_), [&](Index i) { return fixed_by_[i] != no_index; })) {
    rules.fixed[vertex] = true;
  }
  rules.uninsulated = rules.fixed;
  for (const Region* region : regions_) {
    for (const RegionEdge& edge : region->edges) {
      rules.uninsulated[edge.vertices[0]] = rules.uninsulated[edge.vertices[1]] = true;
    }
  }
}

std::vector<const Region*> PlacedConditions::partial_loads() const {
  std::vector<const Region*> partial;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const std::size_t count = regions_[i]->triangles.size();
    if (problem_.conditions[i].type != ConditionType::fixed &&
        (!regions_[i]->parts.empty() || (count > 0 && count < domain_.mesh().triangles.size()))) {
      partial.push_back(regions_[i]);
    }
  }
  return partial;
}

void PlacedConditions::reach_outlines(const Buckets<Neighbour>& conductances,
                                      EdgeChanges& changes) const {
  for (Index index = 0; index < count_of(regions_); ++index) {
    if (problem_.conditions[index].type == ConditionType::fixed) {
      changes.shorten_at_outline(domain_.mesh(), conductances, *regions_[index], fixed_by_, index);
    }
  }
}

Footprint PlacedConditions::footprint_of(std::size_t index,
                                         const TriangleMaterials& materials) const {
  const Condition& condition = problem_.conditions[index];
  const double metres = domain_.metres();
  if (acts_inside(condition)) {
    return {domain_, *regions_[index],
            [&materials, metres, is_rate = condition.type == ConditionType::rate](Index i) {
              return metres * metres * (is_rate ? materials.capacity(i) : materials.thickness[i]);
            }};
  }
  return {domain_, *regions_[index],
          [each = metres * metres * condition.sides, exposed = exposed_](Index i) {
            return exposed.empty() ? each : each * exposed[i];
          },
          [&materials, metres](Index i) { return metres * materials.thickness[i]; }};
}

// The field between fixed vertices is not judged, so their formula must be straight there.
void PlacedConditions::find_unresolved_fixed(std::size_t index, double end_time,
                                             std::vector<Unresolved>& unresolved) const {
  const Value& value = problem_.conditions[index].value;
  const auto* expression = value.formula();
  if (expression == nullptr || is_uniform_in_space(value)) {
    return;
  }
  const TriangleMesh& mesh = domain_.mesh();
  Region region = *regions_[index];
  if (!region.has_area() && region.edges.empty()) {
    for (const auto& [edge, triangle] :
         sides_between(mesh, bools_at(mesh.points.size(), region.vertices))) {
      region.edges.push_back({edge, triangle});
    }
  }
  region.parts.clear();
  const auto even = [](Index /*triangle*/) { return 1.0; };
  const Footprint footprint(domain_, region, even, even);
  const Quadrature formula(expression->code());
  const double least = formula.uses(position_variables)
                           ? singular_radius / 2 * norm(bounds_of(mesh).size())
                           : HUGE_VAL;
  for (int sample = 1; sample <= (value.uses(Variable::time) ? 3 : 1); ++sample) {
    for (const Survey::Rough& rough :
         survey(footprint, formula, {.time = uneven_time(end_time, sample)}).rough) {
      const Footprint::Element element = footprint[rough.element];
      const double longest = longest_side(mesh.corners(element.triangle));
      if (element.condition == nullptr && longest > least) {
        unresolved.push_back({element.triangle, longest / 2});
      }
    }
  }
}

namespace {

double weight_factor(const Condition& condition, const RawVector<double>& weights) {
  if (condition.type == ConditionType::power || condition.is_total) {
    return 1 / parallel_sum(weights.size(), [&](std::size_t i) { return weights[i]; });
  }
  return condition.type == ConditionType::radiation ? stefan_boltzmann : 1;
}

}  // namespace

std::vector<PackedTerm> PlacedConditions::pack(const Cells* cells, bool keeps_overlaps,
                                               const TriangleMaterials& materials,
                                               const Mirrored<double>& capacity,
                                               const RowOrder& order, double mesh_tolerance,
                                               Schedule& schedule,
                                               std::vector<Unresolved>& unresolved,
                                               std::vector<TimeDependence>& dependences) const {
  const bool has_one_density = exposed_.empty() && materials.has_one_capacity();
  std::vector<PackedTerm> all;
  for (const Condition& condition : problem_.conditions) {
    const Index index = count_of(all);
    PackedTerm& packed = all.emplace_back(PackedTerm{law_of(condition.type)});
    if (regions_[index] == nullptr) {
      continue;
    }
    const bool is_fixed = packed.law == Law::fixed;
    const Footprint footprint = footprint_of(index, materials);
    const RawVector<double> weights =
        is_fixed ? RawVector<double>() : load_weights(footprint, cells, has_one_density);
    const double factor = weight_factor(condition, weights);
    const auto is_held = [&](Index vertex) {
      return keeps_overlaps ? std::ranges::binary_search(regions_[index]->vertices, vertex)
                            : fixed_by_[vertex] == index;
    };
    const RawVector<Index>& vertex_of_row = order.vertex_of_row.host();
    packed.rows = indices_where(count_of(vertex_of_row), [&](Index row) {
      const Index vertex = vertex_of_row[row];
      return is_fixed ? is_held(vertex) : weights[vertex] > 0;
    });
    RawVector<Index> vertices(packed.rows.size());
    packed.weights.resize(vertices.size());
    parallel_for(vertices.size(), [&](std::size_t i) {
      vertices[i] = vertex_of_row[packed.rows[i]];
      packed.weights[i] = is_fixed ? capacity[vertices[i]] : factor * weights[vertices[i]];
    });

    const auto sampler = ValueSampler::at_vertices(domain_, vertices, regions_[index]->triangles);
    // Only a source has a total of its own, and scaling kinetics to it would upset their balance.
    const LoadSites load{footprint,
                         packed.law == Law::source && !condition.sun && !condition.is_kinetic
                             ? packed.weights
                             : std::span<const double>(),
                         mesh_tolerance, unresolved, dependences[index]};
    packed.value = sampler.pack(condition.value, range_of(condition, problem_), schedule,
                                is_fixed ? nullptr : &load);
    if (is_fixed) {
      find_unresolved_fixed(index, schedule.end_time(), unresolved);
    }
    if (has_ambient(condition)) {
      TimeDependence unused{};
      const LoadSites around{footprint, {}, mesh_tolerance, unresolved, unused};
      packed.ambient =
          sampler.pack(condition.ambient, temperature_range(problem_), schedule, &around);
    }
  }
  return all;
}

}  // namespace surfheat
