#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "core/words.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace vtk {
namespace {

std::string name_of(const H5::DataSet& dataset, const std::string& stored_as) {
  return hdf5::text_attribute(dataset, "name").value_or(stored_as);
}

DataArray read_array(const H5::DataSet& dataset, const std::string& stored_as,
                     std::int64_t first_row, std::int64_t rows) {
  return {name_of(dataset, stored_as), hdf5::read_rows(dataset, first_row, rows),
          static_cast<int>(hdf5::columns_of(dataset)), *hdf5::type_of(dataset)};
}

/// One count or offset from a table.
std::int64_t entry(const H5::Group& group, const std::string& name, std::int64_t row,
                   std::size_t column = 0) {
  const std::vector<double> values = hdf5::read_rows(group.openDataSet(name), row, 1);
  if (column >= values.size() || !(values[column] >= 0 && values[column] < 1e15)) {
    throw hdf5::Error(fmt::format("row {} of {} is no count", row, name));
  }
  return static_cast<std::int64_t>(values[column]);
}

/// Walks through the pieces of one step. Every dataset holds all pieces of all steps, end to end.
class StepReader {
 public:
  StepReader(const H5::H5File& file, const std::filesystem::path& name, std::int64_t step)
      : root_(file.openGroup("VTKHDF")), content_{name}, step_(step) {
    find_cell_lists();
    end_piece_ = hdf5::rows_of(root_.openDataSet("NumberOfPoints"));
    if (root_.nameExists("Steps")) {
      seek_step(root_.openGroup("Steps"));
    }
  }

  Content read(FieldData fields) && {
    content_.fields = std::move(fields);
    for (; piece_ < end_piece_; ++piece_) {
      content_.add_piece(read_piece());
    }
    return std::move(content_);
  }

  std::optional<DataArray> read_point_array(const std::string& name) const {
    const H5::Group group = root_.openGroup("PointData");
    for (const std::string& stored_as : hdf5::names_in(group)) {
      const H5::DataSet dataset = group.openDataSet(stored_as);
      if (hdf5::type_of(dataset) && name_of(dataset, stored_as) == name) {
        return read_array(dataset, stored_as,
                          step_start("PointData", stored_as, points_.step_start),
                          entry(root_, "NumberOfPoints", piece_));
      }
    }
    return std::nullopt;
  }

 private:
  struct CellList {
    H5::Group group;
    std::int64_t next_cell = 0;
    std::int64_t next_id = 0;
  };

  /// Rows of the point or of the cell arrays.
  struct Rows {
    std::int64_t step_start = 0;
    std::int64_t done = 0;
  };

  void find_cell_lists() {
    // Version 1.0 could leave the type out.
    const std::string type(
        trimmed(hdf5::text_attribute(root_, "Type")
                    .value_or(root_.nameExists("Types") ? "UnstructuredGrid" : "ImageData")));
    if (type == "PolyData") {
      for (const char* name : hdf_cell_lists) {
        lists_.push_back({root_.openGroup(name)});
      }
    } else if (type == "UnstructuredGrid") {
      lists_.push_back({root_.openGroup("/VTKHDF")});
    } else {
      throw BadInput(content_.file, fmt::format("holds VTK data of type \"{}\", where PolyData "
                                                "or UnstructuredGrid was expected",
                                                type));
    }
  }

  void seek_step(const H5::Group& steps) {
    const std::int64_t step_count =
        std::max<std::int64_t>(1, hdf5::rows_of(steps.openDataSet("Values")));
    const std::int64_t pieces = steps.nameExists("NumberOfParts")
                                    ? entry(steps, "NumberOfParts", step_)
                                    : end_piece_ / step_count;
    piece_ = entry(steps, "PartOffsets", step_);
    end_piece_ = piece_ + pieces;
    points_.step_start = entry(steps, "PointOffsets", step_);
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      lists_[i].next_cell = entry(steps, "CellOffsets", step_, i);
      lists_[i].next_id = entry(steps, "ConnectivityIdOffsets", step_, i);
      cells_.step_start += lists_[i].next_cell;
    }
  }

