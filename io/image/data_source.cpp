#include "io/image/data_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/image/file_bytes.hpp"
#include "io/image/header_text.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using Encoding = DataSource::Encoding;

fs::path beside(const fs::path& header, std::string_view name) {
  fs::path file = header.parent_path() / name;
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    throw BadInput(header, fmt::format("its data file {} is missing", file.string()));
  }
  return file;
}

/// `words` are a pattern such as slice%03d.raw, and the first number, the last and the step.
std::vector<fs::path> numbered_files(const fs::path& header,
                                     const std::vector<std::string_view>& words) {
  const std::string_view pattern = words[0];
  const std::size_t percent = pattern.find('%');
  const std::size_t letter = pattern.find_first_not_of("0123456789", percent + 1);
  const auto first = number_in<int>(words[1]);
  const auto last = number_in<int>(words[2]);
  const int step = words.size() > 3 ? number_in<int>(words[3]).value_or(0) : 1;
  if (letter == std::string_view::npos || pattern[letter] != 'd' || letter - percent > 3 ||
      pattern.rfind('%') != percent || !first || !last || step == 0) {
    throw BadInput(header, fmt::format("names its data files as \"{}\", where something like "
                                       "\"slice%03d.raw 1 40 1\" was expected",
                                       fmt::join(words, " ")));
  }
  const int width = number_in<int>(pattern.substr(percent + 1, letter - percent - 1)).value_or(1);
  std::vector<fs::path> files;
  for (std::int64_t i = *first; step > 0 ? i <= *last : i >= *last; i += step) {
    files.push_back(beside(header, fmt::format("{}{:0{}}{}", pattern.substr(0, percent), i, width,
                                               pattern.substr(letter + 1))));
  }
  return files;
}

std::string from_hex(const fs::path& file, std::string_view text) {
  std::string bytes;
  std::string digits;
  for (const char digit : text) {
    digits += trimmed({&digit, 1});
    if (digits.size() == 2) {
      unsigned char byte = 0;
      if (std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
        throw BadInput(file, "is corrupt: its data is not hexadecimal");
      }
      bytes += static_cast<char>(byte);
      digits.clear();
    }
  }
  return bytes;
}

std::string from_text(const fs::path& file, std::string_view text, ScalarType type,
                      std::endian order) {
  std::string bytes;
  BinaryWriter writer(bytes, order);
  while (!text.empty()) {
    for (const std::string_view word : split(take_line(text), " \t\r,")) {
      visit_scalar_type(type, [&](auto zero) {
        const auto number = number_in<decltype(zero)>(word);
        if (!number) {
          throw BadInput(file, fmt::format("is corrupt: \"{:.20}\" is not a value of the type "
                                           "that its header gives",
                                           word));
        }
        writer.write(*number);
      });
    }
  }
  return bytes;
}

/// Calls `use(stream)` with a stream that stands at the first of the `size` bytes of voxels among
/// one file's `bytes`.
template <class Use>
void with_voxel_stream(const DataSource& source, const fs::path& file, std::string_view bytes,
                       std::size_t size, ScalarType type, const Use& use) {
  const auto length = std::ssize(bytes);
  const std::int64_t start = source.start < 0 ? length + source.start : source.start;
  bytes.remove_prefix(std::clamp<std::int64_t>(start, 0, length));
  for (std::int64_t line = 0; line < source.skipped_lines && !bytes.empty(); ++line) {
    take_line(bytes);
  }
  std::int64_t skipped = source.skipped_bytes;
  bool packed = source.encoding == Encoding::deflate;
  std::string decoded;
  if (source.encoding == Encoding::text || source.encoding == Encoding::hex) {
    bytes.remove_prefix(std::clamp<std::int64_t>(skipped, 0, std::ssize(bytes)));
    skipped = 0;
    decoded = source.encoding == Encoding::hex ? from_hex(file, bytes)
                                               : from_text(file, bytes, type, source.order);
    bytes = decoded;
  } else if (packed && skipped < 0) {
    decoded = inflated(file, bytes);
    bytes = decoded;
    packed = false;
  }
  DataStream stream(file, bytes, packed);
  stream.skip(skipped < 0 ? bytes.size() - std::min(size, bytes.size()) : skipped);
  use(stream);
  stream.require_end();
}

}  // namespace

std::vector<fs::path> data_files(const fs::path& header, std::string_view field,
                                 std::string_view following) {
  const std::vector<std::string_view> words = split(field);
  std::vector<fs::path> files;
  if (!words.empty() && words[0] == "LIST") {
    for (const std::string_view name : split(following, "\r\n")) {
      files.push_back(beside(header, trimmed(name)));
    }
  } else if (words.size() >= 3 && words[0].find('%') != std::string_view::npos) {
    files = numbered_files(header, words);
  } else if (!words.empty()) {
    files.push_back(beside(header, field));
  }
  if (files.empty()) {
    throw BadInput(header, "is truncated or corrupt: it names no data file");
  }
  return files;
}

Voxels read_voxels(const DataSource& source, std::size_t count, ScalarType type) {
  const std::size_t size = count * size_of(type);
  Voxels voxels;
  const auto read_all = [&](DataStream& stream) {
    voxels = read_voxels(stream, count, type, source.order);
  };
  if (source.files.empty()) {
    with_voxel_stream(source, source.header, source.attached, size, type, read_all);
  } else if (source.files.size() == 1) {
    const fs::path& file = source.files.front();
    with_voxel_stream(source, file, FileBytes(file).view(), size, type, read_all);
  } else {
    if (count % source.files.size() != 0) {
      throw BadInput(source.header,
                     fmt::format("is truncated or corrupt: {} data files cannot share {} voxels",
                                 source.files.size(), count));
    }
    const std::size_t share = size / source.files.size();
    std::string joined;
    for (const fs::path& file : source.files) {
      with_voxel_stream(source, file, FileBytes(file).view(), share, type,
                        [&](DataStream& stream) { joined += stream.take(share); });
    }
    DataStream stream(source.header, joined, false);
    read_all(stream);
  }
  return voxels;
}

}  // namespace surfheat
