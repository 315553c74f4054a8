#include "io/mesh/vtk/xml_dataset.hpp"

#include <fmt/format.h>
#include <vtkCallbackCommand.h>
#include <vtkCellArray.h>
#include <vtkIdList.h>
#include <vtkOutputWindow.h>
#include <vtkPolyData.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <algorithm>
#include <locale>
#include <utility>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/vtk/content.hpp"
#include "io/mesh/vtk/objects.hpp"
#include "io/mesh/vtk/xml_parser.hpp"
#include "io/text/binary.hpp"

namespace surfheat::vtk {
namespace {

using Element = vtkXMLDataElement;

std::vector<double> values_in(vtkDataArray& array) {
  std::vector<double> values(array.GetNumberOfValues());
  const int width = array.GetNumberOfComponents();
  for (vtkIdType row = 0; row < std::ssize(values) / width; ++row) {
    array.GetTuple(row, &values[row * width]);
  }
  return values;
}

/// From now on, the first error of any of VTK's objects ends the reading.
void throw_at_errors() {
  const vtkNew<vtkCallbackCommand> command;
  command->SetCallback([](vtkObject*, unsigned long, void*, void* message) {
    // What comes before names VTK's source file and the object's address.
    const std::string_view text = static_cast<const char*>(message);
    const std::size_t at = text.find("): ");
    fail_as_corrupt(std::string(trimmed(text.substr(at == text.npos ? 0 : at + 2))));
  });
  vtkObject::GlobalWarningDisplayOn();
  vtkOutputWindow::GetInstance()->AddObserver(vtkCommand::ErrorEvent, command);
}

/// One of VTK's readers, for a piece of a file that is parsed already.
template <class Base>
class PieceReader : public Base {
 public:
  PieceReader(XmlParser& parser, const ArraySink& put) : parser_(parser), put_(put) {
    this->XMLParser = &parser;
    parser.Register(this);
    if (const char* const name = parser.GetRootElement()->GetAttribute("compressor")) {
      this->SetupCompressor(name);
    }
  }

  void read_fields(Element& fields) {
    for (Element* array : children_of(&fields)) {
      if (attribute_of(*array, "type") == "String") {
        // VTK would write past its array if there are more strings than the file says.
        array->SetAttribute("type", "Int8");
        array->RemoveAttribute("NumberOfComponents");
        array->SetAttribute("Name", (text_prefix + attribute_of(*array, "Name")).c_str());
      }
      if (number_type_of(*array)) {
        put_(ArrayRole::field, read_array(*array));
      }
    }
  }

  /// `piece` must be the only one in the tree.
  void read_piece(Element& piece) {
    // Taken from VTK's sight, since it mixes up arrays that have one name or none.
    const vtkSmartPointer point_data = take_arrays(piece, "PointData");
    const vtkSmartPointer cell_data = take_arrays(piece, "CellData");
    prepare_geometry(piece);
    this->Update();
    if (this->DataError != 0 || this->GetOutput()->GetPoints() == nullptr) {
      fail_as_corrupt("its points and cells cannot be read");
    }
    put_(ArrayRole::points, {"", values_in(*this->GetOutput()->GetPoints()->GetData())});
    put_cells(*this->GetOutput(), piece);
    put_arrays(*point_data, ArrayRole::point_data);
    put_arrays(*cell_data, ArrayRole::cell_data);
  }

 protected:
  int ReadXMLInformation() override { return this->ReadVTKFile(parser_.GetRootElement()); }
  int OpenStream() override {
    this->Stream = &parser_.stream();
    return 1;
  }
  void CloseStream() override {}

  int ReadArrayValues(Element* element, vtkIdType to, vtkAbstractArray* array, vtkIdType from,
                      vtkIdType count, typename Base::FieldType type) override {
    require_length(*element, from + count);
    if (!is_text(*element)) {
      return count == 0 ? 1 : Base::ReadArrayValues(element, to, array, from, count, type);
    }
    const std::span words = std::span(parser_.words(*element)).subspan(from);
    if (!holds_exactly(number_type_of(*element).value_or(ScalarType::float64), words)) {
      return 0;
    }
    vtkDataArray& numbers = *vtkDataArray::SafeDownCast(array);
    const int width = numbers.GetNumberOfComponents();
    for (vtkIdType i = 0; i < count; ++i) {
      numbers.SetComponent((to + i) / width, static_cast<int>((to + i) % width), words[i]);
    }
    return 1;
  }

