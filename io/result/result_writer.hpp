#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/result/result_format.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct SolidCells;

/// Writes a time series on one surface. After each `append`, the files on disk are whole and hold
/// every frame so far.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  /// `fields` are in the order of the names given at opening. Each has `components_of` its name
  /// for one vertex after another. For a solid, the same follow again, for its cells.
  virtual void append(double time, const std::vector<std::span<const double>>& fields) = 0;

  /// Closes the files, and waits until the disk has them.
  virtual void finish() = 0;
};

/// How a run goes on in the files of an earlier one. Frames that a file holds already stay as they
/// are, and appending them again does nothing.
struct Continuation {
  /// Of all frames, written or not.
  std::vector<double> times;
  /// The first that will be appended. Every file holds all before it.
  std::size_t next_frame = 0;
  /// How many frames are known to have reached the disk. A later one is dropped, unless the file
  /// can prove it whole.
  std::size_t synced_frames = 0;
};

/// Starts result.vtkhdf, result.xdmf and result.pvd, as `formats` asks, in a folder that exists.
/// The index result.xdmf needs result.vtkhdf, and brings it along. The surface's arrays are stored
/// once, beside the mesh; a point array gives way to a later one or a field of the same name.
/// New files bear `run_id`. Other programs can read the first `planned_frames` as they come.
/// With a solid's `cells`, it starts volume.vtkhdf too, and its index beside result.xdmf.
/// They and `surface` must outlive the writer. A failure to write throws, with the file's name.
std::unique_ptr<ResultWriter> open_result(
    const std::filesystem::path& folder, const Surface& surface,
    const std::vector<std::string>& field_names, const std::vector<ResultFormat>& formats,
    const std::optional<Continuation>& continuation = {}, const std::string& run_id = "",
    std::size_t planned_frames = 0, const SolidCells* cells = nullptr);

/// How many frames each of the files for these formats would keep: none if it is missing. Throws
/// BadInput if one cannot be continued, or bears another `run_id`. Changes nothing.
std::vector<std::size_t> frames_held(const std::filesystem::path& folder,
                                     const std::vector<ResultFormat>& formats,
                                     const Continuation& continuation,
                                     const std::string& run_id = "");

/// The same for volume.vtkhdf.
std::size_t volume_frames_held(const std::filesystem::path& folder,
                               const Continuation& continuation, const std::string& run_id);

}  // namespace surfheat
