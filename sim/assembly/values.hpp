#pragma once

#include <span>
#include <vector>

#include "kernels/physics/packed_physics.hpp"
#include "sim/assembly/exact_formula.hpp"

namespace surfheat {

inline bool varies(const Value& value) {
  return value.uses(Variable::time) || value.uses(Variable::temperature);
}

/// Whether it depends on T itself, and not only on species.
bool uses_own_field(const Value& value);

/// Whether it is the same all over the surface, at equal temperature.
bool is_uniform_in_space(const Value& value);

/// Takes values at some of a domain's vertices, or at the centroids of some of its triangles.
/// Whatever is missing or out of range is a SettingError, for the value's key.
class ValueSampler {
 public:
  /// A cell array gives each vertex the mean, by area, of the `triangles` around it, or of all
  /// those around it if none of these is.
  static ValueSampler at_vertices(const Domain& domain, std::span<const Index> vertices,
                                  std::span<const Index> triangles = {});
  /// A point array gives each triangle the mean of its corners.
  static ValueSampler at_triangles(const Domain& domain, std::span<const Index> triangles);

  /// For a solid's cells, which lie at `locate(cell)`. A value there has no normal and no array.
  using Locate = std::function<Vec3(Index cell)>;
  static ValueSampler at_cells(const Domain& domain, std::span<const Index> cells, Locate locate);

  /// In SI, at each place. The value depends on neither t nor T.
  std::vector<double> evaluate(const Value& value, const ValueRange& range) const;
  /// The same, from what `unchecked` gives.
  std::vector<double> checked(const Value& value, const ValueRange& range,
                              std::vector<double> values) const;
  /// The same, unchecked and unscaled.
  std::vector<double> unchecked(const Value& value) const;
  /// Likewise. On a fold, a vertex has the mean over the faces that meet there.
  std::vector<double> from_expression(const Expression& expression, double time,
                                      double temperature = 0) const;
  /// For a formula of place alone, which may have stand-ins for `lists`, and may read `maps`.
  RawVector<double> from_code(std::span<const Instruction> code,
                              const std::vector<RawVector<double>>& lists = {},
                              const std::vector<Value>& maps = {}) const;
  /// Up to `count` of the places, evenly spread over their list.
  std::vector<Variables> spread_samples(std::span<const Instruction> code, std::size_t count) const;
  /// An array of three components.
  std::vector<Vec3> vectors(const ArrayName& array, const std::string& key) const;

  /// For a kernel. It adds to `schedule` what depends on t. Places that are near in the list should
  /// be near in space. `load` is as for `exact_formula`, and `means` as for `averaged_formula`.
  PackedValue pack(const Value& value, const ValueRange& range, Schedule& schedule,
                   const LoadSites* load = nullptr, const LocalMeans& means = {}) const;

 private:
  ValueSampler(const Domain& domain, bool of_triangles, std::span<const Index> places,
               std::span<const Index> triangles)
      : domain_(domain), of_triangles_(of_triangles), places_(places), triangles_(triangles) {}

  Vec3 position(std::size_t place) const;
  std::vector<Vec3> positions() const;
  /// With the normal, if the formula reads it.
  Variables variables_at(std::size_t place, bool with_normal) const;
  /// Throws for a value that is out of range, but at a place that `is_exempt`.
  void check(const Value& value, const ValueRange& range, std::span<const double> values,
             const std::function<bool(std::size_t)>& is_exempt = {}) const;
  /// Around runs of the places, with any temperature.
  std::vector<VariableBox> boxes_for(const FormulaTree& formula) const;

  std::vector<double> from_array(const std::string& name, const std::string& key, int components,
                                 int component) const;
  std::vector<double> from_vertices(const std::vector<double>& values, int components,
                                    int component) const;
  std::vector<double> from_unknowns(const std::vector<double>& values) const;
  std::vector<double> from_cells(const DataArray& array, int component) const;

  const Domain& domain_;
  bool of_triangles_;
  std::span<const Index> places_;
  std::span<const Index> triangles_;
  /// Set only for cells.
  Locate locate_;
};

/// A PackedValue, for the host to evaluate at its sites. It must outlive this.
class HostValue {
 public:
  explicit HostValue(const PackedValue& value) : value_(value), columns_(value.joined_columns()) {}
  /// `fields` is for a value that reads species.
  double at(const TimeLevel& time_level, Index site, double temperature,
            const OtherFields& fields = {}) const;

 private:
  const PackedValue& value_;
  RawVector<double> columns_;
};

}  // namespace surfheat