 private:
  static Element* array_named(Element* section, const char* name) {
    return section == nullptr
               ? nullptr
               : section->FindNestedElementWithNameAndAttribute("DataArray", "Name", name);
  }

  /// VTK reads as many values as the file claims, and passes over the rest.
  void require_length(Element& array, std::size_t claimed) {
    if (const std::size_t length = parser_.length(array); length != claimed) {
      fail_as_corrupt(fmt::format("it claims {} values for array \"{}\" of <{}>, but holds {}",
                                  claimed, attribute_of(array, "Name"),
                                  array.GetParent()->GetName(), length));
    }
  }

  vtkSmartPointer<Element> take_arrays(Element& piece, const char* name) {
    auto arrays = vtkSmartPointer<Element>::New();
    Element* const section = piece.FindNestedElementWithName(name);
    for (Element* array : children_of(section)) {
      arrays->AddNestedElement(array);
      if (attribute_of(*array, "Name") != degrees_array) {
        section->RemoveNestedElement(array);
      }
    }
    return arrays;
  }

  /// Checks the counts before VTK allocates for them, and fills in what it insists on.
  void prepare_geometry(Element& piece) {
    for (Element* section : children_of(&piece)) {
      for (Element* array : children_of(section)) {
        parser_.components(*array);
        array->RemoveAllNestedElements();
        if (is_text(*array) && attribute_of(*array, "type") == "Float32") {
          array->SetAttribute("type", "Float64");  // Text keeps all its digits.
        }
      }
    }
    const std::vector<Element*> points = children_of(piece.FindNestedElementWithName("Points"));
    if (points.empty()) {
      fail_as_corrupt("<Points> lacks its array");
    }
    points[0]->SetAttribute("NumberOfComponents", "3");
    require_length(*points[0], 3 * XmlParser::count(piece, "NumberOfPoints", 0));
    for (const std::string list : {"Cells", "Verts", "Lines", "Polys", "Strips"}) {
      Element* const section = piece.FindNestedElementWithName(list.c_str());
      const bool applies = (list == "Cells") == std::is_same_v<Base, vtkXMLUnstructuredGridReader>;
      if (const std::size_t count = XmlParser::count(piece, ("NumberOf" + list).c_str(), 0);
          applies && count > 0) {
        for (const char* name : {"offsets", "connectivity"}) {
          if (array_named(section, name) == nullptr) {
            fail_as_corrupt(fmt::format("<{}> lacks its array {}", list, name));
          }
        }
        require_length(*array_named(section, "offsets"), count);
      }
    }
  }

  DataArray read_array(Element& element) {
    const std::size_t components = parser_.components(element);
    const auto count = static_cast<vtkIdType>(parser_.length(element));
    DataArray array{attribute_of(element, "Name"),
                    {},
                    static_cast<int>(components),
                    number_type_of(element).value_or(ScalarType::float64)};
    bool sound = count % components == 0;
    if (is_text(element)) {
      array.values = parser_.words(element);
    } else if (sound) {
      element.RemoveAllNestedElements();
      const auto stored = vtkSmartPointer<vtkAbstractArray>::Take(this->CreateArray(&element));
      sound = stored->SetNumberOfValues(count) &&
              ReadArrayValues(&element, 0, stored, 0, count, Base::OTHER) != 0;
      array.values = values_in(*vtkDataArray::SafeDownCast(stored));
    }
    if (!sound) {
      fail_as_corrupt(fmt::format("array \"{}\" cannot be decoded", array.name));
    }
    return array;
  }

  void put_arrays(Element& section, ArrayRole role) {
    for (Element* array : children_of(&section)) {
      if (number_type_of(*array)) {
        put_(role, read_array(*array));
      } else if (std::string_view(array->GetName()).ends_with("Array")) {
        put_(ArrayRole::skipped, {attribute_of(*array, "Name")});
      }
    }
  }

  void put_cells(vtkPolyData& data, Element& /*piece*/) {
    const std::array lists{data.GetVerts(), data.GetLines(), data.GetPolys(), data.GetStrips()};
    for (std::size_t i = 0; i < lists.size(); ++i) {
      if (const vtkIdType count = lists[i]->GetNumberOfCells(); count > 0) {
        put_(ArrayRole::offsets, {"", values_in(*lists[i]->GetOffsetsArray())});
        put_(ArrayRole::connectivity, {"", values_in(*lists[i]->GetConnectivityArray())});
        put_(ArrayRole::types, {"", std::vector(count, poly_data_types[i])});
      }
    }
  }

