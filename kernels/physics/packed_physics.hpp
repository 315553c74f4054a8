#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "kernels/bytecode.hpp"
#include "kernels/index.hpp"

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
    return value >= lowest && value <= highest;
  }
};

/// Places where values are taken. A list is empty if no formula reads it.
struct Sites {
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;
};

/// A quantity, as a kernel evaluates it at the sites of a condition or a material.
struct PackedValue {
  enum class Form {
    unused,
    uniform,  ///< The same at every site: `Moment::uniforms[slot]`.
    listed,   ///< `numbers`, one for each site.
    formula,  ///< `code`, times `scale`.
    table,    ///< Of T: `numbers` at `knots`, with straight lines or steps between.
  };

  Form form = Form::unused;
  Index slot = 0;
  std::vector<double> numbers;
  std::vector<double> knots;
  bool stepped = false;
  std::vector<Instruction> code;
  double scale = 1;
  bool uses_temperature = false;

  ValueRange range{};
  /// The config's key, for messages.
  std::string key;
};

/// What a condition does to each of its rows. All but `fixed` bring in `weight` times, in watts:
enum class Law {
  fixed,       ///< T = value
  source,      ///< value
  convection,  ///< value * (ambient - T)
  radiation,   ///< value * (ambient^4 - T^4), in kelvin
};

struct PackedCondition {
  Law law = Law::source;
  /// None stands twice. Sites and weights go with them.
  std::vector<Index> rows;
  std::vector<double> weights;
  Sites sites;
  PackedValue value;
  PackedValue ambient;
};

/// The conductances that one conductivity, which depends on t or T, adds to. An edge takes its mean
/// over the temperatures between the edge's ends, which is Kirchhoff's transform.
struct PackedConductivity {
  PackedValue value;
  Sites sites;
  /// Entries of the PackedOperator, and the row of each.
  std::vector<Index> entries;
  std::vector<Index> rows;
  /// Entry e gains weight * value(site) for each term from `term_starts[e]` up to the next start.
  std::vector<Index> term_starts;
  std::vector<double> term_weights;
  std::vector<Index> term_sites;
};

/// All that acts on the field beside constant conduction.
struct PackedPhysics {
  StoredScale scale;
  /// Added to a temperature, it gives kelvin.
  double kelvin_offset = 0;
  std::vector<PackedCondition> conditions;
  std::vector<PackedConductivity> conductivities;
  /// The entries that any of those add to, and what the constant materials give them.
  std::vector<Index> varying_entries;
  std::vector<double> constant_parts;
};

}  // namespace surfheat
