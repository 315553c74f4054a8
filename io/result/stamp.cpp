#include "io/result/stamp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "io/hdf5/crash_guard.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/mesh/vtk/xml_reader.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

constexpr std::string_view comment = "<!-- surfheat result, format_version ";

std::optional<int> version_of_hdf(const std::filesystem::path& file) {
  const hdf5::GuardedReading guard(file);
  const auto read = [&] {
    return hdf5::integer_attribute(hdf5::open_file(file, true), version_field);
  };
  try {
    if (const auto version = hdf5::with_causes(read)) {
      return static_cast<int>(std::min<std::int64_t>(*version, std::numeric_limits<int>::max()));
    }
    return std::nullopt;
  } catch (const hdf5::Error&) {
    return std::nullopt;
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
    return version_of_hdf(file);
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

std::string stamped_run(const std::filesystem::path& file) {
  const auto read_hdf = [&] { return vtk::read_hdf_fields(hdf5::open_file(file, true)); };
  const vtk::FieldData fields = has_extension(file, ".vtkhdf") ? vtk::reading_hdf(file, read_hdf)
                                                               : vtk::read_xml_fields(file);
  const std::vector<std::string> texts = fields.text(run_field);
  return texts.empty() ? "" : texts.front();
}

}  // namespace surfheat
