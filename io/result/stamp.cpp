#include "io/result/stamp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "io/hdf5/raw_file.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

constexpr std::string_view comment = "<!-- surfheat result, format_version ";

std::optional<std::int64_t> version_through_library(const std::filesystem::path& file) {
  try {
    return vtk::reading_hdf(
        file, [&] { return hdf5::integer_attribute(hdf5::open_file(file, true), version_field); });
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

/// Every run asks this of the files in its folder, so our own need no child process.
std::optional<std::int64_t> version_of_hdf(const std::filesystem::path& file) {
  try {
    return hdf5::RawFile(file).root_attribute(version_field);
  } catch (const hdf5::Error&) {
    return version_through_library(file);
  }
}

}  // namespace

std::string index_stamp() {
  return fmt::format("<?xml version=\"1.0\"?>\n{}{} -->\n", comment, result_format_version);
}

std::optional<int> stamped_version(const std::filesystem::path& file) {
  if (std::error_code ignored; !is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  if (has_extension(file, ".vtkhdf")) {
    if (const std::optional<std::int64_t> version = version_of_hdf(file)) {
      return static_cast<int>(std::min<std::int64_t>(*version, std::numeric_limits<int>::max()));
    }
    return std::nullopt;
  }
  const std::string start = first_bytes(file, 128);
  const std::size_t at = start.find(comment);
  if (at == std::string::npos) {
    return std::nullopt;
  }
  int version = 0;
  std::from_chars(start.data() + at + comment.size(), start.data() + start.size(), version);
  return version;
}

std::string run_id_in(const vtk::FieldData& fields) {
  const std::vector<std::string> texts = fields.text(run_field);
  return texts.empty() ? "" : texts.front();
}

}  // namespace surfheat
