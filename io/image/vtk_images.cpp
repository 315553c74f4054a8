// VTK reads its own images. ITK's reader of the legacy format takes cell data for point data, and
// turns the bytes that VTK writes as text into fractions.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkMatrix3x3.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStringOutputWindow.h>
#include <vtkStructuredPoints.h>
#include <vtkStructuredPointsReader.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkXMLImageDataReader.h>

#include <fstream>

#include "core/errors.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/image/library_image.hpp"
#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/input_file.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// The first words after the title of a legacy file, in lower case.
std::vector<std::string> legacy_header_words(const fs::path& file) {
  std::string start(1024, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  start = lower_case(start);
  std::string_view rest = start;
  take_line(rest);
  take_line(rest);
  const std::vector<std::string_view> words = split(rest);
  return {words.begin(), words.end()};
}

/// VTK goes on after data that ends early, and only warns of it.
void update_or_refuse(const fs::path& file, vtkAlgorithm& reader) {
  const vtkNew<vtkStringOutputWindow> window;
  vtkOutputWindow::SetInstance(window);
  vtkObject::GlobalWarningDisplayOn();
  reader.Update();
  // The place in VTK's source comes first, and then "vtkClass (address): cause".
  const std::string complaints = window->GetOutput();
  if (const auto lines = split(complaints, "\n"); lines.size() > 1) {
    const std::size_t address_end = lines[1].find("): ");
    throw BadInput(file, "is truncated, or its header is wrong; VTK says " +
                             excerpt(lines[1].substr(address_end < 80 ? address_end + 3 : 0)));
  }
}

/// The active scalars, else the only array, and whether it lies on the cells. Lists all in `names`.
std::pair<vtkDataArray*, bool> voxel_array(const fs::path& file, vtkImageData& data,
                                           std::vector<std::string>& names) {
  std::pair<vtkDataArray*, bool> only{};
  std::pair<vtkDataArray*, bool> active{};
  for (const bool on_cells : {true, false}) {
    vtkDataSetAttributes& arrays = *data.GetAttributes(on_cells ? data.CELL : data.POINT);
    for (int i = 0; i < arrays.GetNumberOfArrays(); ++i) {
      if (vtkDataArray* const array = arrays.GetArray(i)) {
        names.push_back(excerpt(array->GetName() != nullptr ? array->GetName() : ""));
        only = {array, on_cells};
        active = array == arrays.GetScalars() ? only : active;
      }
    }
  }
  if (active.first == nullptr && names.size() != 1) {
    throw BadInput(file, names.empty()
                             ? "is truncated or empty: it has no point or cell data"
                             : fmt::format("has the arrays {}, and none is its active scalars; "
                                           "save the one you want alone",
                                           fmt::join(names, ", ")));
  }
  return active.first != nullptr ? active : only;
}

ScalarType array_type(const fs::path& file, const vtkDataArray& array) {
  using enum ScalarType;
  const int size_class = std::countr_zero(static_cast<unsigned>(array.GetDataTypeSize()));
  if (array.GetDataType() == VTK_FLOAT || array.GetDataType() == VTK_DOUBLE) {
    return array.GetDataType() == VTK_FLOAT ? float32 : float64;
  }
  if (array.GetDataType() == VTK_BIT) {
    throw BadInput(file, "has voxels of one bit; save them as bytes");
  }
  return (vtkDataArray::GetDataTypeMin(array.GetDataType()) < 0
              ? std::array{int8, int16, int32, int64}
              : std::array{uint8, uint16, uint32, uint64})
      .at(size_class);
}

/// Returns the array that it sent.
vtkDataArray& send_image_data(const fs::path& file, vtkImageData& data, bool tells_spacing,
                              const IsolatedChild& child) {
  std::vector<std::string> names;
  const auto [array, on_cells] = voxel_array(file, data, names);
  require_one_component(file, array->GetNumberOfComponents());
  const int* const extent = data.GetExtent();
  std::vector<std::int64_t> sizes;
  Vec3 first;
  for (std::ptrdiff_t axis = 0; axis < 3; ++axis) {
    const std::int64_t cells = std::int64_t{extent[2 * axis + 1]} - extent[2 * axis];
    const bool between_points = on_cells && cells > 0;
    sizes.push_back(between_points ? cells : cells + 1);
    first[static_cast<int>(axis)] = extent[2 * axis] + (between_points ? 0.5 : 0);
  }
  const auto position = [&](const Vec3& index) {
    std::array<double, 3> point{};
    data.TransformContinuousIndexToPhysicalPoint(index.x, index.y, index.z, point.data());
    return Vec3{point[0], point[1], point[2]};
  };
  LibraryImage image{{checked_volume_size(file, sizes), position(first)}, array_type(file, *array)};
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < 3; ++i) {
      image.grid.axes[axis][i] =
          data.GetSpacing()[axis] * data.GetDirectionMatrix()->GetElement(i, axis);
    }
  }
  image.is_spacing_assumed = !tells_spacing;
  const std::size_t size = array->GetNumberOfValues() * size_of(image.type);
  require_length(file, size, image.grid.voxel_count() * size_of(image.type));
  child.send_value(image);
  child.send({static_cast<const char*>(array->GetVoidPointer(0)), size});
  if (names.size() > 1) {
    child.send(fmt::format("of its arrays {}, the active scalars {} are read",
                           fmt::join(names, ", "),
                           excerpt(array->GetName() != nullptr ? array->GetName() : "")));
  }
  return *array;
}

