#include "io/result/frame_checksums.hpp"

#include <algorithm>

#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/result/stamp.hpp"
#include "io/text/checksum.hpp"

namespace surfheat {
namespace {

/// It reads the frame as any reader would, by the tables under Steps.
bool is_sound(const H5::H5File& file, const std::vector<std::string>& names, std::int64_t frame) {
  const auto row_of = [&](const char* table) {
    const std::vector<double> row = hdf5::read_rows(file.openDataSet(table), frame, 1);
    return row.size() == 1 ? row.front() : throw hdf5::Error("not one column");
  };
  std::vector<std::vector<double>> fields;
  fields.reserve(names.size());
  for (const std::string& name : names) {
    fields.push_back(stored_field(file, frame, name));
  }
  const auto sum = frame_checksum(row_of("VTKHDF/Steps/Values"), {fields.begin(), fields.end()});
  return row_of(checksum_table) == static_cast<double>(sum) &&
         row_of("VTKHDF/Steps/NumberOfParts") == 1;
}

}  // namespace

bool holds_volume(const H5::H5File& file) {
  return file.openGroup("VTKHDF").nameExists("Types");
}

std::vector<double> stored_field(const H5::H5File& file, std::int64_t frame,
                                 const std::string& name) {
  if (!holds_volume(file)) {
    return vtk::read_hdf_point_array(file, file.getFileName(), frame, name)
        .value_or(DataArray{})
        .values;
  }
  const std::int64_t cells = hdf5::rows_of(file.openDataSet("VTKHDF/Types"));
  const std::vector<double> first =
      hdf5::read_rows(file.openDataSet("VTKHDF/Steps/CellDataOffsets/" + name), frame, 1);
  if (first != std::vector{static_cast<double>(frame * cells)}) {
    throw hdf5::Error("a frame is not in its place");
  }
  return hdf5::read_rows(file.openDataSet("VTKHDF/CellData/" + name), frame * cells, cells);
}

std::int64_t frame_checksum(double time, const std::vector<std::span<const double>>& fields) {
  std::uint32_t sum = checksum(bytes_in(std::span<const double>(&time, 1)));
  for (const std::span<const double> field : fields) {
    sum = checksum(bytes_in(field), sum);
  }
  return sum;
}

std::size_t count_sound_frames(const H5::H5File& file, std::size_t synced) {
  const std::size_t counted =
      hdf5::integer_attribute(file.openGroup("VTKHDF/Steps"), "NSteps").value_or(0);
  const std::vector<std::string> names = vtk::read_hdf_fields(file).text(names_field);
  std::size_t count = std::min(synced, counted);
  try {
    hdf5::with_causes([&] {
      while (count < counted && is_sound(file, names, static_cast<std::int64_t>(count))) {
        ++count;
      }
    });
  } catch (const hdf5::Error&) {
    return count;  // The next one cannot even be read.
  }
  return count;
}

}  // namespace surfheat
