#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/columns/column_table.hpp"
#include "kernels/device.hpp"
#include "mesh/surface.hpp"
#include "sim/smoothing/smoothing_operator.hpp"

namespace surfheat {

/// The time at unit diffusivity that gives a Gaussian of this width, in the width's unit squared.
double time_of_sigma(double sigma);
double time_of_fwhm(double fwhm);

struct SmoothingSettings {
  /// For each vertex, whether it is in the region of interest. Empty for the whole surface.
  std::vector<bool> inside;
  /// Results are within 1e-6 of a column's span in float32, and 1e-10 in float64, rounding apart.
  Precision precision = Precision::float32;
  /// As for `clean_mesh`.
  std::optional<double> join_tolerance;
};

/// Diffuses many columns of per-vertex data over one surface, with the operator of a run.
///
/// A value stays as it is, and has no part in the others, if it is not finite, lies outside the
/// region, or is at a vertex without area. No heat crosses to it, so the rest keep their sum by
/// area. A column's result does not depend on the other columns. Where its gaps would let heat pass
/// under them, it gets an operator of its own, which columns with the same gaps share.
class Smoother {
 public:
  /// Throws BadInput, without a file's name, if the surface has no area. `mesh` and `device`
  /// must outlive it.
  Smoother(const TriangleMesh& mesh, SmoothingSettings settings, const Device& device);
  ~Smoother();

  /// In place. Each column has a value for each vertex. There may be any number: they go to the
  /// device a batch at a time, and `progress` gets the count done, a few times a second. It may
  /// throw. `time` is at unit diffusivity, in the surface's unit squared, and not negative.
  void smooth(std::span<DataArray> columns, double time,
              const std::function<void(std::size_t)>& progress);
  /// The same for a table. On a GPU, it stays there.
  void smooth(ColumnTable& table, double time, const std::function<void(std::size_t)>& progress);
  /// That without `progress`. A single column is several times as fast, and equal to within the
  /// error.
  void diffuse(ColumnTable& table, double time);

  const SmoothingSettings& settings() const { return settings_; }
  const SmoothingOperator& spatial() const;

  /// Of the last `smooth`, for messages: "34 Chebyshev stages".
  const std::string& method_text() const { return method_text_; }

 private:
  class Region;

  /// The region of interest, less those vertices.
  Region& region_without(const std::vector<Index>& gaps);

  const TriangleMesh& mesh_;
  SmoothingSettings settings_;
  const Device& device_;
  std::unique_ptr<Region> whole_;
  /// The last one that had gaps, as the next columns often have the same.
  std::unique_ptr<Region> gapped_;
  std::vector<Index> gaps_;
  std::string method_text_;
};

}  // namespace surfheat
