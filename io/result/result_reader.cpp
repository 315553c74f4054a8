#include "io/result/result_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/mesh/vtk/xml_reader.hpp"
#include "io/result/result_files.hpp"
#include "io/result/stamp.hpp"
#include "io/text/files.hpp"
#include "io/text/numbers.hpp"
#include "io/text/xml.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// The file that holds or lists the frames.
fs::path main_file(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return path / (fs::exists(path / vtkhdf_file_name, ignored) ? vtkhdf_file_name : pvd_file_name);
  }
  if (has_extension(path, ".xdmf") && stamped_version(path)) {
    return path.parent_path() / vtkhdf_file_name;
  }
  return path;
}

}  // namespace

bool is_result(const fs::path& path) {
  const fs::path file = main_file(path);
  std::error_code ignored;
  // A damaged file in a result's folder is still a result, and opening it will say what is wrong.
  return stamped_version(path) || (file != path && fs::exists(file, ignored));
}

ResultReader::ResultReader(const fs::path& path) : file_(main_file(path)) {
  if (std::error_code ignored; fs::is_directory(path, ignored) && !fs::exists(file_, ignored)) {
    throw InputError(path, fmt::format("is not a result: it holds neither {} nor {}",
                                       vtkhdf_file_name, pvd_file_name));
  }
  require_readable(file_);
  const std::optional<int> version = stamped_version(file_);
  if (!version) {
    throw InputError(file_, "is not a result that surfheat wrote, or is truncated or corrupt");
  }
  if (*version > result_format_version) {
    throw InputError(file_, fmt::format("has format_version {}, but this surfheat reads only up "
                                        "to {}. Use a newer surfheat",
                                        *version, result_format_version));
  }
  format_version_ = *version;
  if (has_extension(file_, ".vtkhdf")) {
    open_vtkhdf();
  } else {
    open_pvd();
  }
  if (times_.empty()) {
    throw InputError(file_, "holds no frame: its run stopped, or has not got that far");
  }
}

std::size_t ResultReader::frame_at(std::optional<double> time, Notices& notices) const {
  const double wanted = time.value_or(times_.back());
  // Lets a time be typed with the six digits that are shown.
  const double slack = 1e-5 * std::abs(wanted);
  if (wanted < times_.front() - slack || wanted > times_.back() + slack) {
    throw InputError(file_, fmt::format("there is no frame at {:g} s: they run from {:g} to {:g} s",
                                        wanted, times_.front(), times_.back()));
  }
  const auto nearest =
      std::ranges::min_element(times_, {}, [&](double other) { return std::abs(other - wanted); });
  if (std::abs(*nearest - wanted) > slack) {
    notices.warn(
        fmt::format("no frame is at {:g} s; took the nearest, at {:g} s", wanted, *nearest));
  } else if (!time) {
    notices.note(fmt::format("took the last frame, at {:g} s", wanted));
  }
  return static_cast<std::size_t>(nearest - times_.begin());
}

void ResultReader::require_frame(std::size_t index) const {
  if (index >= times_.size()) {
    throw InputError(file_, fmt::format("has no frame {}, only {} frames", index, times_.size()));
  }
}

Surface ResultReader::frame(std::size_t index) const {
  require_frame(index);
  Notices unheard;
  if (!frame_files_.empty()) {
    return to_surface(vtk::read_xml(frame_files_[index]), unheard);
  }
  return vtk::reading_hdf(file_, [&] {
    const auto step = static_cast<std::int64_t>(index);
    return to_surface(vtk::read_hdf_step(hdf5::File::open(file_), file_, step), unheard);
  });
}

DataArray ResultReader::field(std::size_t index, const std::string& name) const {
  require_frame(index);
  std::optional<DataArray> array;
  if (frame_files_.empty()) {
    array = vtk::reading_hdf(file_, [&] {
      const auto step = static_cast<std::int64_t>(index);
      return vtk::read_hdf_point_array(hdf5::File::open(file_), file_, step, name);
    });
  } else if (const Surface surface = frame(index);
             const DataArray* found = find_array(surface.point_arrays, name)) {
    array = *found;
  }
  if (!array) {
    throw InputError(file_, fmt::format("has no field \"{}\"; its fields are {}", name,
                                        fmt::join(field_names_, ", ")));
  }
  return std::move(*array);
}

void ResultReader::open_vtkhdf() {
  vtk::reading_hdf(file_, [&] {
    const hdf5::File file = hdf5::File::open(file_);
    times_ = vtk::read_hdf_times(file);
    field_names_ = vtk::read_hdf_fields(file).text(names_field);
  });
}

void ResultReader::open_pvd() {
  const XmlElement index = parse_xml(InputFile(file_), "DataArray");
  for (const XmlElement& entry : index.child("Collection").children) {
    const std::string_view text = entry.attribute("timestep");
    const std::optional<double> time = parse_number(text);
    if (!time) {
      throw InputError(file_, fmt::format("is corrupt: \"{}\" is no time", text));
    }
    times_.push_back(*time);
    frame_files_.push_back(file_.parent_path() / entry.attribute("file"));
  }
  if (!frame_files_.empty()) {
    field_names_ = vtk::read_xml_fields(frame_files_.front()).text(names_field);
  }
}

}  // namespace surfheat
