// VTK 9.1's own writer does not escape the names of arrays, and needs a copy of the mesh.

#include "io/mesh/vtk/xml_writer.hpp"

#include <fmt/format.h>
#include <vtkBase64Utilities.h>
#include <vtkCellType.h>

#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/text/binary.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace vtk {
namespace {

class XmlWriter {
 public:
  XmlWriter(std::ostream& out, bool ascii) : out_(out), ascii_(ascii) {}

  void write(const MeshOutput& output, GridType type) {
    const bool poly_data = type == GridType::poly_data;
    const std::string_view grid = poly_data ? "PolyData" : "UnstructuredGrid";
    const std::size_t count = output.mesh.triangles.size();
    out_ << "<?xml version=\"1.0\"?>\n<VTKFile type=\"" << grid
         << R"(" version="1.0" byte_order="LittleEndian" header_type="UInt64">)" << "\n<" << grid
         << ">\n";
    write_field_data(output.fields);
    out_ << "<Piece NumberOfPoints=\"" << output.mesh.points.size() << "\" "
         << (poly_data ? "NumberOfPolys" : "NumberOfCells") << "=\"" << count << "\">\n";
    write_section("PointData", output.point_arrays);
    write_section("CellData", output.cell_arrays);
    write_section("Points", {points_of(output.mesh)});
    std::vector cells{corners_of(output.mesh), sequence("offsets", ScalarType::int64, count, 3, 3)};
    if (!poly_data) {
      cells.push_back(sequence("types", ScalarType::uint8, count, VTK_TRIANGLE, 0));
    }
    write_section(poly_data ? "Polys" : "Cells", cells);
    out_ << "</Piece>\n</" << grid << ">\n</VTKFile>\n";
  }

 private:
  void write_field_data(const FieldData& fields) {
    if (fields.texts.empty() && fields.numbers.empty()) {
      return;
    }
    out_ << "<FieldData>\n";
    for (const TextArray& array : fields.texts) {
      // Strings are stored as their bytes, each with a zero at its end.
      DataArray bytes{.type = ScalarType::int8};
      for (const std::string& text : array.values) {
        for (const char letter : text) {
          bytes.values.push_back(static_cast<std::int8_t>(letter));
        }
        bytes.values.push_back(0);
      }
      out_ << R"(<Array type="String" Name=")" << escaped_for_xml(array.name)
           << "\" NumberOfTuples=\"" << array.values.size() << '"';
      write_values(source_of(bytes));
      out_ << "</Array>\n";
    }
    for (const ArraySource& array : sources_of(fields.numbers)) {
      write_array(array);
    }
    out_ << "</FieldData>\n";
  }

  void write_section(std::string_view tag, const std::vector<ArraySource>& arrays) {
    out_ << '<' << tag << ">\n";
    for (const ArraySource& array : arrays) {
      write_array(array);
    }
    out_ << "</" << tag << ">\n";
  }

  void write_array(const ArraySource& array) {
    out_ << "<DataArray type=\"" << xml_type_names.at(static_cast<std::size_t>(array.type))
         << "\" Name=\"" << escaped_for_xml(array.name) << "\" NumberOfTuples=\"" << array.rows
         << '"';
    if (array.components > 1) {
      out_ << " NumberOfComponents=\"" << array.components << '"';
    }
    write_values(array);
    out_ << "</DataArray>\n";
  }

  /// Ends the opening tag, and writes the element's content.
  void write_values(const ArraySource& array) {
    out_ << (ascii_ ? " format=\"ascii\">\n" : " format=\"binary\">\n");
    std::string pending;
    if (ascii_) {
      array.for_each_block([&](std::size_t /*first_row*/, std::span<const double> values) {
        pending.clear();
        append_rows(array, values, std::nullopt, pending);
        out_ << pending;
      });
      return;
    }
    const std::uint64_t size = array.rows * array.components * size_of(array.type);
    BinaryWriter(pending, std::endian::little).write(size);
    array.for_each_block([&](std::size_t /*first_row*/, std::span<const double> values) {
      append_rows(array, values, std::endian::little, pending);
      // Only the end of the array may be padded, so a block stops at a multiple of three bytes.
      write_base64(pending, pending.size() / 3 * 3);
    });
    write_base64(pending, pending.size());
    out_ << '\n';
  }

  /// Takes `count` bytes off the front.
  void write_base64(std::string& bytes, std::size_t count) {
    encoded_.resize((count + 2) / 3 * 4);
    vtkBase64Utilities::Encode(reinterpret_cast<const unsigned char*>(bytes.data()), count,
                               reinterpret_cast<unsigned char*>(encoded_.data()));
    out_ << encoded_;
    bytes.erase(0, count);
  }

  std::ostream& out_;
  bool ascii_;
  std::string encoded_;
};

}  // namespace

void write_xml(const std::filesystem::path& file, const MeshOutput& output, GridType type,
               bool ascii) {
  write_stream(file, [&](std::ostream& out) { XmlWriter(out, ascii).write(output, type); });
}

}  // namespace vtk

void write_vtp(const std::filesystem::path& file, const Surface& surface,
               const MeshWriteOptions& options) {
  write_xml(file, vtk::MeshOutput(surface), vtk::GridType::poly_data, options.ascii);
}

void write_vtu(const std::filesystem::path& file, const Surface& surface,
               const MeshWriteOptions& options) {
  write_xml(file, vtk::MeshOutput(surface), vtk::GridType::unstructured_grid, options.ascii);
}

}  // namespace surfheat
