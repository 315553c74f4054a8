#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <surfheat/commands.hpp>
#include <vector>

#include "analysis/coordinate_change.hpp"
#include "io/result/frame_series.hpp"

namespace surfheat {

/// A frame of A and the frame of B that it is compared with.
struct FramePair {
  std::size_t a = 0;
  std::size_t b = 0;
  double time = 0;
};

/// Two results, with B in the coordinates and the temperature unit of A.
class ResultPair {
 public:
  /// Says what it converts, and warns of what it must assume. Throws BadInput if the two cannot
  /// be compared.
  ResultPair(const FrameSeries& a, const FrameSeries& b, const CompareOptions& options,
             Notices& notices);

  const FrameSeries& a() const { return a_; }
  const FrameSeries& b() const { return b_; }
  /// With only the arrays that never change.
  const Surface& surface_a() const { return surface_a_; }
  const TriangleMesh& mesh_b() const { return surface_b_.mesh; }

  const std::string& field_name() const { return field_name_; }
  int components() const { return components_; }
  /// "C", "K", or empty.
  std::string temperature_unit() const;
  std::string_view length_unit() const { return name_of(surface_a_.unit.value_or(LengthUnit::mm)); }
  /// At least one.
  const std::vector<FramePair>& frames() const { return frames_; }

  DataArray field_a(const FramePair& frame) const;
  DataArray field_b(const FramePair& frame) const;

 private:
  void align_coordinates(Notices& notices);
  void align_temperatures(Notices& notices);

  const FrameSeries& a_;
  const FrameSeries& b_;
  std::vector<FramePair> frames_;
  std::string field_name_;
  Surface surface_a_;
  Surface surface_b_;
  CoordinateChange b_to_a_;
  int components_;
  /// Added to the values of B.
  double offset_ = 0;
};

}  // namespace surfheat