  /// A polyhedron gives its faces in place of its points, as in a legacy file.
  void put_cells(vtkUnstructuredGrid& grid, Element& piece) {
    const std::vector<std::vector<double>> shared_faces = read_shared_faces(piece);
    DataArray offsets{"", {0}};
    DataArray connectivity;
    DataArray types;
    const vtkNew<vtkIdList> ids;
    for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
      types.values.push_back(grid.GetCellType(cell));
      if (grid.GetCellType(cell) == VTK_POLYHEDRON && !shared_faces.empty()) {
        std::ranges::copy(shared_faces.at(cell), std::back_inserter(connectivity.values));
      } else {
        grid.GetFaceStream(cell, ids);
        connectivity.values.insert(connectivity.values.end(), ids->begin(), ids->end());
      }
      offsets.values.push_back(static_cast<double>(connectivity.values.size()));
    }
    put_(ArrayRole::offsets, offsets);
    put_(ArrayRole::connectivity, connectivity);
    put_(ArrayRole::types, types);
  }

  /// Each cell's faces, from the layout that file version 2.3 brought and VTK 9.1 does not know.
  std::vector<std::vector<double>> read_shared_faces(Element& piece) {
    const auto lists_in = [&](const char* items_name, const char* ends_name) {
      Element* const items = array_named(piece.FindNestedElementWithName("Cells"), items_name);
      Element* const ends = array_named(piece.FindNestedElementWithName("Cells"), ends_name);
      std::vector<std::vector<double>> lists;
      if (items != nullptr && ends != nullptr) {
        const std::vector<double> values = read_array(*items).values;
        std::size_t next = 0;
        for (const double end : read_array(*ends).values) {
          for (lists.emplace_back(); static_cast<double>(next) < end; ++next) {
            lists.back().push_back(values.at(next));
          }
        }
      }
      return lists;
    };
    const auto faces = lists_in("face_connectivity", "face_offsets");
    auto cells = lists_in("polyhedron_to_faces", "polyhedron_offsets");
    for (std::vector<double>& cell : cells) {
      for (const double number : std::exchange(cell, {static_cast<double>(cell.size())})) {
        const std::vector<double>& face = faces.at(static_cast<std::int64_t>(number));
        cell.push_back(static_cast<double>(face.size()));
        cell.insert(cell.end(), face.begin(), face.end());
      }
    }
    return cells;
  }

  XmlParser& parser_;
  const ArraySink& put_;
};

/// VTK is shown one piece at a time. It would take the first one's arrays for those of all, and
/// renumber the nodes of old cells once for each.
template <class Base>
void read_grid(XmlParser& parser, Element& grid, bool only_fields, const ArraySink& put) {
  const std::vector<Element*> found = children_of(&grid);
  const std::vector<vtkSmartPointer<Element>> children(found.begin(), found.end());
  for (Element* child : children) {
    grid.RemoveAllNestedElements();
    grid.AddNestedElement(child);
    const std::string_view name = child->GetName();
    if (name == "FieldData") {
      make_object<PieceReader<Base>>(parser, put)->read_fields(*child);
    } else if (name == "Piece" && !only_fields &&
               XmlParser::count(*child, "NumberOfPoints", 0) > 0) {
      make_object<PieceReader<Base>>(parser, put)->read_piece(*child);
    }
  }
}

}  // namespace

void read_xml_arrays(std::string bytes, bool only_fields, const ArraySink& put) {
  std::locale::global(std::locale::classic());
  const auto parser = make_object<XmlParser>(std::move(bytes));
  Element& root = parser->parse();
  throw_at_errors();
  const std::string type = attribute_of(root, "type");
  Element* const grid = root.FindNestedElementWithName(type.c_str());
  if (type != "PolyData" && type != "UnstructuredGrid") {
    throw BadInput(fmt::format(
        "holds VTK data of type \"{}\", where PolyData or UnstructuredGrid was expected", type));
  }
  if (grid == nullptr) {
    fail_as_corrupt(fmt::format("it lacks <{}>", type));
  }
  (type == "PolyData" ? read_grid<vtkXMLPolyDataReader>
                      : read_grid<vtkXMLUnstructuredGridReader>)(*parser, *grid, only_fields, put);
}

}  // namespace surfheat::vtk
