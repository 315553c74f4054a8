#include "sim/regions/formula.hpp"

#include <utility>

#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "sim/regions/joining.hpp"
#include "sim/regions/shapes.hpp"

namespace surfheat::region {
namespace {

using Code = std::span<const Instruction>;
using OwnCode = std::vector<Instruction>;

// Negation is passed down to the outlines, so that the inside of each is the side that goes.
Formula::Node all_of(bool negated) {
  return {negated ? Formula::Kind::any_of : Formula::Kind::all_of};
}

Formula::Node any_of(bool negated) {
  return all_of(!negated);
}

/// A part of a condition may be NaN where the whole is not; then its truth does not matter.
bool holds(Code code, const Variables& at) {
  return bytecode::is_true(interpret(code.data(), count_of(code), at));
}

}  // namespace

Formula FormulaWriter::write(const std::string& name) {
  of_region(name, false);
  written_.clear();
  return std::exchange(formula_, {});
}

FormulaWriter::Part FormulaWriter::add(Formula::Node node) {
  formula_.nodes.push_back(std::move(node));
  return formula_.nodes.size() - 1;
}

FormulaWriter::Part FormulaWriter::of_region(const std::string& name, bool negated) {
  if (const auto found = written_.find({name, negated}); found != written_.end()) {
    return found->second;
  }
  const RegionDefinition* definition = find_definition(problem_, name);
  if (definition == nullptr) {
    return add(name == all ? all_of(negated) : any_of(negated));
  }
  Formula::Node formula = all_of(negated);
  formula.parts.push_back(of_form(*definition, negated));
  for (const std::string& other : definition->except) {
    formula.parts.push_back(of_region(other, !negated));
  }
  return written_[{name, negated}] = add(std::move(formula));
}

template <class Test>
FormulaWriter::Part FormulaWriter::of_shape(const Test& test, bool negated) {
  return of_test([test, &mesh = outlined_.surface.mesh, slack = selector_.slack()](
                     const Place& place,
                     bool exactly) { return test(place.position(mesh), exactly ? 0 : slack); },
                 negated);
}

FormulaWriter::Part FormulaWriter::of_form(const RegionDefinition& definition, bool negated) {
  const auto& form = definition.form;
  if (const auto* sphere = std::get_if<Sphere>(&form)) {
    return of_shape([sphere](const Vec3& at, double slack) { return contains(*sphere, at, slack); },
                    negated);
  }
  if (const auto* box = std::get_if<Box>(&form)) {
    return of_box(*box, negated);
  }
  if (const auto* where = std::get_if<Where>(&form)) {
    return of_condition(where->condition.code(), negated);
  }
  if (const std::vector<std::string> operands = operands_of(definition); !operands.empty()) {
    Formula::Node formula = std::holds_alternative<Union>(form) ? any_of(negated) : all_of(negated);
    for (const std::string& name : operands) {
      formula.parts.push_back(of_region(name, negated));
    }
    return add(std::move(formula));
  }
  const Members members = selector_.members_of_form(definition);
  return any_true(members.own_vertices) ? of_vertices(members.own_vertices, negated)
                                        : of_triangles(members.triangles.flags, negated);
}

FormulaWriter::Part FormulaWriter::of_box(const Box& box, bool negated) {
  Formula::Node formula = all_of(negated);
  for (int axis = 0; axis < 3; ++axis) {
    formula.parts.push_back(of_shape(
        [=](const Vec3& at, double slack) { return at[axis] >= box.min[axis] - slack; }, negated));
    formula.parts.push_back(of_shape(
        [=](const Vec3& at, double slack) { return at[axis] <= box.max[axis] + slack; }, negated));
  }
  return add(std::move(formula));
}

FormulaWriter::Part FormulaWriter::of_condition(Code code, bool negated) {
  const Opcode last = code.back().opcode;
  const Code operands = code.first(code.size() - 1);
  if (last == Opcode::logical_not) {
    return of_condition(operands, !negated);
  }
  if (last == Opcode::logical_and || last == Opcode::logical_or) {
    const Code right = last_operand(operands);
    Formula::Node formula = last == Opcode::logical_and ? all_of(negated) : any_of(negated);
    formula.parts.push_back(of_condition(operands.first(operands.size() - right.size()), negated));
    formula.parts.push_back(of_condition(right, negated));
    return add(std::move(formula));
  }
  if (last >= Opcode::less && last <= Opcode::greater_equal) {
    // abs(a) < b is a < b && -a < b: two outlines, so a band is seen however narrow it is.
    const std::size_t left_end = operands.size() - last_operand(operands).size() - 1;
    if (code[left_end].opcode == Opcode::abs) {
      Formula::Node formula = last <= Opcode::less_equal ? all_of(negated) : any_of(negated);
      OwnCode side(code.begin(), code.end());
      side[left_end].opcode = Opcode::negate;
      formula.parts.push_back(of_condition(side, negated));
      side.erase(side.begin() + static_cast<std::ptrdiff_t>(left_end));
      formula.parts.push_back(of_condition(side, negated));
      return add(std::move(formula));
    }
  }
  if (uses_normal(code)) {
    return of_normal_condition(code, negated);
  }
  return of_shape([own = OwnCode(code.begin(), code.end())](
                      const Vec3& at, double /*slack*/) { return holds(own, {at}); },
                  negated);
}

/// On a smooth surface the outline follows the interpolated normals. At a fold they mean nothing,
/// so if the outline meets one, whole triangles go, each by its own normal.
FormulaWriter::Part FormulaWriter::of_normal_condition(Code code, bool negated) {
  constexpr double cosine_of_fold = 0.94;  // 20 degrees between a triangle and a corner of it.
  const Normals& normals = selector_.normals();
  const BoolArray triangles = bools_where(mesh_.triangle_count(), [&](Index i) {
    return holds(code, {triangle_centroid(mesh_.corners(i)), normals.of_triangle(i)});
  });
  const BoolArray at_fold = bools_where(mesh_.triangle_count(), [&](Index i) {
    return std::ranges::any_of(mesh_.triangles[i], [&](Index vertex) {
      return std::ranges::any_of(normals.sheets_at(vertex), [&](const Normals::Sheet& sheet) {
        return dot(sheet.normal, normals.of_triangle(i)) < cosine_of_fold &&
               holds(code, {triangle_centroid(mesh_.corners(i)), sheet.normal}) != triangles[i];
      });
    });
  });
  if (any_true(at_fold)) {
    return of_triangles(triangles, negated);
  }

  std::vector<double> components;
  for (Index vertex = 0; vertex < mesh_.vertex_count(); ++vertex) {
    const auto [x, y, z] = normals.of_vertex(vertex);
    components.insert(components.end(), {x, y, z});
  }
  return of_test(
      [own = OwnCode(code.begin(), code.end()), &surface = outlined_.surface,
       field = add_field(std::move(components), 3)](const Place& place, bool /*exactly*/) {
        const Vec3 normal = place.blend([&](std::size_t vertex) {
          const double* values = &surface.point_arrays[field].values[3 * vertex];
          return Vec3{values[0], values[1], values[2]};
        });
        return holds(own, {place.position(surface.mesh), normalized(normal)});
      },
      negated);
}

FormulaWriter::Part FormulaWriter::of_vertices(const BoolArray& vertices, bool negated) {
  const std::size_t field =
      add_field(std::vector<double>(std::begin(vertices), std::end(vertices)), 1);
  return of_test(
      [field, &surface = outlined_.surface](const Place& place, bool /*exactly*/) {
        const std::vector<double>& values = surface.point_arrays[field].values;
        return place.blend([&](Index vertex) { return values[vertex]; }) > 0.5;
      },
      negated);
}

FormulaWriter::Part FormulaWriter::of_triangles(const BoolArray& triangles, bool negated) {
  std::vector<Cover>& covers = outlined_.covers.emplace_back(triangles.size());
  parallel_for(covers.size(), [&](std::size_t i) {
    covers[i] = triangles[i] != negated ? Cover::inside : Cover::outside;
  });
  return add({.slot = outlined_.covers.size() - 1});
}

FormulaWriter::Part FormulaWriter::of_test(InsideTest test, bool negated) {
  outlined_.covers.emplace_back();
  return add({.slot = outlined_.covers.size() - 1,
              .inside = [test = std::move(test), negated](const Place& place, bool exactly) {
                return test(place, exactly) != negated;
              }});
}

std::size_t FormulaWriter::add_field(std::vector<double> values, int components) {
  fields_.push_back({"", std::move(values), components});
  return outlined_.surface.point_arrays.size() + fields_.size() - 1;
}

}  // namespace surfheat::region
