#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/context.hpp"
#include "io/result/result_format.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct SolidCells;

/// The frames of a result, wherever they are kept. There is at least one.
class FrameSeries {
 public:
  virtual ~FrameSeries() = default;

  /// The .vtkhdf or the .pvd that it reads, or else a name for messages.
  const std::filesystem::path& file() const { return file_; }
  virtual int format_version() const { return result_format_version; }
  /// In seconds, one for each frame.
  const std::vector<double>& times() const { return times_; }
  const std::vector<std::string>& field_names() const { return field_names_; }

  /// The frame nearest to `time`, with a warning unless it is at that time; by default the last.
  /// Throws BadInput for a time outside the run.
  std::size_t frame_at(std::optional<double> time, Notices& notices) const;

  /// The surface with that frame's fields as its first point arrays. Throws BadInput.
  virtual Surface frame(std::size_t index) const = 0;
  /// One point array of a frame. Throws BadInput, which lists the fields if there is no such array.
  virtual DataArray field(std::size_t index, const std::string& name) const = 0;
  /// A solid's, or null. Throws BadInput, as does the next.
  virtual std::shared_ptr<const SolidCells> cells() const = 0;
  /// One of `field_names()` in those cells.
  virtual DataArray volume_field(std::size_t index, const std::string& name) const = 0;

  /// The text of summary.json, if there is one.
  virtual std::string summary() const = 0;

 protected:
  explicit FrameSeries(std::filesystem::path file) : file_(std::move(file)) {}

  void require_frame(std::size_t index) const;
  /// Returns its place among the fields.
  std::size_t require_volume_field(std::size_t index, const std::string& name) const;
  [[noreturn]] void refuse_field(const std::string& name) const;

  std::filesystem::path file_;
  std::vector<double> times_;
  std::vector<std::string> field_names_;
};

}  // namespace surfheat
