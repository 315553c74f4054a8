// The keys mean what they do to ITK. Its own parser reads on into the next line where a list is
// short, and for a large NDims overruns its arrays or never ends.

#include "io/image/metaimage_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "io/image/grids.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// The first `count` numbers under the first of the keys that is there; none if no key is.
template <class Number>
std::vector<Number> numbers_under(const fs::path& file, const HeaderFields& fields,
                                  std::initializer_list<std::string_view> keys, std::size_t count) {
  const auto* key = std::ranges::find_if(keys, [&](auto name) { return fields.has(name); });
  std::vector<Number> numbers;
  if (key == keys.end()) {
    return numbers;
  }
  const std::vector<std::string_view> words = split(fields[*key]);
  for (const std::string_view word : words) {
    if (const std::optional<Number> number = number_in<Number>(word)) {
      numbers.push_back(*number);
    }
  }
  if (numbers.size() < std::max(count, words.size())) {
    throw BadInput(file, fmt::format("is corrupt: its {} should be {} numbers, not {}", *key, count,
                                     excerpt(fields[*key])));
  }
  numbers.resize(count);
  return numbers;
}

ScalarType element_type(const fs::path& file, std::string_view name) {
  using enum ScalarType;
  // MET_LONG has four bytes on every machine.
  static const std::map<std::string_view, ScalarType> types{
      {"MET_ASCII_CHAR", int8},  {"MET_CHAR", int8},     {"MET_UCHAR", uint8},
      {"MET_SHORT", int16},      {"MET_USHORT", uint16}, {"MET_INT", int32},
      {"MET_UINT", uint32},      {"MET_LONG", int32},    {"MET_ULONG", uint32},
      {"MET_LONG_LONG", int64},  {"MET_FLOAT", float32}, {"MET_DOUBLE", float64},
      {"MET_ULONG_LONG", uint64}};
  const auto found = types.find(name.substr(0, name.rfind("_ARRAY")));
  if (found == types.end()) {
    throw BadInput(file, "has voxels of an unknown type: its ElementType is " + excerpt(name));
  }
  return found->second;
}

}  // namespace

HeaderFields take_metaimage_fields(const fs::path& file, std::string_view& bytes) {
  HeaderFields fields;
  while (!fields.has("ElementDataFile")) {
    if (bytes.empty()) {
      throw BadInput(file, "is truncated, or not a MetaImage: it has no ElementDataFile line");
    }
    const std::string_view line = take_line(bytes);
    if (line.find_first_of(":=") == std::string_view::npos) {
      require_no_content(file, line, "=");
    }
    fields.add(line, line.find(':') < line.find('=') ? ":" : "=");
  }
  return fields;
}

MetaImageHeader parse_metaimage_header(const fs::path& file, const HeaderFields& fields) {
  const std::size_t rank = number_in<std::size_t>(fields["NDims"]).value_or(0);
  if (rank < 1 || rank > 7) {
    throw BadInput(file, "is corrupt: its NDims is " + excerpt(fields["NDims"]));
  }
  const auto sizes = numbers_under<std::int64_t>(file, fields, {"DimSize"}, rank);
  if (sizes.empty()) {
    throw BadInput(file, "is corrupt: it has no DimSize");
  }
  for (const auto channels :
       numbers_under<std::int64_t>(file, fields, {"ElementNumberOfChannels"}, 1)) {
    require_one_component(file, channels);
  }
  MetaImageHeader header{{checked_volume_size(file, sizes)},
                         element_type(file, fields["ElementType"])};
  const auto origin = numbers_under<double>(file, fields, {"Origin", "Offset", "Position"}, rank);
  const auto spacing = numbers_under<double>(file, fields, {"ElementSpacing", "ElementSize"}, rank);
  // A row for each axis of the grid.
  const auto directions = numbers_under<double>(
      file, fields, {"TransformMatrix", "Rotation", "Orientation"}, rank * rank);
  const int spatial_rank = std::min(static_cast<int>(rank), 3);
  for (int axis = 0; axis < spatial_rank; ++axis) {
    header.grid.origin[axis] = origin.empty() ? 0 : origin[axis];
    for (int i = 0; i < spatial_rank; ++i) {
      const double unturned = i == axis ? 1 : 0;
      header.grid.axes[axis][i] = (spacing.empty() ? 1 : spacing[axis]) *
                                  (directions.empty() ? unturned : directions[axis * rank + i]);
    }
  }
  return header;
}

}  // namespace surfheat
