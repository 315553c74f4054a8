#include <fmt/format.h>

#include <algorithm>

#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/text/files.hpp"
#include "mesh/limits.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace vtk {
namespace {

std::string name_of(const hdf5::Dataset& dataset, const std::string& stored_as) {
  return dataset.text_attribute("name").value_or(stored_as);
}

DataArray read_array(const hdf5::Dataset& dataset, const std::string& stored_as,
                     std::int64_t first_row, std::int64_t rows) {
  return {name_of(dataset, stored_as), dataset.read(first_row, rows),
          static_cast<int>(dataset.columns()), *dataset.type()};
}

/// One count or offset from a table.
std::int64_t entry(const hdf5::Group& group, const std::string& name, std::int64_t row,
                   std::size_t column = 0) {
  const std::vector<double> values = group.dataset(name).read(row, 1);
  if (column >= values.size() || !(values[column] >= 0 && values[column] < 1e15)) {
    throw hdf5::Error(fmt::format("row {} of {} is no count", row, name));
  }
  return static_cast<std::int64_t>(values[column]);
}

/// Walks through the pieces of one step. Every dataset holds all pieces of all steps, end to end.
class StepReader {
 public:
  StepReader(const hdf5::File& file, const std::filesystem::path& name, std::int64_t step)
      : root_(file.group("VTKHDF")), content_{name}, step_(step) {
    find_cell_lists();
    end_piece_ = root_.dataset("NumberOfPoints").rows();
    if (root_.has("Steps")) {
      seek_step(root_.group("Steps"));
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
    const hdf5::Group group = root_.group("PointData");
    for (const std::string& stored_as : group.names()) {
      const hdf5::Dataset dataset = group.dataset(stored_as);
      if (dataset.type() && name_of(dataset, stored_as) == name) {
        return read_array(dataset, stored_as,
                          step_start("PointData", stored_as, points_.step_start),
                          entry(root_, "NumberOfPoints", piece_));
      }
    }
    return std::nullopt;
  }

 private:
  struct CellList {
    hdf5::Group group;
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
    const std::string type(trimmed(root_.text_attribute("Type").value_or(
        root_.has("Types") ? "UnstructuredGrid" : "ImageData")));
    if (type == "PolyData") {
      for (const char* name : hdf_cell_lists) {
        lists_.push_back({root_.group(name)});
      }
    } else if (type == "UnstructuredGrid") {
      lists_.push_back({root_.group("/VTKHDF")});
    } else {
      throw InputError(content_.file, fmt::format("holds VTK data of type \"{}\", where PolyData "
                                                  "or UnstructuredGrid was expected",
                                                  type));
    }
  }

  void seek_step(const hdf5::Group& steps) {
    const std::int64_t step_count = std::max<std::int64_t>(1, steps.dataset("Values").rows());
    const std::int64_t pieces =
        steps.has("NumberOfParts") ? entry(steps, "NumberOfParts", step_) : end_piece_ / step_count;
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
    const hdf5::Dataset points = root_.dataset("Points");
    if (points.columns() != 3) {
      throw hdf5::Error("Points does not have three columns");
    }
    if (point_count > limits::vertices) {
      points.require_stored(0, point_count);  // Damage is the likelier cause.
      throw InputError(content_.file, fmt::format("has {} vertices, and the limit is {}",
                                                  point_count, limits::vertices));
    }
    piece.set_points(points.read(points_.step_start + points_.done, point_count));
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
      const CellArrays cells{list.group.dataset("Offsets").read(list.next_cell + piece_, count + 1),
                             list.group.dataset("Connectivity").read(list.next_id, ids)};
      if (lists_.size() == 1) {
        piece.add_cells(cells, root_.dataset("Types").read(list.next_cell, count));
      } else {
        piece.add_cells(cells, poly_data_types.at(index));
      }
    }
    list.next_cell += count;
    list.next_id += ids;
  }

  std::int64_t step_start(const std::string& section, const std::string& name,
                          std::int64_t fallback) const {
    if (!root_.has("Steps") || !root_.group("Steps").has(section + "Offsets")) {
      return fallback;
    }
    const hdf5::Group offsets = root_.group("Steps").group(section + "Offsets");
    return offsets.has(name) ? entry(offsets, name, step_) : fallback;
  }

  std::vector<DataArray> read_arrays(const std::string& section, const Rows& rows,
                                     std::int64_t count, Content& piece) const {
    std::vector<DataArray> arrays;
    if (!root_.has(section)) {
      return arrays;
    }
    const hdf5::Group group = root_.group(section);
    for (const std::string& name : group.names()) {
      const hdf5::Dataset dataset = group.dataset(name);
      if (dataset.type()) {
        const std::int64_t first = step_start(section, name, rows.step_start) + rows.done;
        arrays.push_back(read_array(dataset, name, first, count));
      } else {
        piece.skipped_arrays.push_back(name);
      }
    }
    return arrays;
  }

  hdf5::Group root_;
  Content content_;
  std::int64_t step_;
  std::int64_t piece_ = 0;
  std::int64_t end_piece_ = 0;
  std::vector<CellList> lists_;
  Rows points_;
  Rows cells_;
};

}  // namespace

FieldData read_hdf_fields(const hdf5::Group& parent) {
  FieldData fields;
  if (!parent.has("FieldData")) {
    return fields;
  }
  const hdf5::Group group = parent.group("FieldData");
  for (const std::string& name : group.names()) {
    const hdf5::Dataset dataset = group.dataset(name);
    if (dataset.holds_text()) {
      fields.texts.push_back({name_of(dataset, name), dataset.read_text()});
    } else if (dataset.type()) {
      fields.numbers.push_back(read_array(dataset, name, 0, dataset.rows()));
    }
  }
  return fields;
}

std::vector<double> read_hdf_times(const hdf5::File& file) {
  const hdf5::Group root = file.group("VTKHDF");
  if (!root.has("Steps")) {
    return {};
  }
  const hdf5::Group steps = root.group("Steps");
  const hdf5::Dataset times = steps.dataset("Values");
  return times.read(0, steps.integer_attribute("NSteps").value_or(times.rows()));
}

Content read_hdf_step(const hdf5::File& file, const std::filesystem::path& name,
                      std::int64_t step) {
  // A time series keeps what holds for all its steps outside the group VTKHDF.
  return StepReader(file, name, step)
      .read(file.has("FieldData") ? read_hdf_fields(file) : read_hdf_fields(file.group("VTKHDF")));
}

std::optional<DataArray> read_hdf_point_array(const hdf5::File& file,
                                              const std::filesystem::path& name, std::int64_t step,
                                              const std::string& array) {
  return StepReader(file, name, step).read_point_array(array);
}

}  // namespace vtk

Surface read_vtkhdf(const std::filesystem::path& file, Notices& notices) {
  require_readable(file);
  return vtk::reading_hdf(file, [&] {
    const hdf5::File hdf = hdf5::File::open(file);
    if (const std::vector<double> times = vtk::read_hdf_times(hdf); times.size() > 1) {
      notices.note(fmt::format("{}: took the first of its {} time steps, at time {}", file.string(),
                               times.size(), times.front()));
    }
    return to_surface(vtk::read_hdf_step(hdf, file, 0), notices);
  });
}

}  // namespace surfheat
