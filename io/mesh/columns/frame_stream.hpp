#pragma once

#include <bit>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "io/text/gzip.hpp"
#include "io/text/input_file.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// A file with a header and then one frame after another, as MGH and NIfTI are, gzipped or not. All
/// calls throw BadInput.
class FrameStream {
 public:
  explicit FrameStream(const std::filesystem::path& file);

  const InputFile& input() const { return file_; }
  bool is_packed() const { return inflater_.has_value(); }

  /// Fewer bytes at the end. Reaching it verifies the checksum.
  std::string take(std::size_t size);

  /// Throws unless the file has room for that many more items. Call it before allocating for them.
  void expect(std::size_t count, std::size_t item_size) const;

  /// Sets the values and the type of each column, from the next frames.
  void read_frames(std::size_t rows, ScalarType type, std::endian order,
                   std::span<DataArray> columns);

 private:
  [[noreturn]] void refuse_as_short() const;

  InputFile file_;
  std::optional<Inflater> inflater_;
  /// Of the next byte, once unpacked.
  std::size_t position_ = 0;
};

}  // namespace surfheat
