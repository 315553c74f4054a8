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
  PvdSeries(std::filesystem::path folder, vtk::MeshOutput constants,
            std::vector<std::string> field_names);

  void append(double time, const std::vector<std::span<const double>>& fields);

 private:
  std::filesystem::path folder_;
  vtk::MeshOutput constants_;
  std::vector<std::string> field_names_;
  GrowingIndex index_;
  std::size_t frame_count_ = 0;
};

}  // namespace surfheat
