#include "io/result/hdf_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/hdf5/crash_guard.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/result/result_format.hpp"
#include "io/result/stamp.hpp"
#include "io/text/binary.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t table_chunk_rows = 256;
/// HDF5's chunks must stay under 4 GiB.
constexpr std::int64_t largest_chunk_values = (1 << 29) - 1;
constexpr const char* view_group = "/XDMF/Frames";

/// A table under Steps whose rows are all alike.
struct FixedTable {
  const char* name;
  int columns;
  int value;
};

constexpr std::array<FixedTable, 5> fixed_tables{{{"PartOffsets", 1, 0},
                                                  {"NumberOfParts", 1, 1},
                                                  {"PointOffsets", 1, 0},
                                                  {"CellOffsets", 4, 0},
                                                  {"ConnectivityIdOffsets", 4, 0}}};

std::string constant_path(std::string_view section, std::size_t array) {
  return fmt::format("/XDMF/{}_{}", section, array);
}

/// They sort in the order of writing.
std::string view_name(std::size_t field, std::size_t frame) {
  return fmt::format("{:09}_{:05}", frame, field);
}

/// Of the points, the triangles with their offsets, and the arrays.
std::int64_t bytes_of(const vtk::MeshOutput& constants) {
  std::size_t bytes = 8 * (3 * constants.mesh.points.size() + 4 * constants.mesh.triangles.size());
  for (const auto* arrays : {&constants.point_arrays, &constants.cell_arrays}) {
    for (const vtk::ArraySource& array : *arrays) {
      bytes += array.rows * array.components * size_of(array.type);
    }
  }
  return static_cast<std::int64_t>(bytes);
}

void add_constants(const hdf5::File& file, const std::string& section,
                   const std::vector<vtk::ArraySource>& arrays) {
  const hdf5::Group group = file.group("VTKHDF/" + section);
  const hdf5::Group offsets = file.group("VTKHDF/Steps/" + section + "Offsets");
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    offsets.add_growing_dataset(group.free_name(arrays[i].name), ScalarType::int64,
                                table_chunk_rows);
    file.add_link(constant_path(section, i), write_hdf_array(group, arrays[i]));
  }
}

void lay_out(const hdf5::File& file, const vtk::MeshOutput& constants,
             const std::vector<std::string>& field_names) {
  file.set_attribute(version_field, result_format_version);
  // Inside VTKHDF, field data would have to be repeated for every step.
  vtk::write_hdf_fields(file, constants.fields);
  file.add_group("XDMF");
  file.add_plain_group(view_group);
  const hdf5::Group root = vtk::write_hdf_mesh(file, constants.mesh);
  const hdf5::Group steps = root.add_group("Steps");
  steps.set_attribute("NSteps", 0);
  steps.add_growing_dataset("Values", ScalarType::float64, table_chunk_rows);
  for (const FixedTable& table : fixed_tables) {
    steps.add_growing_dataset(table.name, ScalarType::int64, table_chunk_rows, table.columns);
  }
  const hdf5::Group offsets = steps.add_group("PointDataOffsets");
  steps.add_group("CellDataOffsets");

  const hdf5::Group point_data = root.group("PointData");
  for (const std::string& name : field_names) {
    const std::string stored_as = point_data.free_name(name);
    const int columns = components_of(name);
    // A chunk is a frame, so each frame is one write and one read.
    const std::int64_t chunk_rows =
        std::clamp<std::int64_t>(constants.mesh.vertex_count(), 1, largest_chunk_values / columns);
    vtk::keep_name(
        point_data.add_growing_dataset(stored_as, ScalarType::float64, chunk_rows, columns),
        stored_as, name);
    offsets.add_growing_dataset(stored_as, ScalarType::int64, table_chunk_rows);
  }
  add_constants(file, "PointData", constants.point_arrays);
  add_constants(file, "CellData", constants.cell_arrays);
}

}  // namespace

