// A .pvtp, .pvtu or .vtm only lists other files. VTK's readers for them would read those unchecked,
// and go on without one that is missing.

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/xml_reader.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

struct ListedPart {
  fs::path file;
  /// The names of the blocks that it lies in.
  std::vector<std::string> blocks;
};

void list_parts_of_file(const ListedPart& list, std::vector<ListedPart>& parts);

void list_parts(const XmlElement& element, ListedPart list, std::vector<ListedPart>& parts) {
  if (!element.attribute("name").empty()) {
    list.blocks.emplace_back(element.attribute("name"));
  } else if (list.blocks.empty() && !element.attribute("index").empty()) {
    list.blocks.push_back(fmt::format("block {}", element.attribute("index")));
  }
  const std::string_view name =
      element.attribute(element.attribute("file").empty() ? "Source" : "file");
  if (!name.empty()) {
    const ListedPart part{list.file.parent_path() / name, list.blocks};
    // Only this way round, so that no file can list itself.
    if (has_extension(list.file, ".vtm") &&
        (has_extension(part.file, ".pvtp") || has_extension(part.file, ".pvtu"))) {
      list_parts_of_file(part, parts);
    } else {
      parts.push_back(part);
    }
  }
  for (const XmlElement& child : element.children) {
    if (child.name == "Block" || child.name == "Piece" || child.name == "DataSet") {
      list_parts(child, list, parts);
    }
  }
}

void list_parts_of_file(const ListedPart& list, std::vector<ListedPart>& parts) {
  const XmlElement root = parse_xml(InputFile(list.file, read_unpacked(list.file)), "DataArray");
  if (root.name != "VTKFile") {
    throw BadInput(list.file, "is XML, but not one of VTK's formats");
  }
  list_parts(root.child(root.attribute("type")), list, parts);
}

std::vector<ListedPart> parts_listed_in(const fs::path& file) {
  std::vector<ListedPart> parts;
  list_parts_of_file({file}, parts);
  return parts;
}

/// Parts can be put together only if they mean the same by their coordinates.
void take_texts(const vtk::Content& part, vtk::Content& whole) {
  for (const vtk::TextArray& text : part.fields.texts) {
    const std::vector<std::string> earlier = whole.fields.text(text.name);
    if (earlier.empty()) {
      whole.fields.texts.push_back(text);
    } else if (earlier != text.values &&
               (text.name == vtk::space_field || text.name == vtk::unit_field)) {
      throw BadInput(whole.file, fmt::format("{} has another {} than the parts before it",
                                             part.file.string(), text.name));
    }
  }
}

}  // namespace

std::vector<fs::path> vtk_part_files(const fs::path& file) {
  std::vector<fs::path> files;
  std::ranges::transform(parts_listed_in(file), std::back_inserter(files), &ListedPart::file);
  return files;
}

Surface read_vtk_parts(const fs::path& file, Notices& notices, const MeshReadOptions& options) {
  vtk::Content whole{file};
  std::vector<vtk::Block> blocks;
  for (const ListedPart& listed : parts_listed_in(file)) {
    vtk::Content part = vtk::read_xml(listed.file);
    for (const std::string& name : listed.blocks) {
      blocks.push_back({name, whole.cell_count(), whole.cell_count() + part.cell_count()});
    }
    take_texts(part, whole);
    if (whole.points.empty()) {
      whole.fields.numbers = part.fields.numbers;
    }
    part.file = file;
    whole.add_piece(std::move(part));
  }
  whole.blocks = std::move(blocks);
  return to_surface(std::move(whole), notices, options);
}

}  // namespace surfheat
