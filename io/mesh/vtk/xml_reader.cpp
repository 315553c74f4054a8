// Built on VTK's XML parser, not on its dataset readers, which trust the counts, offsets and
// indices in a file.

#include "io/mesh/vtk/xml_reader.hpp"

#include <fmt/format.h>

#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/xml_arrays.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace vtk {
namespace {

bool is_array(const XmlElement& element) {
  return element.tag == "DataArray" || element.tag == "Array";
}

class XmlReader {
 public:
  explicit XmlReader(const std::filesystem::path& file) : xml_(file), content_{file} {
    const std::string type = xml_.root().attribute("type");
    if (type != "PolyData" && type != "UnstructuredGrid") {
      throw InputError(file, fmt::format("holds VTK data of type \"{}\", where PolyData or "
                                         "UnstructuredGrid was expected",
                                         type));
    }
    grid_ = &xml_.root().child(type);
  }

  FieldData read_fields() {
    FieldData fields;
    for (const XmlElement& array : grid_->child("FieldData").children) {
      if (array.attribute("type") == "String") {
        fields.texts.push_back({array.attribute("Name"), read_strings(xml_, array)});
      } else if (number_type_of(array)) {
        fields.numbers.push_back(read_array(array));
      }
    }
    return fields;
  }

  Content read() && {
    content_.fields = read_fields();
    for (const XmlElement& element : grid_->children) {
      if (element.tag == "Piece") {
        content_.add_piece(read_piece(element));
      }
    }
    return std::move(content_);
  }

 private:
  Content read_piece(const XmlElement& element) {
    Content piece{content_.file};
    const std::size_t point_count = xml_.count(element, "NumberOfPoints", 0);
    piece.set_points(read_values(element, "Points", "", point_count, 3));
    if (grid_->tag == "UnstructuredGrid") {
      const std::size_t count = xml_.count(element, "NumberOfCells", 0);
      piece.add_cells(read_cells(element, "Cells", count),
                      read_values(element, "Cells", "types", count));
    } else {
      const std::array<std::string, 4> lists{"Verts", "Lines", "Polys", "Strips"};
      for (std::size_t i = 0; i < lists.size(); ++i) {
        const std::size_t count = xml_.count(element, "NumberOf" + lists[i], 0);
        piece.add_cells(read_cells(element, lists[i], count), poly_data_types[i]);
      }
    }
    piece.point_arrays = read_arrays(element.child("PointData"), piece);
    piece.cell_arrays = read_arrays(element.child("CellData"), piece);
    return piece;
  }

  CellArrays read_cells(const XmlElement& piece, std::string_view section, std::size_t count) {
    CellArrays cells{read_values(piece, section, "offsets", count)};
    // The file gives only where each cell ends.
    cells.offsets.insert(cells.offsets.begin(), 0);
    if (count > 0) {
      cells.connectivity = read_numbers(xml_, find(piece, section, "connectivity"));
    }
    return cells;
  }

  /// Any array will do if `name` is empty.
  const XmlElement& find(const XmlElement& piece, std::string_view section,
                         std::string_view name) const {
    for (const XmlElement& array : piece.child(section).children) {
      if (is_array(array) && (name.empty() || array.attribute("Name") == name)) {
        return array;
      }
    }
    content_.fail(fmt::format("<{}> lacks its array {}", section, name));
  }

  std::vector<double> read_values(const XmlElement& piece, std::string_view section,
                                  std::string_view name, std::size_t rows, std::size_t width = 1) {
    if (rows == 0) {
      return {};
    }
    std::vector<double> values = read_numbers(xml_, find(piece, section, name));
    if (values.size() % width != 0 || values.size() / width != rows) {
      content_.fail(fmt::format("it claims {} items in <{}>, but holds {}", rows, section,
                                values.size() / width));
    }
    return values;
  }

  DataArray read_array(const XmlElement& element) {
    const std::size_t components = xml_.count(element, "NumberOfComponents", 1);
    DataArray array{element.attribute("Name"), read_numbers(xml_, element)};
    if (components == 0 || components > INT32_MAX || array.values.size() % components != 0) {
      content_.fail(fmt::format("array \"{}\" cannot have {} components", array.name, components));
    }
    array.components = static_cast<int>(components);
    array.type = *number_type_of(element);
    return array;
  }

  std::vector<DataArray> read_arrays(const XmlElement& section, Content& piece) {
    std::vector<DataArray> arrays;
    for (const XmlElement& element : section.children) {
      if (number_type_of(element)) {
        arrays.push_back(read_array(element));
      } else if (is_array(element)) {
        piece.skipped_arrays.push_back(element.attribute("Name"));
      }
    }
    return arrays;
  }

  XmlFile xml_;
  Content content_;
  const XmlElement* grid_ = nullptr;
};

}  // namespace

Content read_xml(const std::filesystem::path& file) {
  return XmlReader(file).read();
}

FieldData read_xml_fields(const std::filesystem::path& file) {
  return XmlReader(file).read_fields();
}

}  // namespace vtk

Surface read_vtp(const std::filesystem::path& file, Notices& notices) {
  return to_surface(vtk::read_xml(file), notices);
}

Surface read_vtu(const std::filesystem::path& file, Notices& notices) {
  return to_surface(vtk::read_xml(file), notices);
}

}  // namespace surfheat
