#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mesh/notices.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Whether `path` is a folder that a run wrote to, or the result.vtkhdf, .xdmf or .pvd in one. A
/// VTKHDF mesh from elsewhere is no result.
bool is_result(const std::filesystem::path& path);

/// Reads what `open_result` wrote, as far as it had got, and without frames that a power cut has
/// spoilt. It holds no file open.
class ResultReader {
 public:
  /// Throws InputError if `path` is no result, has no frame, or has a newer format.
  explicit ResultReader(const std::filesystem::path& path);

  /// The .vtkhdf or the .pvd that it reads.
  const std::filesystem::path& file() const { return file_; }
  int format_version() const { return format_version_; }
  /// In seconds, one for each frame.
  const std::vector<double>& times() const { return times_; }
  const std::vector<std::string>& field_names() const { return field_names_; }

  /// The frame nearest to `time`, with a warning unless it is at that time; by default the last.
  /// Throws InputError for a time outside the run.
  std::size_t frame_at(std::optional<double> time, Notices& notices) const;

  /// The surface with that frame's fields as its first point arrays. Throws InputError.
  Surface frame(std::size_t index) const;

  /// One point array of a frame. From a .vtkhdf it reads nothing else. Throws InputError, which
  /// lists the fields if there is no such array.
  DataArray field(std::size_t index, const std::string& name) const;

 private:
  void require_frame(std::size_t index) const;
  void open_vtkhdf();
  void open_pvd();

  std::filesystem::path file_;
  int format_version_ = 0;
  /// An unfinished .vtkhdf that has lost its end. Each of its frames has then been checked.
  bool is_cut_short_ = false;
  std::vector<double> times_;
  std::vector<std::string> field_names_;
  /// Empty for a .vtkhdf.
  std::vector<std::filesystem::path> frame_files_;
};

}  // namespace surfheat
