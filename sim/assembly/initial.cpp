#include "sim/assembly/initial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/meanwhile.hpp"
#include "core/parallel.hpp"
#include "kernels/bulk/lists.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/repair/triangles.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/formula_samples.hpp"
#include "sim/assembly/layers.hpp"
#include "sim/assembly/node_sums.hpp"
#include "sim/assembly/values.hpp"
#include "sim/extremes.hpp"

namespace surfheat {
namespace {

/// The fixed and ambient temperatures at the start, as far as they are known without a kernel.
Extremes prescribed_temperatures(const PackedPhysics& physics, Schedule& schedule) {
  schedule.enter(0);
  const TimeLevel start = schedule.at(0);
  Extremes extremes;
  for (const PackedTerm& condition : physics.conditions) {
    const PackedValue& value = condition.law == Law::fixed ? condition.value : condition.ambient;
    if (value.code.size() != 1) {
      continue;
    }
    if (const Operation& only = value.code.front(); only.operand == Operand::column) {
      for (const double number : value.columns.front()) {
        extremes.include(number);
      }
    } else {
      extremes.include(only.operand == Operand::uniform ? start.uniforms[only.index] : only.number);
    }
  }
  return extremes;
}

/// Labels at points, and regions without area, say what each vertex has, and have no outline.
bool has_outline(const Region& region) {
  return region.has_area() && !region.is_sampled;
}

bool is_one_value(const Problem& problem) {
  return problem.initial.size() == 1 && problem.initial.front().region == region::all;
}

/// Empty unless one formula of the place is all of the field.
FormulaSamples samples_on(const MeshView& mesh, const Problem& problem) {
  const Expression* const formula =
      is_one_value(problem) ? problem.initial.front().temperature.formula() : nullptr;
  const auto is_of_place = [](const Instruction& step) {
    return step.opcode != Opcode::variable || step.variable <= Variable::z ||
           step.variable == Variable::random;
  };
  return formula != nullptr && !formula->is_constant() &&
                 std::ranges::all_of(formula->code(), is_of_place)
             ? sample_formula(mesh.processor, mesh, formula->code())
             : FormulaSamples{};
}

void average_between_vertices(const Domain& domain, const Problem& problem,
                              const TriangleMaterials& materials, const FormulaSamples& samples,
                              std::vector<double>& temperatures,
                              std::vector<Unresolved>& unresolved) {
  const TriangleMesh& mesh = domain.mesh();
  std::vector<ValueLayer> layers;
  std::vector<std::pair<Index, double>> as_given;
  std::vector<Index> mixed;
  for (const auto& [temperature, name] : problem.initial) {
    const Region& region = *domain.find_region(name);
    if (!has_outline(region)) {
      for (const Index vertex : region.vertices) {
        as_given.emplace_back(vertex, temperatures[vertex]);
      }
      continue;
    }
    layers.push_back({&region, &temperature});
    if (layers.size() > 1) {
      const BoolArray has_vertex = bools_at(mesh.points.size(), region.vertices);
      const BoolArray has_triangle = bools_at(mesh.triangles.size(), region.triangles);
      const auto is_on_outline = [&](Index i) {
        return std::ranges::any_of(mesh.triangles[i],
                                   [&](Index each) { return has_vertex[each] != has_triangle[i]; });
      };
      std::ranges::copy(indices_where(mesh.triangle_count(), is_on_outline),
                        std::back_inserter(mixed));
    }
  }
  const LayeredValue layered(
      domain, std::move(layers), {},
      is_one_value(problem) ? KnownValues{temperatures, &samples.bulges} : KnownValues{});
  std::ranges::copy(layered.unresolved(), std::back_inserter(unresolved));
  std::ranges::copy(layered.mixed(), std::back_inserter(mixed));
  if (mixed.empty()) {
    return;
  }
  std::ranges::sort(mixed);
  mixed.erase(std::ranges::unique(mixed).begin(), mixed.end());

  const Footprint footprint(domain, *domain.find_region(region::all),
                            [&](Index i) { return materials.capacity(i); });
  const auto [lowest, highest] =
      extremes_over(temperatures.size(), [&](std::size_t i) { return temperatures[i]; });
  const bool is_integrated = !layered.integrals().empty();
  const std::vector<Bytecode> codes = is_integrated ? std::vector<Bytecode>() : layered.on(mixed);
  std::vector<Survey::Rough> rough(codes.size());
  const auto integrate = [&, scale = highest - lowest](std::size_t i) {
    rough[i] = {mixed[i], footprint.integrate(footprint[mixed[i]], Quadrature(codes[i]), {}, scale,
                                              pieces_for_each(rough.size()))};
  };
  parallel_for(rough.size(), integrate, 16);
  average_rough(footprint, is_integrated ? layered.integrals() : rough, temperatures);
  for (const auto& [vertex, temperature] : as_given) {
    temperatures[vertex] = temperature;
  }
}

void take_vertex_values(const Domain& domain, const Problem& problem,
                        std::vector<double>& temperatures) {
  // From the last, which wins, so that each value need make sense only where it is used.
  BoolArray is_set(temperatures.size());
  for (std::size_t layer = problem.initial.size(); layer-- > 0;) {
    const auto& [temperature, name] = problem.initial[layer];
    const std::string key =
        layer > 0 ? fmt::format("initial.regions.{}.region", layer - 1) : "initial";
    const Region& region = domain.region(name, key);
    if (region.vertices.empty() && !has_outline(region)) {
      throw SettingError(key, fmt::format("region \"{}\" holds no vertex; widen it", name));
    }
    const std::vector<Index> vertices = take_untaken(region.vertices, is_set);
    const std::vector<double> values = ValueSampler::at_vertices(domain, vertices, region.triangles)
                                           .evaluate(temperature, temperature_range(problem));
    parallel_for(vertices.size(), [&](std::size_t i) { temperatures[vertices[i]] = values[i]; });
  }
}

/// `guess` is for the vertices that no layer covers.
std::vector<double> field_from(double guess, FormulaSamples samples, const Domain& domain,
                               const Problem& problem, const TriangleMaterials& materials,
                               std::vector<Unresolved>& unresolved) {
  std::vector<double> temperatures;
  if (samples.at_vertices.empty()) {
    temperatures.assign(domain.mesh().points.size(), guess);
    take_vertex_values(domain, problem, temperatures);
  } else {
    temperatures = ValueSampler::at_vertices(domain, domain.find_region(region::all)->vertices)
                       .checked(problem.initial.front().temperature, temperature_range(problem),
                                std::exchange(samples.at_vertices, {}).to_vector());
  }
  if (!problem.time.steady) {
    average_between_vertices(domain, problem, materials, samples, temperatures, unresolved);
  }
  return temperatures;
}

}  // namespace

double steady_guess(const PackedPhysics& physics, Schedule schedule) {
  const auto [lowest, highest] = prescribed_temperatures(physics, schedule);
  return lowest <= highest ? lowest + (highest - lowest) / 2 : 0;
}

std::vector<double> initial_temperatures(const Domain& domain, const Problem& problem,
                                         const TriangleMaterials& materials,
                                         const PackedPhysics& physics, const Schedule& schedule,
                                         std::vector<Unresolved>& unresolved) {
  return field_from(steady_guess(physics, schedule), {}, domain, problem, materials, unresolved);
}

InitialField::InitialField(const Domain& domain, const Problem& problem,
                           const TriangleMaterials& materials, Processor processor)
    : domain_(domain), problem_(problem), materials_(materials) {
  if (processor.is_gpu() && !problem.initial.empty() &&
      problem.initial.front().region == region::all) {
    samples_ = samples_on(domain.placed(processor), problem);
    begun_ = meanwhile([this] {
      return field_from(0, std::exchange(samples_, {}), domain_, problem_, materials_, unresolved_);
    });
  }
}

std::vector<double> InitialField::take(const PackedPhysics& physics, const Schedule& schedule,
                                       std::vector<Unresolved>& unresolved) {
  if (!begun_.valid()) {
    return initial_temperatures(domain_, problem_, materials_, physics, schedule, unresolved);
  }
  std::vector<double> temperatures = begun_.get();
  std::ranges::copy(unresolved_, std::back_inserter(unresolved));
  return temperatures;
}

void keep_sharp(const Domain& domain, const Problem& problem, std::span<const double> capacity,
                double mesh_tolerance, std::vector<double>& values,
                std::vector<Unresolved>& unresolved) {
  const std::vector<double> means = values;
  take_vertex_values(domain, problem, values);
  const Extremes range = extremes_over(means.size(), [&](std::size_t i) { return means[i]; });
  // The amount that is missed, and those that stand out from either extreme.
  const Vec3 sums = parallel_sum(means.size(), [&](std::size_t i) {
    return capacity[i] *
           Vec3{values[i] - means[i], means[i] - range.lowest, range.highest - means[i]};
  });
  if (std::abs(sums.x) <= mesh_tolerance / 2 * std::min(sums.y, sums.z)) {
    return;
  }
  const TriangleMesh& mesh = domain.mesh();
  const auto differs = [&](Index vertex) {
    return std::abs(values[vertex] - means[vertex]) > 1e-3 * (range.highest - range.lowest);
  };
  for (const Index triangle : indices_where(mesh.triangle_count(), [&](Index i) {
         return std::ranges::count_if(mesh.triangles[i], differs) > 1;
       })) {
    unresolved.push_back({triangle, longest_side(mesh.corners(triangle)) / 2});
  }
}

void choose_scale(const Mirrored<double>& temperatures, const Mirrored<double>& capacity,
                  Schedule schedule, Precision precision, PackedPhysics& physics) {
  const Processor processor = temperatures.processor();
  const auto [lowest, highest] = extremes_of(processor, temperatures);
  const double heat = heat_of(processor, capacity, temperatures);
  const double total = sum_of(processor, capacity);
  Extremes all = prescribed_temperatures(physics, schedule);
  all.include(lowest);
  all.include(highest);
  if (!std::isfinite(heat) || !std::isfinite(all.highest - all.lowest)) {
    throw SettingError("initial.temperature", "the values are too large to compute with");
  }
  const double span = all.highest - all.lowest;
  // A reaction may magnify a value near zero, which must then keep all its digits. The others lose
  // some by that, which float32 can spare only if they are near zero too.
  const bool reacts = std::ranges::any_of(physics.conditions, [](const PackedTerm& term) {
    return term.law == Law::source && term.value.uses_temperature;
  });
  const bool is_from_zero =
      reacts && (precision == Precision::float64 ||
                 std::max(all.lowest, -all.highest) <= 2 * (span > 0 ? span : 1));
  physics.scale =
      StoredScale::around(is_from_zero ? 0 : std::clamp(heat / total, lowest, highest), span);
  physics.lowest_given = all.lowest;
  physics.highest_given = all.highest;
}

}  // namespace surfheat
