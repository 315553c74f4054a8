// VTK's readers crash on some damaged files, so they run in a child process. It hands over plain
// arrays, which are checked here.

#include "io/mesh/vtk/xml_reader.hpp"

#include <utility>

#include "core/errors.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/xml_dataset.hpp"
#include "io/text/gzip.hpp"
#include "io/text/isolated.hpp"

namespace surfheat {
namespace vtk {
namespace {

/// Sent before an array's name and its values.
struct SentHeading {
  ArrayRole role;
  ScalarType type;
  int components;
};

void send_arrays(const std::filesystem::path& file, std::string bytes, bool only_fields,
                 const IsolatedChild& child) {
  try {
    read_xml_arrays(std::move(bytes), only_fields, [&](ArrayRole role, const DataArray& array) {
      child.send_value(SentHeading{role, array.type, array.components});
      child.send(array.name);
      child.send({reinterpret_cast<const char*>(array.values.data()),
                  array.values.size() * sizeof(double)});
    });
  } catch (const BadInput& error) {
    throw BadInput(file, error.what());
  }
}

Content content_of(const std::filesystem::path& file, IsolatedParts parts) {
  Content content{file};
  Content piece{file};
  CellArrays cells;
  for (; parts.size() >= 3; parts = parts.subspan(3)) {
    const auto [role, type, components] = value_in<SentHeading>(parts[0]);
    DataArray array{std::string(parts[1]), std::vector<double>(parts[2].size() / sizeof(double)),
                    components, type};
    parts[2].copy(reinterpret_cast<char*>(array.values.data()), parts[2].size());
    if (role == ArrayRole::points) {
      content.add_piece(std::exchange(piece, {file}));
      piece.set_points(array.values);
    } else if (role == ArrayRole::offsets || role == ArrayRole::connectivity) {
      (role == ArrayRole::offsets ? cells.offsets : cells.connectivity) = std::move(array.values);
    } else if (role == ArrayRole::types) {
      piece.add_cells(std::exchange(cells, {}), array.values);
    } else if (role == ArrayRole::skipped) {
      piece.skipped_arrays.push_back(array.name);
    } else if (role == ArrayRole::field) {
      content.fields.numbers.push_back(std::move(array));
    } else {
      (role == ArrayRole::point_data ? piece.point_arrays : piece.cell_arrays)
          .push_back(std::move(array));
    }
  }
  content.add_piece(std::move(piece));
  content.fields = with_texts_restored(std::move(content.fields));
  return content;
}

Content read_content(const std::filesystem::path& file, bool only_fields) {
  std::string bytes = read_unpacked(file);
  Content content;
  read_isolated(
      {&file, 1}, "VTK XML",
      [&](std::size_t /*only*/, const IsolatedChild& child) {
        send_arrays(file, std::move(bytes), only_fields, child);
      },
      [&](std::size_t /*only*/, IsolatedParts parts) { content = content_of(file, parts); });
  return content;
}

}  // namespace

Content read_xml(const std::filesystem::path& file) {
  return read_content(file, false);
}

FieldData read_xml_fields(const std::filesystem::path& file) {
  return read_content(file, true).fields;
}

}  // namespace vtk

Surface read_vtp(const std::filesystem::path& file, Notices& notices,
                 const MeshReadOptions& options) {
  return to_surface(vtk::read_xml(file), notices, options);
}

Surface read_vtu(const std::filesystem::path& file, Notices& notices,
                 const MeshReadOptions& options) {
  return to_surface(vtk::read_xml(file), notices, options);
}

}  // namespace surfheat