  Content read_piece() {
    Content piece{content_.file};
    const std::int64_t point_count = entry(root_, "NumberOfPoints", piece_);
    const H5::DataSet points = root_.openDataSet("Points");
    if (hdf5::columns_of(points) != 3) {
      throw hdf5::Error("Points does not have three columns");
    }
    if (point_count > limits::vertices) {
      hdf5::require_stored(points, 0, point_count);  // Damage is the likelier cause.
      throw BadInput(content_.file, fmt::format("has {} vertices, and the limit is {}", point_count,
                                                limits::vertices));
    }
    piece.set_points(hdf5::read_rows(points, points_.step_start + points_.done, point_count));
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      read_cells(i, piece);
    }
    piece.point_arrays = read_arrays("PointData", points_, point_count, piece);
    piece.cell_arrays = read_arrays("CellData", cells_, piece.cell_count(), piece);
    points_.done += point_count;
    cells_.done += piece.cell_count();
    return piece;
  }

  void read_cells(std::size_t index, Content& piece) {
    CellList& list = lists_[index];
    const std::int64_t count = entry(list.group, "NumberOfCells", piece_);
    const std::int64_t ids = entry(list.group, "NumberOfConnectivityIds", piece_);
    if (count > 0) {
      // Each piece has one offset more than it has cells.
      const CellArrays cells{
          hdf5::read_rows(list.group.openDataSet("Offsets"), list.next_cell + piece_, count + 1),
          hdf5::read_rows(list.group.openDataSet("Connectivity"), list.next_id, ids)};
      if (lists_.size() == 1) {
        piece.add_cells(cells, hdf5::read_rows(root_.openDataSet("Types"), list.next_cell, count));
      } else {
        piece.add_cells(cells, poly_data_types.at(index));
      }
    }
    list.next_cell += count;
    list.next_id += ids;
  }

  std::int64_t step_start(const std::string& section, const std::string& name,
                          std::int64_t fallback) const {
    if (!root_.nameExists("Steps") || !root_.openGroup("Steps").nameExists(section + "Offsets")) {
      return fallback;
    }
    const H5::Group offsets = root_.openGroup("Steps").openGroup(section + "Offsets");
    return offsets.nameExists(name) ? entry(offsets, name, step_) : fallback;
  }

  std::vector<DataArray> read_arrays(const std::string& section, const Rows& rows,
                                     std::int64_t count, Content& piece) const {
    std::vector<DataArray> arrays;
    if (!root_.nameExists(section)) {
      return arrays;
    }
    const H5::Group group = root_.openGroup(section);
    for (const std::string& name : hdf5::names_in(group)) {
      const H5::DataSet dataset = group.openDataSet(name);
      if (hdf5::type_of(dataset)) {
        const std::int64_t first = step_start(section, name, rows.step_start) + rows.done;
        arrays.push_back(read_array(dataset, name, first, count));
      } else {
        piece.skipped_arrays.push_back(name);
      }
    }
    return arrays;
  }

  H5::Group root_;
  Content content_;
  std::int64_t step_;
  std::int64_t piece_ = 0;
  std::int64_t end_piece_ = 0;
  std::vector<CellList> lists_;
  Rows points_;
  Rows cells_;
};

/// Whether the table starts with 0, `stride`, 2 `stride`...
bool counts_in_strides(const H5::DataSet& table, std::int64_t rows, std::int64_t stride) {
  double next = 0;
  return std::ranges::all_of(hdf5::read_rows(table, 0, rows), [&](double value) {
    return value == std::exchange(next, next + static_cast<double>(stride));
  });
}

