// 3D Slicer's markups: the control points of point lists, lines, curves and the like.

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "io/points/formats.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// The parser does not recurse, but copying a value does.
void refuse_deep_nesting(const fs::path& file, const json& value, int depth = 1) {
  constexpr int max_depth = 64;
  if (!value.is_structured()) {
    return;
  }
  if (depth > max_depth) {
    throw BadInput(file, fmt::format("is nested too deeply: the limit is {} levels", max_depth));
  }
  for (const json& child : value) {
    refuse_deep_nesting(file, child, depth + 1);
  }
}

Space space_of(const fs::path& file, const json& markup) {
  const std::string name = markup.value("coordinateSystem", "LPS");
  const std::optional<Space> space = parse_space(name);
  if (!space) {
    throw BadInput(file, "its coordinateSystem must be LPS or RAS, not " + excerpt(name));
  }
  return *space;
}

LengthUnit unit_of(const fs::path& file, const json& markup) {
  // A symbol, or a coded entry that starts with one.
  const json entry = markup.value("coordinateUnits", json("mm"));
  const auto name = (entry.is_array() ? entry.at(0) : entry).get<std::string>();
  const std::optional<LengthUnit> unit = parse_length_unit(name);
  if (!unit) {
    throw BadInput(file, "its coordinateUnits is no length that surfheat knows: " + excerpt(name));
  }
  return *unit;
}

Vec3 position_of(const json& point) {
  if (point.value("positionStatus", "defined") != "defined") {
    return {NAN, NAN, NAN};
  }
  const json& position = point.at("position");
  return {position.at(0).get<double>(), position.at(1).get<double>(), position.at(2).get<double>()};
}

/// The first markup's space and unit are the list's.
void add_markup(const fs::path& file, const json& markup, PointList& list) {
  const Space space = space_of(file, markup);
  const LengthUnit unit = unit_of(file, markup);
  list.space = list.space.value_or(space);
  list.unit = list.unit.value_or(unit);
  const double scale = metres_per(unit) / metres_per(*list.unit);
  for (const json& point : markup.value("controlPoints", json::array())) {
    const Vec3 position = scale * position_of(point);
    list.points.push_back(space == list.space ? position : swap_lps_and_ras(position));
    list.labels.push_back(point.value("label", ""));
  }
}

}  // namespace

PointList read_markups_json(const fs::path& file) {
  PointList list;
  try {
    const json content = json::parse(as_utf8(read_text(file)));
    refuse_deep_nesting(file, content);
    for (const json& markup : content.at("markups")) {
      add_markup(file, markup, list);
    }
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    // The cause follows the exception's code, which is in brackets.
    throw BadInput(file, "is not a markups file of 3D Slicer, or is damaged:" +
                             as_utf8(cause.substr(cause.find(']') + 1)));
  }
  return list;
}

}  // namespace surfheat
