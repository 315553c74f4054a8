#include "io/result/xdmf_index.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/result/hdf_series.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_format.hpp"
#include "io/result/stamp.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace {

constexpr std::string_view head = R"(<Xdmf Version="2.0">
<Domain>
<Grid Name="result" GridType="Collection" CollectionType="Temporal">
)";
constexpr std::string_view tail = "</Grid>\n</Domain>\n</Xdmf>\n";

std::string data_item(bool is_volume, std::string_view number_type, std::size_t rows, int columns,
                      std::string_view path) {
  return fmt::format(
      R"(<DataItem Format="HDF" NumberType="{}" Precision="8" Dimensions="{}{}">{}:{}</DataItem>)",
      number_type, rows, columns > 1 ? fmt::format(" {}", columns) : "",
      is_volume ? volume_file_name : vtkhdf_file_name, path);
}

/// Every array is declared as float64, which HDF5 converts to: XDMF lacks some integer types.
std::string attribute(bool is_volume, const vtk::ArraySource& array, std::string_view centre,
                      std::string_view path) {
  const char* wide_type = array.components == 3 ? "Vector" : "Matrix";
  return fmt::format("  <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"{}\">{}</Attribute>\n",
                     escaped_for_xml(array.name), array.components == 1 ? "Scalar" : wide_type,
                     centre, data_item(is_volume, "Float", array.rows, array.components, path));
}

}  // namespace

XdmfIndex::XdmfIndex(const std::filesystem::path& file, const SeriesContent& constants,
                     std::vector<std::string> field_names, std::span<const double> times)
    : field_names_(std::move(field_names)),
      is_volume_(constants.is_volume),
      field_rows_(constants.field_rows()) {
  geometry_ = fmt::format(
      "  <Topology TopologyType=\"{}\" NumberOfElements=\"{}\">{}</Topology>\n"
      "  <Geometry GeometryType=\"XYZ\">{}</Geometry>\n",
      is_volume_ ? "Hexahedron" : "Triangle", constants.cells,
      data_item(is_volume_, "Int", (is_volume_ ? 8 : 3) * constants.cells, 1,
                is_volume_ ? "/VTKHDF/Connectivity" : "/VTKHDF/Polygons/Connectivity"),
      data_item(is_volume_, "Float", constants.points, 3, "/VTKHDF/Points"));
  for (std::size_t i = 0; i < constants.point_arrays.size(); ++i) {
    constant_arrays_ +=
        attribute(is_volume_, constants.point_arrays[i], "Node", HdfSeries::point_array_path(i));
  }
  for (std::size_t i = 0; i < constants.cell_arrays.size(); ++i) {
    constant_arrays_ +=
        attribute(is_volume_, constants.cell_arrays[i], "Cell", HdfSeries::cell_array_path(i));
  }
  std::string text = index_stamp().append(head);
  for (const double time : times) {
    text += next_grid(time);
  }
  index_.emplace(file, std::move(text), std::string(tail));
}

void XdmfIndex::append(double time) {
  index_->add(next_grid(time));
}

std::string XdmfIndex::next_grid(double time) {
  std::string grid =
      fmt::format("<Grid Name=\"{}\" GridType=\"Uniform\">\n  <Time Value=\"{}\"/>\n{}",
                  is_volume_ ? "volume" : "surface", time, geometry_);
  // Fields come first, because ParaView colours by the first array.
  for (std::size_t i = 0; i < field_names_.size(); ++i) {
    const std::string& name = field_names_[i];
    grid += attribute(is_volume_,
                      {.name = name, .components = components_of(name), .rows = field_rows_},
                      is_volume_ ? "Cell" : "Node", HdfSeries::field_path(i, frame_count_));
  }
  ++frame_count_;
  return grid + constant_arrays_ + "</Grid>\n";
}

}  // namespace surfheat
