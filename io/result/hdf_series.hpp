#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/result/series_content.hpp"

namespace surfheat {

/// Writes result.vtkhdf or volume.vtkhdf, which is whole at every moment. Beside the group VTKHDF
/// it keeps, for XDMF readers, a plain name for each array and each frame of each field; these take
/// no further space.
///
/// A file is taken up again by replaying its frames, so the order in which this class allocates
/// space is part of the checkpoint's format.
class HdfSeries {
 public:
  /// Starts a file without frames. Readers can follow it up to the `planned` number of them.
  HdfSeries(std::filesystem::path file, const SeriesContent& constants,
            const std::vector<std::string>& field_names, std::size_t planned);
  /// Takes up such a file after the frames that `held_in` counts, and drops any others.
  HdfSeries(std::filesystem::path file, std::size_t synced, std::size_t planned);
  ~HdfSeries();

  struct Held {
    /// Those that are sound.
    std::size_t frames = 0;
    std::string run_id;
  };

  /// The first `synced` frames are known to have reached the disk. Throws BadInput if the file is
  /// damaged before their end, or another program has changed it.
  static Held held_in(const std::filesystem::path& file, std::size_t synced, std::size_t planned);

  std::size_t frame_count() const;
  void append(double time, const std::vector<std::span<const double>>& fields);

  /// Paths inside the file, by number: XDMF cannot quote a user's name there.
  static std::string point_array_path(std::size_t array);
  static std::string cell_array_path(std::size_t array);
  static std::string field_path(std::size_t field, std::size_t frame);

 private:
  struct Layout;
  struct Survey;
  class Frames;

  static Survey survey(const std::filesystem::path& file, std::size_t synced, std::size_t planned);
  /// `file` is `path_`, or a new one under a temporary name.
  void take_up(const std::filesystem::path& file, const Layout& layout, std::size_t kept,
               std::size_t planned);

  std::filesystem::path path_;
  std::unique_ptr<Frames> frames_;
};

}  // namespace surfheat
