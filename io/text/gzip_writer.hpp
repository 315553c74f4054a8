#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/text/output_file.hpp"

namespace surfheat {

/// What is looked for. Measured floats repeat little else than runs of one byte, which are found in
/// half the time.
enum class GzipRepeats { any, runs };

/// Writes one gzip member, in pieces that are packed on all threads. The bytes written do not
/// depend on the number of threads.
class GzipWriter {
 public:
  /// `filler` is a short value that most of the data repeats, from the start of each `write` on.
  /// Long runs of it cost next to no time.
  GzipWriter(OutputFile& output, std::string_view filler, GzipRepeats repeats = GzipRepeats::any);

  void write(std::string_view bytes);
  /// Nothing may be written afterwards.
  void finish();

 private:
  struct Piece {
    std::string packed;
    std::uint32_t checksum = 0;
    std::size_t size = 0;
  };

  Piece pack(std::string_view bytes) const;

  OutputFile* output_;
  GzipRepeats repeats_;
  /// As long as a whole piece.
  std::string filler_;
  Piece packed_filler_;
  std::uint32_t checksum_ = 0;
  std::size_t size_ = 0;
};

}  // namespace surfheat
