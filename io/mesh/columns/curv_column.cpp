#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/packed_numbers.hpp"

namespace surfheat {
namespace {

constexpr std::endian order = std::endian::big;

/// "thickness" for lh.thickness.
std::string name_after(const std::filesystem::path& file) {
  const std::string name = as_utf8(file.filename().string());
  const std::string start = lower_case(name.substr(0, 3));
  return start == "lh." || start == "rh." ? name.substr(start.size()) : name;
}

class CurvReader : public ColumnReader {
 public:
  explicit CurvReader(const std::filesystem::path& file) {
    const std::string bytes = read_bytes(file);
    BinaryReader reader(file, bytes, order);
    reader.take(curv_magic.size());
    ColumnLayout layout{.format = ColumnFormat::curv,
                        .rows = reader.read<std::uint32_t>(),
                        .names = {name_after(file)},
                        .face_count = reader.read<std::uint32_t>()};
    if (const auto each = reader.read<std::int32_t>(); each != 1) {
      throw BadInput(file, fmt::format("is corrupt: it claims {} values for each vertex", each));
    }
    reader.require(layout.rows, sizeof(float), "values");
    values_.resize(layout.rows);
    unpack_numbers(reader.rest(), ScalarType::float32, order, values_);
    set_layout(file, std::move(layout));
  }

 private:
  void read_values(std::size_t /*first*/, std::span<DataArray> columns) override {
    columns[0] = {.values = std::move(values_), .type = ScalarType::float32};
  }

  std::vector<double> values_;
};

class CurvWriter : public ColumnWriter {
 public:
  CurvWriter(ByteSink out, std::uint32_t face_count)
      : out_(std::move(out)), face_count_(face_count) {}

  void write(std::span<DataArray> columns) override {
    const std::vector<double>& values = columns[0].values;
    std::string bytes(curv_magic);
    BinaryWriter writer(bytes, order);
    for (const std::uint32_t count : {static_cast<std::uint32_t>(values.size()), face_count_, 1U}) {
      writer.write(count);
    }
    for (const double value : values) {
      writer.write(static_cast<float>(value));
    }
    out_(bytes);
  }

  void finish() override {}

 private:
  ByteSink out_;
  std::uint32_t face_count_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_curv_column(const std::filesystem::path& file) {
  return std::make_unique<CurvReader>(file);
}

std::unique_ptr<ColumnWriter> curv_column_writer(ByteSink out, std::uint32_t face_count) {
  return std::make_unique<CurvWriter>(std::move(out), face_count);
}

}  // namespace surfheat
