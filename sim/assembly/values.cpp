#include "sim/assembly/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/parallel.hpp"
#include "mesh/flags.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/sides.hpp"
#include "sim/formulas/curves.hpp"
#include "sim/formulas/lowering.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/regions/errors.hpp"
#include "sim/regions/normals.hpp"

namespace surfheat {
namespace {

bool uses_position(const Expression& formula) {
  return formula.uses(Variable::x) || formula.uses(Variable::y) || formula.uses(Variable::z);
}

}  // namespace

bool is_uniform_in_space(const Value& value) {
  const auto* formula = std::get_if<Expression>(&value.source);
  return formula != nullptr ? !uses_position(*formula) && !region::uses_normal(formula->code())
                            : std::holds_alternative<Table>(value.source);
}

ValueSampler ValueSampler::at_vertices(const Domain& domain, std::span<const Index> vertices,
                                       std::span<const Index> triangles) {
  return {domain, false, vertices, triangles};
}

ValueSampler ValueSampler::at_triangles(const Domain& domain, std::span<const Index> triangles) {
  return {domain, true, triangles, {}};
}

std::vector<double> ValueSampler::evaluate(const Value& value, const ValueRange& range) const {
  std::vector<double> values;
  if (const auto* expression = std::get_if<Expression>(&value.source)) {
    values = from_expression(*expression, 0);
  } else if (const auto* array = std::get_if<ArrayName>(&value.source)) {
    values = from_array(array->name, value.key, 1, 0);
  } else if (const auto* field = std::get_if<SampledField>(&value.source)) {
    values = field->sample(positions());
  } else {
    const std::vector<double>& listed = std::get<VertexValues>(value.source).values;
    if (listed.size() != domain_.surface().mesh.points.size()) {
      throw SettingError(value.key,
                         fmt::format("there are {} values, but the geometry has {} vertices",
                                     listed.size(), domain_.surface().mesh.points.size()));
    }
    values = from_unknowns(domain_.mean_at_unknowns(listed));
  }
  parallel_for(values.size(), [&](std::size_t i) { values[i] *= value.scale; });

  const auto is_bad = [&](double number) { return !range.holds(number); };
  if (parallel_any(values.size(), [&](std::size_t i) { return is_bad(values[i]); })) {
    const auto bad = std::ranges::find_if(values, is_bad);
    throw SettingError(
        value.key,
        fmt::format("expected {} everywhere, but it is {} at {}; it fails at {} of {} {}",
                    range.description, std::isnan(*bad) ? "NaN" : fmt::format("{:g}", *bad),
                    point_text(position(bad - values.begin())),
                    std::ranges::count_if(values, is_bad), values.size(),
                    of_triangles_ ? "triangles" : "vertices"));
  }
  return values;
}

std::vector<Vec3> ValueSampler::vectors(const ArrayName& array, const std::string& key) const {
  std::vector<Vec3> result(places_.size());
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> component = from_array(array.name, key, 3, axis);
    parallel_for(result.size(), [&](std::size_t i) { result[i][axis] = component[i]; });
  }
  return result;
}

PackedValue ValueSampler::pack(const Value& value, const ValueRange& range,
                               Schedule& schedule) const {
  PackedValue packed{
      .uses_temperature = value.uses(Variable::temperature), .range = range, .key = value.key};
  const auto uniform = [](Index slot) {
    return std::vector{Operation{.operand = Operand::uniform, .index = slot}};
  };
  if (const auto* table = std::get_if<Table>(&value.source)) {
    if (packed.uses_temperature) {
      packed.code = {{.operand = Operand::curve}};
      packed.curve = curve_of(*table, value.scale, 0);
    } else {
      packed.code = uniform(schedule.add(*table, value.scale, value.key));
    }
    return packed;
  }
  if (!varies(value) && !is_uniform_in_space(value)) {
    const std::vector<double> numbers = evaluate(value, range);
    packed.code = {{.operand = Operand::column}};
    packed.columns.emplace_back(numbers.begin(), numbers.end());
    return packed;
  }

  const Bytecode& code = std::get<Expression>(value.source).code();
  const FormulaTree tree(code);
  const VariableSet variables = tree[tree.root()].variables;
  if (value.uses(Variable::time)) {
    schedule.watch(code, boxes_for(tree), value.key);
  }
  if (variables == 0) {
    packed.code = {{.number = value.scale * interpret(code, {})}};
  } else if (variables == set_of(Variable::time)) {
    packed.code = uniform(schedule.add(code, value.scale));
  } else {
    const Hoisting hoisting{[&](std::span<const Instruction> part) {
                              return schedule.add({part.begin(), part.end()}, 1);
                            },
                            [&](std::span<const Instruction> part) { return from_code(part); }};
    lower_formula(tree, value.scale, hoisting, packed);
  }
  return packed;
}

std::vector<VariableBox> ValueSampler::boxes_for(const FormulaTree& formula) const {
  constexpr std::size_t most_boxes = 64;
  constexpr Enclosure nothing{HUGE_VAL, -HUGE_VAL};
  VariableBox any_temperature{};
  any_temperature.back() = {-HUGE_VAL, HUGE_VAL};
  if ((formula[formula.root()].variables & place_variables) == 0 || places_.empty()) {
    return {any_temperature};
  }
  const std::vector<Vec3> directions = normals_for(formula.code_of(formula.root()));
  const std::size_t run = chunk_count(places_.size(), most_boxes);
  std::vector<VariableBox> boxes(chunk_count(places_.size(), run), any_temperature);
  parallel_chunks(places_.size(), run, [&](std::size_t begin, std::size_t end) {
    VariableBox box = any_temperature;
    std::fill_n(box.begin(), 6, nothing);
    for (std::size_t i = begin; i < end; ++i) {
      const Variables at{position(i), directions.empty() ? Vec3{} : directions[i]};
      for (std::size_t variable = 0; variable < 6; ++variable) {
        const double value = bytecode::load(static_cast<Variable>(variable), at);
        box[variable] = {std::min(box[variable].low, value), std::max(box[variable].high, value)};
      }
    }
    boxes[begin / run] = box;
  });
  return boxes;
}

