#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/index.hpp"
#include "core/raw_vector.hpp"
#include "core/vec3.hpp"
#include "kernels/bytecode.hpp"
#include "kernels/physics/curve.hpp"
#include "kernels/physics/enthalpy.hpp"

namespace surfheat {

/// A back end stores (T - reference) / unit, which is near zero and of order one. So float32 spends
/// its digits on the differences that drive the flow, and no quantity is too small for its range.
struct StoredScale {
  double reference = 0;
  /// A power of two, so that scaling never rounds.
  double unit = 1;

  static StoredScale around(double reference, double span) {
    return {reference, span > 0 ? std::exp2(std::logb(span)) : 1};
  }

  SURFHEAT_HOST_DEVICE double stored(double temperature) const {
    return (temperature - reference) / unit;
  }
  SURFHEAT_HOST_DEVICE double temperature(double stored) const { return reference + unit * stored; }
};

/// The numbers that a quantity may take. NaN is never among them.
struct ValueRange {
  double lowest;
  double highest;
  /// Completes "expected ...".
  const char* description;

  SURFHEAT_HOST_DEVICE bool holds(double value) const {
    return (value >= lowest) & (value <= highest);
  }
};

/// Where an Operation finds its second value.
enum class Operand : std::uint8_t {
  none,
  stack,
  number,
  uniform,      ///< `TimeLevel::uniforms[index]`: a part of a formula that depends on t alone.
  column,       ///< The value's column `index`: a part that depends on place alone.
  temperature,  ///< Or the species, on a species' rows.
  field,        ///< The value of the field `index` at the same place.
  held,         ///< The same, as it was at the start of a LoadedStep. See Switches.
  curve,  ///< No operand: the running value goes through the value's curve. The opcode is of one.
};

/// One step of a machine that keeps a running value. `Opcode::variable` sets it to the operand, and
/// first pushes it on a stack, unless the program has just begun. Others apply to it as in
/// bytecode.
struct alignas(16) Operation {
  Opcode opcode = Opcode::variable;
  Operand operand = Operand::number;
  /// The operand is the left one.
  bool is_reversed = false;
  Index index = 0;
  double number = 0;
};

/// Where a program finds Operand::field: the first field's value at the place, and the rows from
/// each field to the next. They are in the stored scale, which is then the true one.
struct OtherFields {
  const double* first = nullptr;
  std::size_t stride = 0;
  /// The same for Operand::held.
  const double* held = first;

  SURFHEAT_HOST_DEVICE const double* of(const Operation& step) const {
    return (step.operand == Operand::held ? held : first) + step.index * stride;
  }
};

/// The levels at which the rates of species that stay put jump, as a gate's does at some voltage.
/// No step could be long across such a jump, and some place always has one. So a step takes each
/// comparison as it was at its start, and afterwards each place that has passed a level gets what
/// the other branch would have brought since.
struct Switches {
  static constexpr int most = 8;

  int count = 0;
  Index fields[most] = {};
  double levels[most] = {};
  /// A bit for each field whose rate reads Operand::held.
  std::uint32_t gates = 0;
};

inline constexpr Operation through_curve{Opcode::negate, Operand::curve};

/// A quantity, as a kernel evaluates it at the sites of a term. Constants, lists, tables and
/// formulas are all programs.
struct PackedValue {
  /// Empty if the term has no use for the value.
  std::vector<Operation> code;
  /// Each has a number for each site.
  std::vector<RawVector<double>> columns;
  Curve curve;
  bool uses_temperature = false;

  ValueRange range{};
  /// The config's key, for messages.
  std::string key;
  /// What messages call Operand::temperature.
  std::string symbol = "T";

  /// A bit for each field that it reads as Operand::field.
  std::uint32_t fields_read() const {
    std::uint32_t bits = 0;
    for (const Operation& step : code) {
      bits |= step.operand == Operand::field ? 1U << static_cast<unsigned>(step.index) : 0;
    }
    return bits;
  }

  /// One after another.
  RawVector<double> joined_columns() const {
    RawVector<double> all;
    for (const RawVector<double>& column : columns) {
      all.insert(all.end(), column.begin(), column.end());
    }
    return all;
  }

  static PackedValue constant(double number, const ValueRange& range, const std::string& key = {}) {
    return {{{Opcode::variable, Operand::number, false, 0, number}}, {}, {}, false, range, key};
  }
};

/// What a term does to each of its rows. The loads bring in `weight` times, in watts:
enum class Law {
  source,      ///< value
  convection,  ///< value * (ambient - T)
  radiation,   ///< value * (ambient^4 - T^4), in kelvin
  fixed,       ///< T = value. The weight is the row's capacity.
  /// The row conducts by its potential, value * (the integral of the value's curve from the
  /// reference to T), which is Kirchhoff's transform. The weight is the row's capacity.
  /// See Carslaw and Jaeger, "Conduction of Heat in Solids", 1959.
  conduction,
};

SURFHEAT_HOST_DEVICE constexpr bool is_load(Law law) {
  return law < Law::fixed;
}

/// A condition, or a conductivity that is a function of T times one of t.
struct PackedTerm {
  Law law = Law::source;
  /// Rising. They are the sites, and the weights, which are positive, go with them.
  std::vector<Index> rows;
  std::vector<double> weights;
  PackedValue value;
  PackedValue ambient;
};

/// A part of an edge's conductance that no difference of potentials gives: on a border between
/// materials, or where a conductivity mixes T with place or t. It is `weight` times the mean of a
/// conductivity over the temperatures between the edge's ends.
struct EdgeLink {
  /// Of the PackedOperator.
  Index entry;
  /// Among `PackedLinks::conductivities`, and the site there.
  Index conductivity;
  Index site;
  double weight;
};

struct LinkConductivity {
  PackedValue value;
  /// Of T - reference. The conductivity is the value times this, if it has pieces. If not, its
  /// knots part the features of a value that depends on T.
  Curve factor;
};

/// Both ends of an edge list the same links in the same order, so conduction makes no heat.
struct PackedLinks {
  std::vector<LinkConductivity> conductivities;
  std::vector<Index> rows;
  /// Row `rows[i]` has the links from `starts[i]` up to `starts[i + 1]`.
  RawVector<Index> starts;
  RawVector<EdgeLink> links;
};

struct PackedRadiation;

/// All that acts on the field beside constant conduction.
struct PackedPhysics {
  StoredScale scale;
  /// Added to a temperature, it gives kelvin.
  double kelvin_offset = 0;
  /// Of the initial, fixed and ambient temperatures at the start.
  double lowest_given = -HUGE_VAL;
  double highest_given = HUGE_VAL;
  std::vector<PackedTerm> conditions;
  /// No row has two. The PackedOperator's conductances between their rows are for a conductivity of
  /// 1, and it has none between rows that differ in them.
  std::vector<PackedTerm> conductivities;
  PackedLinks links;
  /// Null unless faces see each other, or the sun shines.
  std::shared_ptr<PackedRadiation> radiation;
  /// For each row, its part in a bound on the decay rates, in 1/s, at a conductivity of 1. Empty
  /// unless conduction varies.
  RawVector<double> stiffness;

  /// May be null. It is for the first field.
  std::shared_ptr<const PackedEnthalpy> enthalpy;
  /// With species: the rows from each field to the next, which are whole tiles, and the fields.
  /// Rows that only fill a tile are fixed, and have no capacity.
  Index field_stride = 0;
  int fields = 1;
  /// With species: how many of the conditions, from the first on, act on the first field.
  std::size_t first_field_terms = 0;

  bool has_varying_conduction() const { return !stiffness.empty(); }
};

}  // namespace surfheat