void add_chunked_arrays(const H5::H5File& file, std::int64_t steps,
                        std::vector<ChunkedArray>& arrays) {
  const H5::Group root = file.openGroup("VTKHDF");
  if (!counts_in_strides(root.openDataSet("Steps/PartOffsets"), steps, 0)) {
    return;
  }
  const std::int64_t rows = entry(root, "NumberOfPoints", 0);
  const auto file_size = static_cast<double>(std::filesystem::file_size(file.getFileName()));
  for (const std::string& name : hdf5::names_in(root.openGroup("PointData"))) {
    const H5::DataSet dataset = root.openDataSet("PointData/" + name);
    const auto columns = static_cast<int>(hdf5::columns_of(dataset));
    if (rows > 0 && hdf5::has_plain_chunks(dataset, rows) &&
        hdf5::rows_of(dataset) / rows >= steps &&
        static_cast<double>(rows) * columns * sizeof(double) < file_size &&
        dataset.getFileName() == file.getFileName() &&
        counts_in_strides(root.openDataSet("Steps/PointDataOffsets/" + name), steps, rows)) {
      arrays.push_back({name_of(dataset, name), hdf5::address_of(dataset), rows, columns});
    }
  }
}

}  // namespace

FieldData read_hdf_fields(const H5::Group& parent) {
  FieldData fields;
  if (!parent.nameExists("FieldData")) {
    return fields;
  }
  const H5::Group group = parent.openGroup("FieldData");
  for (const std::string& name : hdf5::names_in(group)) {
    const H5::DataSet dataset = group.openDataSet(name);
    if (dataset.getTypeClass() == H5T_STRING) {
      fields.texts.push_back({name_of(dataset, name), hdf5::read_texts(dataset)});
    } else if (hdf5::type_of(dataset)) {
      fields.numbers.push_back(read_array(dataset, name, 0, hdf5::rows_of(dataset)));
    }
  }
  return fields;
}

std::vector<double> read_hdf_times(const H5::H5File& file) {
  const H5::Group root = file.openGroup("VTKHDF");
  if (!root.nameExists("Steps")) {
    return {};
  }
  const H5::Group steps = root.openGroup("Steps");
  const H5::DataSet times = steps.openDataSet("Values");
  return hdf5::read_rows(times, 0,
                         hdf5::integer_attribute(steps, "NSteps").value_or(hdf5::rows_of(times)));
}

Content read_hdf_step(const H5::H5File& file, const std::filesystem::path& name,
                      std::int64_t step) {
  // A time series keeps what holds for all its steps outside the group VTKHDF.
  return StepReader(file, name, step)
      .read(file.nameExists("FieldData") ? read_hdf_fields(file)
                                         : read_hdf_fields(file.openGroup("VTKHDF")));
}

std::optional<DataArray> read_hdf_point_array(const H5::H5File& file,
                                              const std::filesystem::path& name, std::int64_t step,
                                              const std::string& array) {
  return StepReader(file, name, step).read_point_array(array);
}

std::vector<ChunkedArray> find_chunked_arrays(const H5::H5File& file, std::int64_t steps) {
  std::vector<ChunkedArray> arrays;
  try {
    hdf5::with_causes([&] { add_chunked_arrays(file, steps, arrays); });
  } catch (const hdf5::Error&) {
    return arrays;  // Reading the others will say what is wrong.
  }
  return arrays;
}

}  // namespace vtk

Surface read_vtkhdf(const std::filesystem::path& file, Notices& notices,
                    const MeshReadOptions& options) {
  require_readable(file);
  auto [times, content] = vtk::reading_hdf(file, [&] {
    const H5::H5File hdf = hdf5::open_file(file);
    return std::pair{vtk::read_hdf_times(hdf), vtk::read_hdf_step(hdf, file, 0)};
  });
  if (times.size() > 1) {
    notices.note(fmt::format("{}: took the first of its {} time steps, at time {}", file.string(),
                             times.size(), times.front()));
  }
  content.file = file;
  return to_surface(std::move(content), notices, options);
}

}  // namespace surfheat