HdfSeries::HdfSeries(fs::path file, const vtk::MeshOutput& constants,
                     const std::vector<std::string>& field_names)
    : path_(std::move(file)) {
  vtk::writing_hdf(path_, [&] {
    replace_file(path_, [&](const fs::path& temporary) {
      hdf5::File hdf = hdf5::File::create(temporary);
      hdf.reserve(bytes_of(constants));
      lay_out(hdf, constants, field_names);
      hdf.finish();
      attach(temporary, Start::fresh);
    });
  });
}

HdfSeries::HdfSeries(fs::path file) : path_(std::move(file)) {
  try {
    const hdf5::GuardedReading guard(path_);
    attach(path_, Start::replay);
    const std::int64_t counted = file_->number_at(step_count_);
    const std::vector<std::span<const double>> no_values(fields_.size());
    while (file_->is_behind() && frame_count_ <= counted) {
      add_frame(0, no_values);
    }
    if (!file_->has_caught_up() || frame_count_ < counted) {
      throw hdf5::Error("it is damaged, or another program has changed it");
    }
  } catch (const hdf5::Error& error) {
    throw InputError(path_, std::string("no frame can be added to it: ") + error.what());
  }
}

void HdfSeries::resume() {
  vtk::writing_hdf(path_, [&] { file_->end_replay(); });
}

void HdfSeries::append(double time, const std::vector<std::span<const double>>& fields) {
  vtk::writing_hdf(path_, [&] { add_frame(time, fields); });
}

std::string HdfSeries::point_array_path(std::size_t array) {
  return constant_path("PointData", array);
}

std::string HdfSeries::cell_array_path(std::size_t array) {
  return constant_path("CellData", array);
}

std::string HdfSeries::field_path(std::size_t field, std::size_t frame) {
  return fmt::format("{}/{}", view_group, view_name(field, frame));
}

void HdfSeries::attach(const fs::path& file, Start start) {
  const hdf5::File hdf = hdf5::File::open(file);
  const hdf5::Group steps = hdf.group("VTKHDF/Steps");
  vertex_count_ = hdf.dataset("VTKHDF/Points").rows();
  const std::int64_t field_count = hdf.group("FieldData").dataset(names_field).rows();

  hdf5::Appender& appender = file_.emplace(file);
  step_count_ = appender.attribute_value(steps.address());
  const hdf5::Address views = hdf.group(view_group).address();
  if (start == Start::replay) {
    appender.start_replay(hdf5::ViewGroup::origin(appender, views));
  }
  views_.emplace(appender, views);
  times_.emplace(appender, steps.dataset("Values").address());
  for (const FixedTable& table : fixed_tables) {
    tables_.push_back({{appender, steps.dataset(table.name).address()}, table.value});
  }
  for (const char* section : {"PointDataOffsets", "CellDataOffsets"}) {
    const hdf5::Group offsets = steps.group(section);
    for (const std::string& name : offsets.names()) {
      // The fields come first. For the constant arrays, every step starts at row 0.
      const bool is_field = std::ssize(fields_) < field_count;
      if (is_field) {
        fields_.emplace_back(appender, hdf.group("VTKHDF/PointData").dataset(name).address());
      }
      tables_.push_back(
          {{appender, offsets.dataset(name).address()}, 0, is_field ? vertex_count_ : 0});
    }
  }
  appender.commit();
}

void HdfSeries::add_frame(double time, const std::vector<std::span<const double>>& fields) {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const std::string_view bytes = bytes_in(fields[i]);
    hdf5::Address values = fields_[i].append(vertex_count_, bytes);
    if (values == hdf5::no_address) {
      // A frame beyond 4 GiB lies in pieces, so its view needs a copy.
      values = file_->allocate(vertex_count_ * fields_[i].row_bytes());
      file_->put(values, bytes);
    }
    views_->add(view_name(i, frame_count_), values, vertex_count_, fields_[i].columns());
  }
  for (auto& [array, first, step] : tables_) {
    const std::vector<std::int64_t> row(array.columns(), first + step * frame_count_);
    array.append(1, bytes_in(std::span(row)));
  }
  // Readers go by the count, or else by the times, so these change last.
  times_->append(1, bytes_in(std::span<const double>(&time, 1)));
  file_->amend(step_count_, hdf5::encoded(++frame_count_));
  file_->commit();
}

}  // namespace surfheat
