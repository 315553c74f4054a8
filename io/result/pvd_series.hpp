#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/mesh/vtk/array_source.hpp"
#include "io/result/growing_index.hpp"

namespace surfheat {

/// Writes result.pvd, and a .vtp for each frame that can also be opened alone.
class PvdSeries {
 public:
  /// `times` are those of the frames that the folder holds already.
  PvdSeries(std::filesystem::path folder, vtk::MeshOutput constants,
            std::vector<std::string> field_names, std::span<const double> times);

  /// How many .vtp files there are, from the first on.
  static std::size_t frames_in(const std::filesystem::path& folder);
  std::size_t frame_count() const { return frame_count_; }

  void append(double time, const std::vector<std::span<const double>>& fields);

 private:
  std::filesystem::path folder_;
  vtk::MeshOutput constants_;
  std::vector<std::string> field_names_;
  GrowingIndex index_;
  std::size_t frame_count_;
};

}  // namespace surfheat
