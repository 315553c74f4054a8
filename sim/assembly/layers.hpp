#pragma once

#include <span>
#include <vector>

#include "sim/assembly/survey.hpp"

namespace surfheat {

/// A value that holds in a region, unless a later layer covers it.
struct ValueLayer {
  const Region* region;
  const Value* value;
};

/// Layers of values, on the triangles where more than one value, or a rough formula, holds.
class LayeredValue {
 public:
  /// The first layer covers all. `at` is for formulas of t or T. `known` is of the whole value.
  LayeredValue(const Domain& domain, std::vector<ValueLayer> layers, const Variables& at = {},
               const KnownValues& known = {});

  /// The triangles that an outline crosses, or on which a formula is rough. Some may stand twice.
  const std::vector<Index>& mixed() const { return mixed_; }
  const std::vector<Unresolved>& unresolved() const { return unresolved_; }

  /// Where one formula is the whole value: its integrals on the mixed triangles. Else empty.
  const std::vector<Survey::Rough>& integrals() const { return integrals_; }

  /// The value on each of some triangles, in SI, as a formula. What is not a formula counts as
  /// constant on a triangle.
  std::vector<Bytecode> on(std::span<const Index> triangles) const;

 private:
  const Domain& domain_;
  std::vector<ValueLayer> layers_;
  std::vector<Index> mixed_;
  std::vector<Unresolved> unresolved_;
  std::vector<Survey::Rough> integrals_;
};

}  // namespace surfheat
