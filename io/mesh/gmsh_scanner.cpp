#include "io/mesh/gmsh_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace surfheat {

void GmshScanner::read_format() {
  const double version = text_.number();
  if (version != 4.1 && !(version >= 2 && version < 3)) {
    text_.fail(fmt::format("version {} cannot be read; save the mesh as 4.1 or 2.2", version));
  }
  version_ = static_cast<int>(version);
  const bool has_bytes = text_.integer() != 0;
  size_type_ = text_.integer() == 4 || version_ == 2 ? ScalarType::int32 : ScalarType::uint64;
  text_.line();
  if (has_bytes) {  // The number 1 follows.
    order_ = text_.rest().starts_with('\0') ? std::endian::big : std::endian::little;
    start_values();
    if (next_int() != 1) {
      fail("its mark of byte order is corrupt");
    }
  }
}

Index GmshScanner::count_on_line(std::size_t values, std::string_view items) {
  values_ = ValueReader(text_, std::nullopt);
  const Index count = values_.checked_count(text_.integer(), values, 0, items);
  text_.line();
  return count;
}

std::string_view GmshScanner::name_on_line() {
  const std::string_view name = text_.line();
  const bool is_quoted = name.size() >= 2 && name.starts_with('"') && name.ends_with('"');
  return is_quoted ? name.substr(1, name.size() - 2) : name;
}

int GmshScanner::next_int() {
  const std::int64_t value = values_.integer(ScalarType::int32);
  if (value > std::numeric_limits<int>::max() || value < -std::numeric_limits<int>::max()) {
    fail(fmt::format("{} is out of range", value));
  }
  return static_cast<int>(value);
}

Index GmshScanner::next_count(std::size_t values, std::string_view items) {
  return values_.checked_count(next_size(), values, 4 * values, items);
}

const GmshElementType& GmshScanner::next_type() {
  const int number = next_int();
  const GmshElementType* type = find_gmsh_element_type(number);
  if (type == nullptr) {
    fail(fmt::format("element type {} cannot be read; mesh with order 1 or 2", number));
  }
  return *type;
}

void GmshScanner::pass(std::int64_t count, ScalarType type) {
  for (; count > 0; --count) {
    values_.number(type);
  }
}

std::string_view GmshScanner::pass_to(std::string_view end) {
  const std::string_view passed = text_.rest().substr(0, text_.rest().find(end));
  text_.move_to(text_.position() + passed.size());
  return passed;
}

GmshData GmshScanner::read_view() {
  GmshData view;
  for (Index i = 0, names = count_on_line(1, "names"); i < names; ++i) {
    const std::string_view name = name_on_line();
    if (i == 0) {
      view.array.name = name;
    }
  }
  pass_reals(count_on_line(1, "times"));
  std::vector<std::int64_t> settings(count_on_line(1, "settings"));
  std::ranges::generate(settings, [&] { return text_.integer(); });
  if (settings.size() < 3 || settings[1] < 1) {
    fail("a view must state its step, its components and its size");
  }
  text_.line();
  start_values();
  view.step = settings[0];
  const Index components = values_.checked_count(settings[1], 1, 1, "components");
  view.array.components = components;
  const std::size_t row = components + std::size_t{1};
  view.tags.resize(values_.checked_count(settings[2], row, 8 * row - 4, "values"));
  for (std::int64_t& tag : view.tags) {
    tag = values_.integer(ScalarType::int32);
    for (Index i = 0; i < components; ++i) {
      view.array.values.push_back(values_.number(ScalarType::float64));
    }
  }
  return view;
}

}  // namespace surfheat
