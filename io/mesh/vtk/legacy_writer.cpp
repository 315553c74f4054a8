// VTK's own writer rounds text to 11 digits, and needs a copy of the mesh.

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/words.hpp"
#include "io/mesh/space_note.hpp"
#include "io/mesh/vtk/array_source.hpp"
#include "io/mesh/vtk/field_data.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/text/binary.hpp"

namespace surfheat::vtk {
namespace {

// In the order of ScalarType.
constexpr std::array<std::string_view, 10> type_names{
    "char",         "unsigned_char", "short",         "unsigned_short", "int",
    "unsigned_int", "vtktypeint64",  "vtktypeuint64", "float",          "double"};

/// One word of printable ASCII, as VTK decodes it.
std::string percent_encoded(std::string_view text) {
  std::string word;
  for (const unsigned char letter : text) {
    const bool plain = letter > ' ' && letter < 127 && letter != '%' && letter != '"';
    word += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return word;
}

/// After an array, VTK takes any word that starts with "metadata" for a keyword.
std::string encoded_name(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lower.starts_with("metadata") || lower == "null_array") {
    return fmt::format("%{:02X}{}", static_cast<int>(name[0]), percent_encoded(name.substr(1)));
  }
  return name.empty() ? "unnamed" : percent_encoded(name);
}

/// Cuts the names that VTK would split at 255 letters, and adds them to `long_names`.
template <class Array>
void shorten_names(std::vector<Array>& arrays, TextArray& long_names) {
  for (Array& array : arrays) {
    if (encoded_name(array.name).size() > 255) {
      std::size_t size = 72;
      while (size > 0 && (array.name[size] & 0xC0) == 0x80) {  // Inside a UTF-8 character.
        --size;
      }
      std::vector<std::string>& names = long_names.values;
      names.push_back(fmt::format("{}~{}", array.name.substr(0, size), names.size() / 2 + 1));
      names.push_back(std::exchange(array.name, names.back()));
    }
  }
}

/// Each row is the count, 3, and then the corners.
ArraySource counted_corners(const TriangleMesh& mesh) {
  return {"", ScalarType::int32, 4, mesh.triangles.size(),
          [&mesh](std::size_t first_row, std::span<double> values) {
            for (std::size_t row = 0; row < values.size() / 4; ++row) {
              values[4 * row] = 3;
              std::ranges::copy(mesh.triangles[first_row + row], &values[4 * row + 1]);
            }
          }};
}

class LegacyWriter {
 public:
  LegacyWriter(std::ostream& out, bool ascii) : out_(out), ascii_(ascii) {}

  void write(const Surface& surface) {
    const TriangleMesh& mesh = surface.mesh;
    out_ << "# vtk DataFile Version 4.2\n"
         << space_note(surface) << (ascii_ ? "\nASCII" : "\nBINARY") << "\nDATASET POLYDATA\n";
    MeshOutput output(surface);
    FieldData& fields = output.fields;
    // The title has these two, and simple readers expect the points at once.
    std::erase_if(fields.texts, [](const TextArray& array) {
      return array.name == space_field || array.name == unit_field;
    });
    TextArray long_names{long_names_field};
    shorten_names(fields.texts, long_names);
    shorten_names(fields.numbers, long_names);
    shorten_names(output.point_arrays, long_names);
    shorten_names(output.cell_arrays, long_names);
    if (!long_names.values.empty()) {
      fields.texts.push_back(long_names);
    }
    write_field("", fields.texts, sources_of(fields.numbers));
    out_ << "POINTS " << mesh.points.size() << " double\n";
    write_values(points_of(mesh));
    out_ << "POLYGONS " << mesh.triangles.size() << ' ' << 4 * mesh.triangles.size() << '\n';
    write_values(counted_corners(mesh));
    write_field(fmt::format("CELL_DATA {}\n", mesh.triangles.size()), {}, output.cell_arrays);
    write_field(fmt::format("POINT_DATA {}\n", mesh.points.size()), {}, output.point_arrays);
  }

 private:
  /// As a FIELD, because VTK by default reads only the first of several SCALARS.
  void write_field(std::string_view heading, const std::vector<TextArray>& texts,
                   const std::vector<ArraySource>& numbers) {
    if (texts.empty() && numbers.empty()) {
      return;
    }
    out_ << heading << "FIELD FieldData " << texts.size() + numbers.size() << '\n';
    for (const TextArray& array : texts) {
      out_ << encoded_name(array.name) << " 1 " << array.values.size() << " string\n";
      for (const std::string& text : array.values) {
        write_string(text);
      }
      out_ << '\n';
    }
    for (const ArraySource& array : numbers) {
      out_ << encoded_name(array.name) << ' ' << array.components << ' ' << array.rows << ' '
           << type_names.at(static_cast<std::size_t>(array.type)) << '\n';
      write_values(array);
    }
  }

  void write_string(const std::string& text) {
    if (ascii_) {
      out_ << percent_encoded(text) << '\n';
      return;
    }
    // The top two bits say how wide the length is: 01 stands for four bytes.
    std::string length;
    BinaryWriter(length, std::endian::big)
        .write(static_cast<std::uint32_t>(text.size()) | 1U << 30);
    out_ << length << text;
  }

  void write_values(const ArraySource& array) {
    std::string bytes;
    array.for_each_block([&](std::size_t /*first_row*/, std::span<const double> values) {
      bytes.clear();
      append_rows(array, values, ascii_ ? std::nullopt : std::optional(std::endian::big), bytes);
      out_ << bytes;
    });
    out_ << (ascii_ ? "" : "\n");
  }

  std::ostream& out_;
  bool ascii_;
};

}  // namespace
}  // namespace surfheat::vtk

void surfheat::write_legacy_vtk(const std::filesystem::path& file, const Surface& surface,
                                const MeshWriteOptions& options) {
  vtk::write_stream(
      file, [&](std::ostream& out) { vtk::LegacyWriter(out, options.ascii).write(surface); });
}
