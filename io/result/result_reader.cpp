#include "io/result/result_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <tuple>

#include "core/errors.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/mesh/vtk/xml_reader.hpp"
#include "io/result/checkpoint.hpp"
#include "io/result/frame_checksums.hpp"
#include "io/result/result_files.hpp"
#include "io/result/stamp.hpp"
#include "io/result/volume_file.hpp"
#include "io/text/files.hpp"
#include "io/text/numbers.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// The file that holds or lists the frames.
fs::path main_file(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return path / (fs::exists(path / vtkhdf_file_name, ignored) ? vtkhdf_file_name : pvd_file_name);
  }
  if (path.filename() == volume_file_name && stamped_version(path)) {
    return main_file(absolute(path).parent_path());
  }
  if (has_extension(path, ".xdmf") && stamped_version(path)) {
    return path.parent_path() / vtkhdf_file_name;
  }
  return path;
}

/// Of a run that has not ended: the frames that a power cut cannot have touched.
std::optional<std::size_t> synced_frames_of(const fs::path& file) {
  const fs::path checkpoint = file.parent_path() / checkpoint_file_name;
  if (is_result_file(file.parent_path() / summary_file_name) || !is_result_file(checkpoint)) {
    return std::nullopt;
  }
  try {
    return read_checkpoint(checkpoint).next_frame;
  } catch (const BadInput&) {
    return 0;
  }
}

bool has_its_length(const fs::path& file) {
  try {
    hdf5::open_file(file);
    return true;
  } catch (const H5::Exception&) {
    return false;
  }
}

/// None for a file that only HDF5 can read.
std::optional<std::uint64_t> raw_inode(const fs::path& file) {
  try {
    return hdf5::RawFile(file).inode();
  } catch (const hdf5::Error&) {
    return std::nullopt;
  }
}

}  // namespace

struct ResultReader::Chunks {
  const vtk::ChunkedArray* find(const std::string& name) const {
    const auto found = std::ranges::find(arrays, name, &vtk::ChunkedArray::name);
    return found == arrays.end() ? nullptr : &*found;
  }

  /// Of the file in which the addresses hold.
  std::uint64_t inode;
  std::vector<vtk::ChunkedArray> arrays;
};

/// It is read when it is first needed.
struct ResultReader::Interior {
  std::mutex mutex;
  std::shared_ptr<const SolidCells> cells;
};

bool is_result(const fs::path& path) {
  const fs::path file = main_file(path);
  std::error_code ignored;
  // A damaged file in a result's folder is still a result, and opening it will say what is wrong.
  return stamped_version(path) || (file != path && fs::exists(file, ignored));
}

