#include "io/mesh/vtk/array_source.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "io/text/binary.hpp"
#include "io/text/value_writer.hpp"

namespace surfheat::vtk {
namespace {

bool fits_its_type(const DataArray& array) {
  return !is_integer(array.type) || holds_exactly(array.type, array.values);
}

}  // namespace

void ArraySource::for_each_block(
    const std::function<void(std::size_t, std::span<const double>)>& use) const {
  // About a megabyte, which stays in the cache between filling and writing.
  const std::size_t block_rows = std::max(1, (1 << 17) / components);
  std::vector<double> block;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    const std::size_t size = std::min(block_rows, rows - first) * components;
    if (fill) {
      block.resize(size);
      fill(first, block);
    }
    use(first, fill ? block : whole.subspan(first * components, size));
  }
}

ArraySource source_of(const std::string& name, std::span<const double> values, int components) {
  return {name, ScalarType::float64, components, values.size() / components, {}, values};
}

ArraySource source_of(const DataArray& array) {
  return {array.name,
          fits_its_type(array) ? array.type : ScalarType::float64,
          array.components,
          array.values.size() / array.components,
          {},
          array.values};
}

std::vector<ArraySource> sources_of(const std::vector<DataArray>& arrays) {
  std::vector<ArraySource> sources;
  sources.reserve(arrays.size());
  for (const DataArray& array : arrays) {
    sources.push_back(source_of(array));
  }
  return sources;
}

ArraySource points_of(const TriangleMesh& mesh) {
  return source_of(
      "Points", {reinterpret_cast<const double*>(mesh.points.data()), 3 * mesh.points.size()}, 3);
}

ArraySource corners_of(const TriangleMesh& mesh) {
  return {"connectivity", ScalarType::int64, 1, 3 * mesh.triangles.size(),
          [&mesh](std::size_t first_row, std::span<double> values) {
            for (std::size_t i = 0; i < values.size(); ++i) {
              values[i] = mesh.triangles[(first_row + i) / 3][(first_row + i) % 3];
            }
          }};
}

ArraySource sequence(const std::string& name, ScalarType type, std::size_t rows, double first,
                     double step) {
  return {name, type, 1, rows, [=](std::size_t first_row, std::span<double> values) {
            for (std::size_t i = 0; i < values.size(); ++i) {
              values[i] = first + step * static_cast<double>(first_row + i);
            }
          }};
}

void append_rows(const ArraySource& array, std::span<const double> values,
                 std::optional<std::endian> order, std::string& out) {
  ValueWriter writer(out, order);
  for (std::size_t at = 0; at < values.size(); at += array.components) {
    for (const double value : values.subspan(at, array.components)) {
      writer.put(value, array.type);
    }
    writer.end_row();
  }
}

void write_stream(const std::filesystem::path& file,
                  const std::function<void(std::ostream&)>& write) {
  std::ofstream stream(file, std::ios::binary);
  stream.imbue(std::locale::classic());
  write(stream);
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), file.string() + ": cannot be written");
  }
}

}  // namespace surfheat::vtk
