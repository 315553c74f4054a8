#include "io/mesh/vtk/xml_writer.hpp"

#include <vtkBase64OutputStream.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLPolyDataWriter.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include <cmath>

#include "io/mesh/vtk/objects.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/text/base64.hpp"
#include "io/text/binary.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace vtk {
namespace {

/// VTK's own hands the file four letters at a time.
class BlockEncoder : public vtkBase64OutputStream {
 public:
  int Write(const void* data, std::size_t size) override {
    std::string_view bytes(static_cast<const char*>(data), size);
    const auto pass_on = [&](std::size_t count) {
      vtkBase64OutputStream::Write(bytes.data(), count);
      bytes.remove_prefix(count);
    };
    pass_on(std::min<std::size_t>(size, (3 - BufferLength) % 3));
    const std::size_t whole = bytes.size() / 3 * 3;
    *Stream << encode_base64(bytes.substr(0, whole));
    bytes.remove_prefix(whole);
    pass_on(bytes.size());
    return 1;
  }
};

/// Passes all on to a stream, but hides its failure: VTK 9.1's writers crash on a full disk.
class NeverFull : public std::streambuf {
 public:
  explicit NeverFull(std::ostream& out) : out_(out) {}

 protected:
  std::streamsize xsputn(const char* letters, std::streamsize count) override {
    out_.write(letters, count);
    return count;
  }
  int overflow(int letter) override {
    out_.put(static_cast<char>(letter));
    return letter;
  }
  /// VTK rewinds once, before it writes.
  pos_type seekpos(pos_type position, std::ios::openmode /*which*/) override { return position; }

 private:
  std::ostream& out_;
};

template <class Base>
class StreamWriter : public Base {
 public:
  StreamWriter(std::ostream& out, bool ascii) {
    this->Stream = &out;
    this->SetDataStream(make_object<BlockEncoder>());
    this->SetDataMode(ascii ? Base::Ascii : Base::Binary);
    this->SetCompressorTypeToNone();
    this->SetHeaderTypeToUInt64();
  }

 protected:
  // The last version that meshio 5.0 reads. Triangles need no later one.
  int GetDataSetMajorVersion() override { return 1; }
  int GetDataSetMinorVersion() override { return 0; }

  /// VTK cannot read back infinities that it has written as text.
  void WriteArrayInline(vtkAbstractArray* array, vtkIndent indent, const char* name,
                        int with_count) override {
    const int mode = this->DataMode;
    for (vtkIdType i = 0; this->DataMode == Base::Ascii && i < array->GetNumberOfValues(); ++i) {
      if (array->IsNumeric() && std::isinf(array->GetVariantValue(i).ToDouble())) {
        this->DataMode = Base::Binary;
      }
    }
    Base::WriteArrayInline(array, indent, name, with_count);
    this->DataMode = mode;
  }
};

/// VTK writes names as they are, so they are escaped here.
vtkSmartPointer<vtkDataArray> array_of(const ArraySource& source) {
  return visit_scalar_type(source.type, [&]<class Number>(Number /*zero*/) {
    const vtkNew<vtkAOSDataArrayTemplate<Number>> array;
    array->SetName(escaped_for_xml(source.name).c_str());
    array->SetNumberOfComponents(source.components);
    array->SetNumberOfTuples(static_cast<vtkIdType>(source.rows));
    Number* next = array->GetPointer(0);
    source.for_each_block([&](std::size_t /*first_row*/, std::span<const double> values) {
      next = std::ranges::transform(values, next, [](double value) {
               return static_cast<Number>(value);
             }).out;
    });
    return vtkSmartPointer<vtkDataArray>(array.Get());
  });
}

void add_arrays(const std::vector<ArraySource>& sources, vtkFieldData& arrays) {
  for (const ArraySource& source : sources) {
    arrays.AddArray(array_of(source));
  }
}

template <class Writer>
void write_dataset(const std::filesystem::path& file, const MeshOutput& output,
                   const FieldData& fields, vtkPointSet& dataset, bool ascii) {
  const vtkNew<vtkPoints> points;
  points->SetData(array_of(points_of(output.mesh)));
  dataset.SetPoints(points);
  add_arrays(output.point_arrays, *dataset.GetPointData());
  add_arrays(output.cell_arrays, *dataset.GetCellData());
  for (const TextArray& text : fields.texts) {
    const vtkNew<vtkStringArray> array;
    array->SetName(escaped_for_xml(text.name).c_str());
    for (const std::string& value : text.values) {
      array->InsertNextValue(value.c_str());
    }
    dataset.GetFieldData()->AddArray(array);
  }
  add_arrays(sources_of(fields.numbers), *dataset.GetFieldData());
  write_stream(file, [&](std::ostream& out) {
    NeverFull buffer(out);
    std::ostream unfailing(&buffer);
    const auto writer = make_object<StreamWriter<Writer>>(unfailing, ascii);
    writer->SetInputData(&dataset);
    if (writer->Write() == 0 || writer->GetErrorCode() != 0) {
      out.setstate(std::ios::badbit);
    }
  });
}

}  // namespace

void write_xml(const std::filesystem::path& file, const MeshOutput& output, GridType type,
               bool ascii) {
  const vtkNew<vtkCellArray> triangles;
  const std::size_t count = output.mesh.triangles.size();
  triangles->SetData(array_of(sequence("offsets", ScalarType::int64, count + 1, 0, 3)),
                     array_of(corners_of(output.mesh)));
  if (type == GridType::poly_data) {
    const vtkNew<vtkPolyData> dataset;
    dataset->SetPolys(triangles);
    write_dataset<vtkXMLPolyDataWriter>(file, output, output.fields, *dataset, ascii);
  } else {
    const vtkNew<vtkUnstructuredGrid> dataset;
    dataset->SetCells(VTK_TRIANGLE, triangles);
    write_dataset<vtkXMLUnstructuredGridWriter>(file, output, with_texts_as_numbers(output.fields),
                                                *dataset, ascii);
  }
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
