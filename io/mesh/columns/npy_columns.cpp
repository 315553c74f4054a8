#include <fmt/format.h>

#include <utility>

#include "io/mesh/columns/column_formats.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

/// NumPy's format 1.0. In Fortran's order, each column can be written as it comes.
class NpyColumnWriter : public ColumnWriter {
 public:
  NpyColumnWriter(ByteSink out, const ColumnLayout& layout) : out_(std::move(out)) {
    constexpr std::size_t header_size = 128;
    std::string header("\x93NUMPY\x01\x00", 8);
    BinaryWriter(header, std::endian::little).write(std::uint16_t{header_size - 10});
    header +=
        fmt::format("{{'descr': '<f8', 'fortran_order': True, 'shape': ({},{})}}", layout.rows,
                    layout.names.size() > 1 ? std::to_string(layout.names.size()) : "");
    header.resize(header_size - 1, ' ');
    out_(header + '\n');
  }

  void write(std::span<DataArray> columns) override {
    for (const DataArray& column : columns) {
      std::string bytes;
      BinaryWriter writer(bytes, std::endian::little);
      for (const double value : column.values) {
        writer.write(value);
      }
      out_(bytes);
    }
  }

  void finish() override {}

 private:
  ByteSink out_;
};

}  // namespace

std::unique_ptr<ColumnWriter> npy_column_writer(ByteSink out, const ColumnLayout& layout) {
  return std::make_unique<NpyColumnWriter>(std::move(out), layout);
}

}  // namespace surfheat
