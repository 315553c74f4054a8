#pragma once

#include <memory>
#include <string_view>

#include "io/text/output_file.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace surfheat {

/// What is looked for. Measured floats repeat little else than runs of one byte, which are found in
/// half the time.
enum class GzipRepeats { any, runs };

/// Writes one gzip member with zlib, packed for speed.
class GzipWriter {
 public:
  explicit GzipWriter(OutputFile& output, GzipRepeats repeats = GzipRepeats::any);

  void write(std::string_view bytes);
  /// Nothing may be written afterwards.
  void finish();

 private:
  void pack(std::string_view bytes, int flush);

  OutputFile* output_;
  std::shared_ptr<z_stream_s> stream_;
};

}  // namespace surfheat
