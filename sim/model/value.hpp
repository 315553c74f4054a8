#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "sim/model/expression.hpp"
#include "sim/model/table.hpp"

namespace surfheat {

/// A point or cell array of the geometry, by name.
struct ArrayName {
  std::string name;

  bool operator==(const ArrayName& other) const = default;
};

/// One number for each vertex of the geometry, in the user's order.
struct VertexValues {
  std::vector<double> values;
};

/// A function of position that comes from outside, such as a scan. It is asked for all the points
/// at once, in the geometry's coordinates, and throws BadInput if it does not cover them.
struct SampledField {
  std::function<std::vector<double>(std::span<const Vec3> points)> sample;
  /// The finest that it varies over, in the geometry's unit.
  double spacing = HUGE_VAL;
};

/// A quantity that may vary over the surface, in time, or with temperature.
struct Value {
  using Source = std::variant<Expression, ArrayName, VertexValues, SampledField, Table>;

  Value(double number = 0) : source(Expression(number)) {}
  template <class Form>
    requires(std::is_class_v<Form> && std::is_constructible_v<Source, Form>)
  Value(Form form) : source(std::move(form)) {}

  /// Whether it depends on `variable`, or on one of that kind. Arrays and samples count as using
  /// none.
  bool uses(Variable variable) const {
    const auto* expression = std::get_if<Expression>(&source);
    const auto* table = std::get_if<Table>(&source);
    return (expression != nullptr && expression->uses(variable)) ||
           (table != nullptr && table->of == variable);
  }

  /// Null unless it is a formula that holds between the points too, as one with a map does not.
  const Expression* formula() const {
    return uses(Variable::map) ? nullptr : std::get_if<Expression>(&source);
  }

  /// Whether it is known to be the same as another. Data from two files never is.
  bool is_like(const Value& other) const {
    const auto are_alike = [](const auto& a, const auto& b) {
      using Form = std::decay_t<decltype(a)>;
      if constexpr (!std::is_same_v<Form, std::decay_t<decltype(b)>> ||
                    std::is_same_v<Form, VertexValues> || std::is_same_v<Form, SampledField>) {
        return false;
      } else if constexpr (std::is_same_v<Form, Expression>) {
        return a.code() == b.code();
      } else {
        return a == b;
      }
    };
    return scale == other.scale && std::visit(are_alike, source, other.source);
  }

  Source source;
  /// Multiplies the source's numbers into SI.
  double scale = 1;
  /// The config's dotted key, for messages: "conditions.1.h".
  std::string key;
  /// Those that its formula reads, by their instructions' index.
  std::vector<Value> maps;
};

/// Of a formula or a table, without its scale. Throws BadInput for a table of T that is too long.
Expression as_formula(const Value& value);

/// Calls `visit` for a value, and for its maps.
template <class AnyValue, class Visit>
void with_maps(AnyValue& value, const Visit& visit) {
  visit(value);
  for (auto& map : value.maps) {
    visit(map);
  }
}

}  // namespace surfheat
