#pragma once

#include "kernels/physics/packed_physics.hpp"

namespace surfheat {

/// Sites on a processor. A pointer is null if no formula reads it.
struct SitesView {
  const Vec3* positions;
  const Vec3* normals;
  double time;

  SURFHEAT_HOST_DEVICE Variables at(Index site, double temperature) const {
    return {positions != nullptr ? positions[site] : Vec3{},
            normals != nullptr ? normals[site] : Vec3{}, time, temperature};
  }
};

/// A PackedValue on a processor, at one moment.
struct ValueView {
  PackedValue::Form form;
  /// The value if it is uniform, and a formula's scale.
  double factor;
  const double* numbers;
  const double* knots;
  const Instruction* code;
  /// Of `knots` or `code`.
  int length;
  bool stepped;
  bool uses_temperature;
  ValueRange range;

  SURFHEAT_HOST_DEVICE double operator()(const SitesView& sites, Index site,
                                         double temperature) const {
    switch (form) {
      case PackedValue::Form::listed:
        return numbers[site];
      case PackedValue::Form::formula:
        return factor * interpret(code, length, sites.at(site, temperature));
      case PackedValue::Form::table:
        return look_up(temperature);
      default:
        return factor;
    }
  }

  /// The mean over the temperatures from `low` to `high`: exact for a table, and by Gauss's
  /// three-point rule for a formula.
  SURFHEAT_HOST_DEVICE double mean(const SitesView& sites, Index site, double low,
                                   double high) const {
    const double middle = (low + high) / 2;
    if (!uses_temperature || !(low < high)) {
      return (*this)(sites, site, middle);
    }
    if (form == PackedValue::Form::formula) {
      const double reach = 0.3872983346207417 * (high - low);  // sqrt(3 / 5) / 2
      const double outer =
          (*this)(sites, site, middle - reach) + (*this)(sites, site, middle + reach);
      return (5 * outer + 8 * (*this)(sites, site, middle)) / 18;
    }
    double sum = 0;
    double from = low;
    for (int next = knot_below(low) + 1; next < length && knots[next] < high; ++next) {
      sum += (knots[next] - from) * look_up((from + knots[next]) / 2);
      from = knots[next];
    }
    return (sum + (high - from) * look_up((from + high) / 2)) / (high - low);
  }

  /// The last knot at or below the temperature, or -1.
  SURFHEAT_HOST_DEVICE int knot_below(double temperature) const {
    int below = -1;
    for (int above = length; above - below > 1;) {
      const int middle = (below + above) / 2;
      (knots[middle] <= temperature ? below : above) = middle;
    }
    return below;
  }

  SURFHEAT_HOST_DEVICE double look_up(double temperature) const {
    const int below = knot_below(temperature);
    if (below < 0) {
      return numbers[0];
    }
    if (stepped || below + 1 == length) {
      return numbers[below];
    }
    const double share = (temperature - knots[below]) / (knots[below + 1] - knots[below]);
    return numbers[below] + share * (numbers[below + 1] - numbers[below]);
  }
};

/// `value` among these `uniforms`, with its three lists at these places.
inline ValueView view_of(const PackedValue& value, const std::vector<double>& uniforms,
                         const double* numbers, const double* knots, const Instruction* code) {
  return {
      value.form,    value.form == PackedValue::Form::uniform ? uniforms[value.slot] : value.scale,
      numbers,       knots,
      code,          value.code.empty() ? count_of(value.knots) : count_of(value.code),
      value.stepped, value.uses_temperature,
      value.range};
}

/// One value that was out of its range, if any was.
struct ValueFault {
  enum Culprit : int { none, value, ambient };

  Culprit culprit = none;
  double number = 0;
  double temperature = 0;

  SURFHEAT_HOST_DEVICE static ValueFault first_of(const ValueFault& a, const ValueFault& b) {
    return a.culprit != none ? a : b;
  }
};

}  // namespace surfheat