std::vector<Variables> ValueSampler::spread_samples(std::size_t count) const {
  const std::vector<Vec3> directions = normals();
  std::vector<Variables> samples(std::min(count, places_.size()));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::size_t place = (2 * i + 1) * places_.size() / (2 * samples.size());
    samples[i] = {position(place), directions[place]};
  }
  return samples;
}

Vec3 ValueSampler::position(std::size_t place) const {
  const TriangleMesh& mesh = domain_.mesh();
  return of_triangles_ ? triangle_centroid(mesh.corners(places_[place]))
                       : mesh.points[places_[place]];
}

std::vector<Vec3> ValueSampler::normals_for(std::span<const Instruction> code) const {
  return region::uses_normal(code) ? normals() : std::vector<Vec3>();
}

RawVector<double> ValueSampler::from_code(std::span<const Instruction> code) const {
  const std::vector<Vec3> directions = normals_for(code);
  return tabulate(places_.size(), [&](std::size_t i) {
    return interpret(code, {position(i), directions.empty() ? Vec3{} : directions[i]});
  });
}

std::vector<Vec3> ValueSampler::positions() const {
  std::vector<Vec3> points(places_.size());
  parallel_for(points.size(), [&](std::size_t i) { points[i] = position(i); });
  return points;
}

std::vector<Vec3> ValueSampler::normals() const {
  const TriangleMesh& mesh = domain_.mesh();
  std::vector<Vec3> result(places_.size());
  if (of_triangles_) {
    const Flags reversed = oriented_shells(mesh).reversed;
    parallel_for(result.size(), [&](std::size_t i) {
      result[i] =
          (reversed[places_[i]] ? -1 : 1) * normalized(area_vector(mesh.corners(places_[i])));
    });
  } else {
    const std::vector<Vec3> all = outward_normals(mesh);
    parallel_for(result.size(), [&](std::size_t i) { result[i] = all[places_[i]]; });
  }
  return result;
}

std::vector<double> ValueSampler::from_expression(const Expression& expression, double time,
                                                  double temperature) const {
  if (expression.is_constant()) {
    return std::vector<double>(places_.size(), expression({}));
  }
  const std::vector<Vec3> directions = normals_for(expression.code());
  std::vector<double> values(places_.size());
  parallel_for(values.size(), [&](std::size_t i) {
    values[i] =
        expression({position(i), directions.empty() ? Vec3{} : directions[i], time, temperature});
  });
  return values;
}

std::vector<double> ValueSampler::from_array(const std::string& name, const std::string& key,
                                             int components, int component) const {
  const DataArray* on_points = find_array(domain_.surface().point_arrays, name);
  const DataArray* on_cells = find_array(domain_.surface().cell_arrays, name);
  const DataArray* array =
      on_points == nullptr || (of_triangles_ && on_cells != nullptr) ? on_cells : on_points;
  if (array == nullptr) {
    throw region::unusable_array(key, name, domain_.surface());
  }
  if (array->components != components) {
    throw SettingError(
        key, fmt::format("expected an array of {} component{}, but \"{}\" has {}", components,
                         components > 1 ? "s" : "", name, array->components));
  }
  return array == on_cells
             ? from_cells(*array, component)
             : from_unknowns(domain_.mean_at_unknowns(array->values, components, component));
}

std::vector<double> ValueSampler::from_unknowns(const std::vector<double>& values) const {
  std::vector<double> result(places_.size());
  parallel_for(result.size(), [&](std::size_t i) {
    if (of_triangles_) {
      const auto [a, b, c] = domain_.mesh().triangles[places_[i]];
      // In this form, three equal values give that very value.
      result[i] = values[a] + ((values[b] - values[a]) + (values[c] - values[a])) / 3;
    } else {
      result[i] = values[places_[i]];
    }
  });
  return result;
}

std::vector<double> ValueSampler::from_cells(const DataArray& array, int component) const {
  const TriangleMesh& mesh = domain_.mesh();
  const auto value_of = [&](Index triangle) {
    const auto source = static_cast<std::size_t>(domain_.clean().source_triangle[triangle]);
    return array.values[source * array.components + component];
  };
  std::vector<double> result(places_.size());
  if (of_triangles_) {
    parallel_for(result.size(), [&](std::size_t i) { result[i] = value_of(places_[i]); });
    return result;
  }

  const Buckets<Index> around = triangles_around(mesh);
  const Flags is_chosen = flags_at(mesh.triangles.size(), triangles_);
  parallel_for(result.size(), [&](std::size_t i) {
    const std::span<const Index> triangles = around[places_[i]];
    const bool has_chosen =
        std::ranges::any_of(triangles, [&](Index each) { return is_chosen[each]; });
    double sum = 0;
    double total_area = 0;
    for (const Index triangle : triangles) {
      if (is_chosen[triangle] || !has_chosen) {
        const double area = triangle_area(mesh.corners(triangle));
        sum += area * value_of(triangle);
        total_area += area;
      }
    }
    result[i] = sum / total_area;
  });
  return result;
}

}  // namespace surfheat
