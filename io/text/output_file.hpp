#pragma once

#include <bit>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <utility>

#include "io/text/value_writer.hpp"

namespace surfheat {

/// A file being written piece by piece, so that it never has to fit in memory.
class OutputFile {
 public:
  OutputFile(std::filesystem::path file, std::ostream& stream)
      : file_(std::move(file)), stream_(&stream) {}

  /// The name that the file will have.
  const std::filesystem::path& file() const { return file_; }

  void write(std::string_view bytes);

  /// Writes, in order, the rows that `fill(row, i)` makes for each i in [0, count): words, or bytes
  /// if there is a byte order. `fill` runs on several threads.
  void write_rows(Index count, std::optional<std::endian> order,
                  const std::function<void(ValueWriter&, Index)>& fill);

 private:
  std::filesystem::path file_;
  std::ostream* stream_;
};

/// Replaces `file` with what `write` gives, whole or not at all, even after a power cut.
void write_in_pieces(const std::filesystem::path& file,
                     const std::function<void(OutputFile&)>& write);

}  // namespace surfheat
