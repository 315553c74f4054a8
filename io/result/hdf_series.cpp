#include "io/result/hdf_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/result/result_format.hpp"
#include "io/result/stamp.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

constexpr std::int64_t table_chunk_rows = 256;
/// HDF5's chunks must stay under 4 GiB.
constexpr std::int64_t largest_chunk_values = 1 << 28;
/// More than a frame adds to one dataset beside its values: a table's chunk, and index nodes.
constexpr std::int64_t bookkeeping_bytes = 1 << 15;

std::string constant_path(std::string_view section, std::size_t array) {
  return fmt::format("/XDMF/{}_{}", section, array);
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

}  // namespace

HdfSeries::HdfSeries(std::filesystem::path file, const vtk::MeshOutput& constants,
                     const std::vector<std::string>& field_names)
    : path_(std::move(file)), vertex_count_(constants.mesh.vertex_count()) {
  vtk::writing_hdf(path_, [&] {
    replace_file(path_, [&](const std::filesystem::path& temporary) {
      file_ = hdf5::File::create(temporary);
      file_->reserve(bytes_of(constants));
      lay_out(constants, field_names);
      file_->flush();
    });
  });
}

void HdfSeries::append(double time, const std::vector<std::span<const double>>& fields) {
  vtk::writing_hdf(path_, [&] {
    std::int64_t bytes = std::ssize(tables_) * bookkeeping_bytes;
    for (const std::span<const double> field : fields) {
      bytes += 8 * std::ssize(field) + bookkeeping_bytes;
    }
    file_->reserve(bytes);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      fields_[i].append(fields[i]);
      file_->add_view(field_path(i, frame_count_), fields_[i], frame_count_ * vertex_count_,
                      vertex_count_);
    }
    // The first table holds the times.
    tables_.front().first = time;
    for (const auto& [dataset, first, step] : tables_) {
      dataset.append(
          std::vector(dataset.columns(), first + step * static_cast<double>(frame_count_)));
    }
    // Readers go by the count, so it changes only once the frame is in the file.
    file_->flush();
    file_->group("VTKHDF/Steps").set_attribute("NSteps", ++frame_count_);
    file_->flush();
  });
}

void HdfSeries::finish() {
  fields_.clear();
  tables_.clear();
  vtk::writing_hdf(path_, [&] { file_->finish(); });
}

std::string HdfSeries::point_array_path(std::size_t array) {
  return constant_path("PointData", array);
}

std::string HdfSeries::cell_array_path(std::size_t array) {
  return constant_path("CellData", array);
}

std::string HdfSeries::field_path(std::size_t field, std::size_t frame) {
  return fmt::format("/XDMF/Field_{}_{}", field, frame);
}

void HdfSeries::lay_out(const vtk::MeshOutput& constants,
                        const std::vector<std::string>& field_names) {
  file_->set_attribute(version_field, result_format_version);
  // Inside VTKHDF, field data would have to be repeated for every step.
  vtk::write_hdf_fields(*file_, constants.fields);
  file_->add_group("XDMF");
  const hdf5::Group root = vtk::write_hdf_mesh(*file_, constants.mesh);
  const hdf5::Group steps = root.add_group("Steps");
  steps.set_attribute("NSteps", 0);
  tables_.push_back({steps.add_growing_dataset("Values", ScalarType::float64, table_chunk_rows)});
  add_table(steps, "PartOffsets", 0, 0);
  add_table(steps, "NumberOfParts", 1, 0);
  add_table(steps, "PointOffsets", 0, 0);
  add_table(steps, "CellOffsets", 0, 0, 4);
  add_table(steps, "ConnectivityIdOffsets", 0, 0, 4);
  const hdf5::Group offsets = steps.add_group("PointDataOffsets");
  steps.add_group("CellDataOffsets");

  const hdf5::Group point_data = root.group("PointData");
  for (const std::string& name : field_names) {
    const std::string stored_as = point_data.free_name(name);
    const int columns = components_of(name);
    // A chunk is a frame, so each frame is one write and one read.
    fields_.push_back(point_data.add_growing_dataset(
        stored_as, ScalarType::float64,
        std::clamp<std::int64_t>(vertex_count_, 1, largest_chunk_values / columns), columns));
    vtk::keep_name(fields_.back(), stored_as, name);
    add_table(offsets, stored_as, 0, static_cast<double>(vertex_count_));
  }
  add_constants("PointData", constants.point_arrays);
  add_constants("CellData", constants.cell_arrays);
}

void HdfSeries::add_table(const hdf5::Group& group, const std::string& name, double first,
                          double step, int columns) {
  tables_.push_back(
      {group.add_growing_dataset(name, ScalarType::int64, table_chunk_rows, columns), first, step});
}

void HdfSeries::add_constants(const std::string& section,
                              const std::vector<vtk::ArraySource>& arrays) {
  const hdf5::Group group = file_->group("VTKHDF/" + section);
  const hdf5::Group offsets = file_->group("VTKHDF/Steps/" + section + "Offsets");
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    // Every step starts at row 0.
    add_table(offsets, group.free_name(arrays[i].name), 0, 0);
    file_->add_link(constant_path(section, i), write_hdf_array(group, arrays[i]));
  }
}

}  // namespace surfheat
