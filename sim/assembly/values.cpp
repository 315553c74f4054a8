#include "sim/assembly/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "kernels/physics/program.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/sides.hpp"
#include "sim/formulas/building.hpp"
#include "sim/formulas/curves.hpp"
#include "sim/formulas/lowering.hpp"
#include "sim/regions/errors.hpp"
#include "sim/regions/normals.hpp"

namespace surfheat {
namespace {

bool uses_position(const Expression& formula) {
  return formula.uses(Variable::map) || formula.uses(Variable::x) || formula.uses(Variable::y) ||
         formula.uses(Variable::z);
}

}  // namespace

bool uses_own_field(const Value& value) {
  const auto* formula = std::get_if<Expression>(&value.source);
  return formula != nullptr ? formula->reads(Variable::temperature)
                            : value.uses(Variable::temperature);
}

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

ValueSampler ValueSampler::at_cells(const Domain& domain, std::span<const Index> cells,
                                    Locate locate) {
  ValueSampler sampler(domain, true, cells, {});
  sampler.locate_ = std::move(locate);
  return sampler;
}

std::vector<double> ValueSampler::unchecked(const Value& value) const {
  if (const auto* expression = std::get_if<Expression>(&value.source)) {
    if (value.formula() != nullptr) {
      return from_expression(*expression, 0);
    }
    const RawVector<double> values = from_code(expression->code(), {}, value.maps);
    return {values.begin(), values.end()};
  }
  if (const auto* array = std::get_if<ArrayName>(&value.source)) {
    return from_array(array->name, value.key, 1, 0);
  }
  if (const auto* field = std::get_if<SampledField>(&value.source)) {
    return field->sample(positions());
  }
  const std::vector<double>& listed = std::get<VertexValues>(value.source).values;
  if (listed.size() != domain_.surface().mesh.points.size()) {
    throw SettingError(value.key,
                       fmt::format("there are {} values, but the geometry has {} vertices",
                                   listed.size(), domain_.surface().mesh.points.size()));
  }
  return from_vertices(listed, 1, 0);
}

void ValueSampler::check(const Value& value, const ValueRange& range,
                         std::span<const double> values,
                         const std::function<bool(std::size_t)>& is_exempt) const {
  const std::vector<Index> bad = indices_where(count_of(values), [&](Index i) {
    return !range.holds(value.scale * values[i]) && !(is_exempt && is_exempt(i));
  });
  if (!bad.empty()) {
    const double first = value.scale * values[bad.front()];
    throw SettingError(
        value.key,
        fmt::format("expected {} everywhere, but it is {} at {}; it fails at {} of {} {}",
                    range.description, std::isnan(first) ? "NaN" : fmt::format("{:g}", first),
                    point_text(position(bad.front())), bad.size(), values.size(),
                    locate_ ? "cells" : (of_triangles_ ? "triangles" : "vertices")));
  }
}

std::vector<double> ValueSampler::evaluate(const Value& value, const ValueRange& range) const {
  return checked(value, range, unchecked(value));
}

std::vector<double> ValueSampler::checked(const Value& value, const ValueRange& range,
                                          std::vector<double> values) const {
  check(value, range, values);
  parallel_for(values.size(), [&](std::size_t i) { values[i] *= value.scale; });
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

PackedValue ValueSampler::pack(const Value& value, const ValueRange& range, Schedule& schedule,
                               const LoadSites* load, const LocalMeans& means) const {
  PackedValue packed{.uses_temperature = uses_own_field(value), .range = range, .key = value.key};
  const auto uniform = [](Index slot) {
    return std::vector{Operation{.operand = Operand::uniform, .index = slot}};
  };
  if (const auto* table = std::get_if<Table>(&value.source)) {
    if (packed.uses_temperature) {
      packed.code = {{.operand = Operand::temperature}, through_curve};
      packed.curve = curve_of(*table, value.scale, 0);
      return packed;
    }
    packed.code = uniform(schedule.add(*table, value.scale, value.key));
    return packed;
  }
  const auto* formula = std::get_if<Expression>(&value.source);
  const bool is_list = !varies(value) && !is_uniform_in_space(value);
  if (is_list && (formula == nullptr || load == nullptr)) {
    const std::vector<double> numbers = evaluate(value, range);
    packed.code = {{.operand = Operand::column}};
    packed.columns.emplace_back(numbers.begin(), numbers.end());
    return packed;
  }
  if (is_list) {
    // A vertex beyond the region's outline takes only means over what is inside.
    const std::vector<Index>& inside = load->footprint.region().vertices;
    check(value, range, unchecked(value),
          [&](std::size_t i) { return !std::ranges::binary_search(inside, places_[i]); });
  }

  const Bytecode& code = formula->code();
  if (value.uses(Variable::time)) {
    schedule.watch(code, boxes_for(FormulaTree(code)), value.key);
  }
  if (formula->is_constant()) {
    packed.code = {{.number = value.scale * interpret(code, {})}};
  } else if (is_uniform_in_space(value) && !value.uses(Variable::temperature)) {
    packed.code = uniform(schedule.add(code, value.scale));
  } else {
    ExactFormula exact = means ? averaged_formula(code, domain_, means, schedule, value.key)
                         : of_triangles_
                             ? ExactFormula{code}
                             : exact_formula(code, domain_, places_, load, schedule, value.key);
    const Hoisting hoisting{[&](std::span<const Instruction> part) {
                              const Index slot = build::stands_for(part.front());
                              return slot != no_index ? slot
                                                      : schedule.add({part.begin(), part.end()}, 1);
                            },
                            [&](std::span<const Instruction> part) {
                              return from_code(part, exact.lists, value.maps);
                            }};
    if (is_list) {
      exact.code = build::apply(Opcode::multiply, {exact.code, build::number(value.scale)});
    }
    lower_formula(FormulaTree(exact.code), is_list ? 1 : value.scale, hoisting, packed);
    packed.curve = std::move(exact.curve);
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
  const bool with_normal = region::uses_normal(formula.code_of(formula.root()));
  const std::size_t run = chunk_count(places_.size(), most_boxes);
  std::vector<VariableBox> boxes(chunk_count(places_.size(), run), any_temperature);
  parallel_chunks(places_.size(), run, [&](std::size_t begin, std::size_t end) {
    VariableBox box = any_temperature;
    std::fill_n(box.begin(), 6, nothing);
    for (std::size_t i = begin; i < end; ++i) {
      const Variables at = variables_at(i, with_normal);
      for (std::size_t variable = 0; variable < 6; ++variable) {
        const double value = bytecode::load(static_cast<Variable>(variable), at);
        box[variable] = {std::min(box[variable].low, value), std::max(box[variable].high, value)};
      }
    }
    boxes[begin / run] = box;
  });
  return boxes;
}

std::vector<Variables> ValueSampler::spread_samples(std::span<const Instruction> code,
                                                    std::size_t count) const {
  std::vector<Variables> samples(std::min(count, places_.size()));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = variables_at((2 * i + 1) * places_.size() / (2 * samples.size()),
                              region::uses_normal(code));
  }
  return samples;
}

Vec3 ValueSampler::position(std::size_t place) const {
  if (locate_) {
    return locate_(places_[place]);
  }
  const TriangleMesh& mesh = domain_.mesh();
  return of_triangles_ ? triangle_centroid(mesh.corners(places_[place]))
                       : mesh.points[places_[place]];
}

Variables ValueSampler::variables_at(std::size_t place, bool with_normal) const {
  if (!with_normal) {
    return {position(place)};
  }
  const region::Normals& normals = domain_.normals();
  return {position(place),
          of_triangles_ ? normals.of_triangle(places_[place]) : normals.of_vertex(places_[place])};
}

RawVector<double> ValueSampler::from_code(std::span<const Instruction> code,
                                          const std::vector<RawVector<double>>& lists,
                                          const std::vector<Value>& maps) const {
  const bool with_normal = region::uses_normal(code);
  std::vector<std::vector<double>> sampled(maps.size());
  for (const Instruction& step : code) {
    if (step.reads(Variable::map) && sampled[step.index].empty()) {
      const Value& map = maps[step.index];
      sampled[step.index] = unchecked(map);
      std::ranges::for_each(sampled[step.index], [&](double& each) { each *= map.scale; });
    }
  }
  RawVector<double> values(places_.size());
  parallel_chunks(values.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
    Bytecode own(code.begin(), code.end());
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t k = 0; k < code.size() && !(lists.empty() && maps.empty()); ++k) {
        if (const Index list = build::stands_for(code[k]); list != no_index) {
          own[k] = {.constant = lists[list][i]};
        } else if (code[k].reads(Variable::map)) {
          own[k] = {.constant = sampled[code[k].index][i]};
        }
      }
      values[i] = interpret(own, variables_at(i, with_normal));
    }
  });
  return values;
}

