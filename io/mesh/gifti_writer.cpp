#include "io/mesh/gifti_writer.hpp"

#include <fmt/format.h>

#include "io/text/base64.hpp"
#include "io/text/gzip.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace {

constexpr std::string_view array_closing = "</Data>\n</DataArray>\n";

/// Workbench keeps its provenance and palettes in values of many lines.
std::string escaped_lines(std::string_view text) {
  std::string escaped;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find_first_of("\n\t", start)) != std::string_view::npos;
       start = end + 1) {
    escaped += escaped_for_xml(text.substr(start, end - start)) + text[end];
  }
  return escaped + escaped_for_xml(text.substr(start));
}

std::string format_metadata(const Metadata& metadata) {
  std::string text = "<MetaData>\n";
  for (const auto& [name, value] : metadata) {
    text += fmt::format("<MD><Name>{}</Name><Value>{}</Value></MD>\n", escaped_for_xml(name),
                        escaped_lines(value));
  }
  return text + "</MetaData>\n";
}

std::string array_opening(const GiftiArray& array, std::size_t rows, std::string_view encoding) {
  const int width = array.data.components;
  std::string text = fmt::format(
      R"(<DataArray Intent="{}" DataType="{}" ArrayIndexingOrder="RowMajorOrder" )"
      R"(Dimensionality="{}" Dim0="{}"{} Encoding="{}" Endian="LittleEndian" )"
      "ExternalFileName=\"\" ExternalFileOffset=\"\">\n{}",
      escaped_for_xml(array.intent), gifti_type_names.at(static_cast<std::size_t>(array.data.type)),
      width > 1 ? 2 : 1, rows, width > 1 ? fmt::format(" Dim1=\"{}\"", width) : "", encoding,
      format_metadata(array.metadata));
  for (const GiftiTransform& transform : array.transforms) {
    text += fmt::format(
        "<CoordinateSystemTransformMatrix>\n<DataSpace>{}</DataSpace>\n"
        "<TransformedSpace>{}</TransformedSpace>\n<MatrixData>{}</MatrixData>\n"
        "</CoordinateSystemTransformMatrix>\n",
        escaped_for_xml(transform.data_space), escaped_for_xml(transform.transformed_space),
        escaped_lines(transform.matrix));
  }
  return text + "<Data>";
}

void write_as_text(OutputFile& out, const GiftiArray& array) {
  const DataArray& data = array.data;
  const std::size_t width = data.components;
  const std::size_t rows = data.values.size() / width;
  out.write(array_opening(array, rows, "ASCII"));
  out.write_rows(static_cast<Index>(rows), std::nullopt, [&](ValueWriter& row, Index item) {
    for (std::size_t i = 0; i < width; ++i) {
      row.put(data.values[item * width + i], data.type);
    }
  });
  out.write(array_closing);
}

void write_packed(OutputFile& out, const GiftiArray& array) {
  std::string bytes;
  BinaryWriter writer(bytes, std::endian::little);
  for (const double value : array.data.values) {
    writer.write(value, array.data.type);
  }
  out.write(packed_gifti_array(array, bytes));
}

}  // namespace

std::string gifti_opening(const GiftiFile& outline) {
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<GIFTI Version=\"1.0\" NumberOfDataArrays=\"{}\">\n{}<LabelTable/>\n",
      outline.arrays.size(), format_metadata(outline.metadata));
}

std::string packed_gifti_array(const GiftiArray& outline, std::string_view bytes) {
  const std::size_t rows = bytes.size() / size_of(outline.data.type) / outline.data.components;
  std::string text = array_opening(outline, rows, "GZipBase64Binary");
  // Despite the encoding's name, every reader expects zlib's wrapper.
  const std::string encoded = encode_base64(deflated(bytes, DeflateWrapper::zlib));
  text.reserve(text.size() + encoded.size() + array_closing.size());
  text.append(encoded).append(array_closing);
  return text;
}

void write_gifti_file(OutputFile& out, const GiftiFile& content, bool ascii) {
  out.write(gifti_opening(content));
  for (const GiftiArray& array : content.arrays) {
    (ascii ? write_as_text : write_packed)(out, array);
  }
  out.write(gifti_closing);
}

}  // namespace surfheat
