#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5/growing_array.hpp"
#include "io/hdf5/view_group.hpp"
#include "io/mesh/vtk/array_source.hpp"

namespace surfheat {

/// Writes result.vtkhdf, which is whole at every moment. Beside the group VTKHDF it keeps, for XDMF
/// readers, a plain name for each array and each frame of each field; these take no further space.
///
/// A file is taken up again by replaying its frames, so the order in which this class allocates
/// space is part of the checkpoint's format.
class HdfSeries {
 public:
  /// Starts a file without frames.
  HdfSeries(std::filesystem::path file, const vtk::MeshOutput& constants,
            const std::vector<std::string>& field_names);
  /// Takes up such a file, and changes nothing before `resume`. Throws InputError if it is damaged,
  /// or another program has changed it.
  explicit HdfSeries(std::filesystem::path file);

  /// With a frame that a kill left all but counted.
  std::size_t frame_count() const { return frame_count_; }
  void resume();
  void append(double time, const std::vector<std::span<const double>>& fields);

  /// Paths inside the file, by number: XDMF cannot quote a user's name there.
  static std::string point_array_path(std::size_t array);
  static std::string cell_array_path(std::size_t array);
  static std::string field_path(std::size_t field, std::size_t frame);

 private:
  enum class Start { fresh, replay };

  /// A dataset under Steps. Its row for frame i is `first + i * step` in every column.
  struct Table {
    hdf5::GrowingArray array;
    std::int64_t first = 0;
    std::int64_t step = 0;
  };

  void attach(const std::filesystem::path& file, Start start);
  /// In a replay, the fields may be empty.
  void add_frame(double time, const std::vector<std::span<const double>>& fields);

  std::filesystem::path path_;
  std::int64_t vertex_count_ = 0;
  std::int64_t frame_count_ = 0;
  std::optional<hdf5::Appender> file_;
  hdf5::Address step_count_ = hdf5::no_address;
  std::optional<hdf5::ViewGroup> views_;
  std::vector<hdf5::GrowingArray> fields_;
  std::vector<Table> tables_;
  std::optional<hdf5::GrowingArray> times_;
};

}  // namespace surfheat