void send_legacy(const fs::path& file, const IsolatedChild& child) {
  IsolatedChild::limit_memory_for(file);
  const vtkNew<vtkStructuredPointsReader> reader;
  reader->SetFileName(file.c_str());
  reader->ReadAllScalarsOn();
  update_or_refuse(file, *reader);
  const std::vector<std::string> words = legacy_header_words(file);
  const double* const spacing = reader->GetOutput()->GetSpacing();
  const bool tells_spacing =
      std::count(spacing, spacing + 3, 1) < 3 ||
      std::ranges::any_of(
          words, [](const auto& word) { return word == "spacing" || word == "aspect_ratio"; });
  send_image_data(file, *reader->GetOutput(), tells_spacing, child);
}

/// VTK reads as many values as the extent asks for, and leaves any more unseen.
void require_no_more_values(const fs::path& file, vtkXMLDataParser& parser,
                            vtkXMLDataElement& piece, vtkDataArray& array) {
  std::ifstream stream(file, std::ios::binary);
  parser.SetStream(&stream);
  for (const char* const place : {"PointData", "CellData"}) {
    vtkXMLDataElement* const arrays = piece.FindNestedElementWithName(place);
    vtkXMLDataElement* const element =
        arrays != nullptr
            ? arrays->FindNestedElementWithNameAndAttribute("DataArray", "Name", array.GetName())
            : nullptr;
    if (element == nullptr) {
      continue;
    }
    const std::size_t count = array.GetNumberOfValues();
    const int is_text = std::string_view(element->GetAttribute("format")) == "ascii" ? 1 : 0;
    double next = 0;
    vtkTypeInt64 offset = 0;
    if ((element->GetScalarAttribute("offset", offset) != 0
             ? parser.ReadAppendedData(offset, &next, count, 1, array.GetDataType())
             : parser.ReadInlineData(element, is_text, &next, count, 1, array.GetDataType())) > 0) {
      throw BadInput(file, fmt::format("its header is wrong: it holds more than the {} values "
                                       "of its extent",
                                       count));
    }
    return;
  }
}

/// VTK leaves unset what no piece covers.
void require_whole_extent(const fs::path& file, vtkXMLDataElement& image) {
  const auto cell_count = [](vtkXMLDataElement& element, const char* attribute) {
    std::array<double, 6> ends{};
    element.GetVectorAttribute(attribute, 6, ends.data());
    return std::max(ends[1] - ends[0], 1.0) * std::max(ends[3] - ends[2], 1.0) *
           std::max(ends[5] - ends[4], 1.0);
  };
  double covered = 0;
  for (int i = 0; i < image.GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement& piece = *image.GetNestedElement(i);
    covered += piece.GetAttribute("Extent") != nullptr ? cell_count(piece, "Extent") : 0;
  }
  if (covered < cell_count(image, "WholeExtent")) {
    throw BadInput(file, "its header is wrong: its pieces do not fill its WholeExtent");
  }
}

void send_xml(const fs::path& file, const IsolatedChild& child) {
  // VTK does not notice where appended data that is not compressed ends early.
  const InputFile contents(file);
  constexpr std::size_t tail = 256;
  if (contents.read(contents.size() - std::min(contents.size(), tail), tail).find("</VTKFile>") ==
      std::string::npos) {
    throw BadInput(file, "is truncated, or no VTK XML file: it does not end with </VTKFile>");
  }
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->SetFileName(file.c_str());
  update_or_refuse(file, *reader);
  vtkXMLDataParser& parser = *reader->GetXMLParser();
  vtkXMLDataElement& image = *parser.GetRootElement()->FindNestedElementWithName("ImageData");
  require_whole_extent(file, image);
  vtkDataArray& array =
      send_image_data(file, *reader->GetOutput(), image.GetAttribute("Spacing") != nullptr, child);
  require_no_more_values(file, parser, *image.FindNestedElementWithName("Piece"), array);
}

}  // namespace

bool is_legacy_vtk_image(const fs::path& file) {
  // A pipe can be read only once.
  std::error_code ignored;
  const std::vector<std::string> words =
      fs::is_regular_file(file, ignored) ? legacy_header_words(file) : std::vector<std::string>();
  return words.size() > 2 && words[2] == "structured_points";
}

Image read_vtk_image(const fs::path& file, Notices& notices) {
  const auto send = has_extension(file, ".vti") ? send_xml : send_legacy;
  return read_library_image(file, "a VTK image", std::bind_front(send, file), notices);
}

}  // namespace surfheat
