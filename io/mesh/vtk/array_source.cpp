#include "io/mesh/vtk/array_source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <system_error>

#include "io/text/binary.hpp"
#include "io/text/value_writer.hpp"

namespace surfheat::vtk {
namespace {

bool fits_its_type(const DataArray& array) {
  return !is_integer(array.type) || holds_exactly(array.type, array.values);
}

auto fill_from(std::span<const double> all, std::size_t components) {
  return [=](std::size_t first_row, std::span<double> values) {
    std::ranges::copy(all.subspan(first_row * components, values.size()), values.begin());
  };
}

}  // namespace

void ArraySource::for_each_block(
    const std::function<void(std::size_t, std::span<const double>)>& use) const {
  // About a megabyte, which stays in the cache between filling and writing.
  const std::size_t block_rows = std::max(1, (1 << 17) / components);
  std::vector<double> block;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    block.resize(std::min(block_rows, rows - first) * components);
    fill(first, block);
    use(first, block);
  }
}

ArraySource source_of(const std::string& name, std::span<const double> values, int components) {
  return {name, ScalarType::float64, components, values.size() / components,
          fill_from(values, components)};
}

ArraySource source_of(const DataArray& array) {
  return {array.name, fits_its_type(array) ? array.type : ScalarType::float64, array.components,
          array.values.size() / array.components, fill_from(array.values, array.components)};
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
  return {"Points", ScalarType::float64, 3, mesh.points.size(),
          [&mesh](std::size_t first_row, std::span<double> values) {
            std::memcpy(values.data(), &mesh.points[first_row], values.size_bytes());
          }};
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