std::vector<Vec3> ValueSampler::positions() const {
  std::vector<Vec3> points(places_.size());
  parallel_for(points.size(), [&](std::size_t i) { points[i] = position(i); });
  return points;
}

std::vector<double> ValueSampler::from_expression(const Expression& expression, double time,
                                                  double temperature) const {
  if (expression.is_constant()) {
    return std::vector<double>(places_.size(), expression({}));
  }
  const Quadrature formula(expression.code());
  const bool with_normal = formula.uses(normal_variables);
  std::vector<double> values(places_.size());
  parallel_for(values.size(), [&](std::size_t i) {
    Variables at = variables_at(i, with_normal);
    at.time = time;
    at.temperature = temperature;
    values[i] = with_normal && !of_triangles_ ? value_at_vertex(domain_, formula, places_[i], at)
                                              : expression(at);
  });
  return values;
}

std::vector<double> ValueSampler::from_array(const std::string& name, const std::string& key,
                                             int components, int component) const {
  if (locate_) {
    throw SettingError(key,
                       "this holds inside the solid, but the values are only on its surface. In a "
                       "solid's formulas, a map must be an image");
  }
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
  return array == on_cells ? from_cells(*array, component)
                           : from_vertices(array->values, components, component);
}

std::vector<double> ValueSampler::from_vertices(const std::vector<double>& values, int components,
                                                int component) const {
  return domain_.clean().borrowed != nullptr && components == 1
             ? from_unknowns(values)
             : from_unknowns(domain_.mean_at_unknowns(values, components, component));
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
  const BoolArray is_chosen = bools_at(mesh.triangles.size(), triangles_);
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

double HostValue::at(const TimeLevel& time_level, Index site, double temperature,
                     const OtherFields& fields) const {
  const Curve& curve = value_.curve;
  return program::evaluate(
      {value_.code.data(),
       count_of(value_.code),
       value_.uses_temperature,
       {curve.knots.data(), curve.pieces.data(), count_of(curve.knots)}},
      {time_level.uniforms.data(), columns_.empty() ? nullptr : &columns_[site],
       columns_.empty() ? 0 : value_.columns.front().size(), fields},
      temperature);
}

}  // namespace surfheat
