#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5/file.hpp"
#include "io/mesh/vtk/array_source.hpp"

namespace surfheat {

/// Writes result.vtkhdf. Beside the group VTKHDF it keeps, for XDMF readers, a plain name for each
/// array and each frame of each field; these take no further space.
class HdfSeries {
 public:
  HdfSeries(std::filesystem::path file, const vtk::MeshOutput& constants,
            const std::vector<std::string>& field_names);

  void append(double time, const std::vector<std::span<const double>>& fields);
  void finish();

  /// Paths inside the file, by number: XDMF cannot quote a user's name there.
  static std::string point_array_path(std::size_t array);
  static std::string cell_array_path(std::size_t array);
  static std::string field_path(std::size_t field, std::size_t frame);

 private:
  /// A dataset under Steps. Its row for frame i is `first + i * step` in every column.
  struct Table {
    hdf5::Dataset dataset;
    double first = 0;
    double step = 0;
  };

  void lay_out(const vtk::MeshOutput& constants, const std::vector<std::string>& field_names);
  void add_table(const hdf5::Group& group, const std::string& name, double first, double step,
                 int columns = 1);
  void add_constants(const std::string& section, const std::vector<vtk::ArraySource>& arrays);

  std::filesystem::path path_;
  std::int64_t vertex_count_;
  std::int64_t frame_count_ = 0;
  std::optional<hdf5::File> file_;
  std::vector<hdf5::Dataset> fields_;
  std::vector<Table> tables_;
};

}  // namespace surfheat