ResultReader::ResultReader(const fs::path& path) : FrameSeries(main_file(path)) {
  if (std::error_code ignored; fs::is_directory(path, ignored) && !fs::exists(file_, ignored)) {
    throw BadInput(path, fmt::format("is not a result: it holds neither {} nor {}",
                                     vtkhdf_file_name, pvd_file_name));
  }
  require_readable(file_);
  const std::optional<int> version = stamped_version(file_);
  if (!version) {
    throw BadInput(file_, "is not a result that surfheat wrote, or is truncated or corrupt");
  }
  if (*version > result_format_version) {
    throw BadInput(file_, fmt::format("has format_version {}, but this surfheat reads only up "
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
    throw BadInput(file_, "holds no frame: its run stopped, or has not got that far");
  }
}

Surface ResultReader::frame(std::size_t index) const {
  require_frame(index);
  Notices unheard;
  if (!frame_files_.empty()) {
    return to_surface(vtk::read_xml(frame_files_[index]), unheard);
  }
  vtk::Content content = vtk::reading_hdf(file_, [&] {
    const auto step = static_cast<std::int64_t>(index);
    return vtk::read_hdf_step(hdf5::open_file(file_, is_cut_short_), file_, step);
  });
  content.file = file_;
  return to_surface(std::move(content), unheard);
}

DataArray ResultReader::field(std::size_t index, const std::string& name) const {
  require_frame(index);
  if (const vtk::ChunkedArray* stored = chunks_ ? chunks_->find(name) : nullptr) {
    DataArray direct{name, std::vector<double>(stored->rows * stored->columns), stored->columns};
    if (read_directly(index, name, direct.values)) {
      return direct;
    }
  }
  std::optional<DataArray> array;
  if (frame_files_.empty()) {
    array = vtk::reading_hdf(file_, [&] {
      const auto step = static_cast<std::int64_t>(index);
      return vtk::read_hdf_point_array(hdf5::open_file(file_, is_cut_short_), file_, step, name);
    });
  } else if (const Surface surface = frame(index);
             const DataArray* found = find_array(surface.point_arrays, name)) {
    array = *found;
  }
  if (!array) {
    refuse_field(name);
  }
  return std::move(*array);
}

bool ResultReader::read_directly(std::size_t index, const std::string& name,
                                 std::span<double> values) const {
  require_frame(index);
  const vtk::ChunkedArray* stored = chunks_ ? chunks_->find(name) : nullptr;
  if (stored == nullptr) {
    return false;
  }
  try {
    const hdf5::RawFile file(file_);
    if (file.inode() != chunks_->inode) {
      return false;
    }
    file.read_chunk(stored->dataset, static_cast<std::int64_t>(index) * stored->rows,
                    std::as_writable_bytes(values));
    return true;
  } catch (const hdf5::Error&) {
    return false;
  }
}

std::shared_ptr<const SolidCells> ResultReader::cells() const {
  if (!interior_) {
    return nullptr;
  }
  const std::scoped_lock lock(interior_->mutex);
  if (!interior_->cells) {
    interior_->cells = std::make_shared<const SolidCells>(
        read_volume_cells(file_.parent_path() / volume_file_name, run_id_));
  }
  return interior_->cells;
}

DataArray ResultReader::volume_field(std::size_t index, const std::string& name) const {
  require_volume_field(index, name);
  const fs::path file = file_.parent_path() / volume_file_name;
  DataArray array{name, read_volume_field(file, index, name), components_of(name)};
  if (array.values.size() != cells()->keys.size() * array.components) {
    throw BadInput(file, "is corrupt: its field " + name + " does not fit its cells");
  }
  return array;
}

std::string ResultReader::summary() const {
  const fs::path summary = file_.parent_path() / summary_file_name;
  return fs::exists(summary) ? read_bytes(summary) : "";
}

void ResultReader::take_fields(const vtk::FieldData& fields) {
  field_names_ = fields.text(names_field);
  run_id_ = run_id_in(fields);
  interior_ = fields.text(volume_file_field).empty() ? nullptr : std::make_shared<Interior>();
}

void ResultReader::open_vtkhdf() {
  const std::optional<std::size_t> synced = synced_frames_of(file_);
  const std::optional<std::uint64_t> inode = raw_inode(file_);
  vtk::FieldData fields;
  std::vector<vtk::ChunkedArray> arrays;
  std::tie(is_cut_short_, times_, fields, arrays) = vtk::reading_hdf(file_, [&] {
    const bool can_prove = synced && hdf5::open_file(file_, true).nameExists(checksum_table);
    const bool is_cut_short = can_prove && !has_its_length(file_);
    const H5::H5File file = hdf5::open_file(file_, is_cut_short);
    std::vector<double> times;
    if (can_prove) {
      const auto count =
          static_cast<std::int64_t>(count_sound_frames(file, is_cut_short ? 0 : *synced));
      times = hdf5::read_rows(file.openDataSet("VTKHDF/Steps/Values"), 0, count);
    } else {
      times = vtk::read_hdf_times(file);
    }
    return std::tuple{is_cut_short, times, vtk::read_hdf_fields(file),
                      vtk::find_chunked_arrays(file, std::ssize(times))};
  });
  take_fields(fields);
  if (inode) {
    chunks_ = std::make_shared<const Chunks>(Chunks{*inode, std::move(arrays)});
  }
}

void ResultReader::open_pvd() {
  const XmlElement index = parse_xml(InputFile(file_), "DataArray");
  for (const XmlElement& entry : index.child("Collection").children) {
    const std::string_view text = entry.attribute("timestep");
    const std::optional<double> time = parse_number(text);
    if (!time) {
      throw BadInput(file_, fmt::format("is corrupt: \"{}\" is no time", text));
    }
    times_.push_back(*time);
    frame_files_.push_back(file_.parent_path() / entry.attribute("file"));
  }
  if (!frame_files_.empty()) {
    take_fields(vtk::read_xml_fields(frame_files_.front()));
  }
}

}  // namespace surfheat
