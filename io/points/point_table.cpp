#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/points/formats.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

using Axes = std::array<const CsvColumn*, 3>;

/// Names for the three coordinates, and what they imply.
struct Naming {
  std::array<std::string_view, 3> names;
  std::optional<Space> space;
};

/// The second and the third are 3D Slicer's, and the last two ParaView's.
constexpr std::array<Naming, 5> namings{{{{"x", "y", "z"}, std::nullopt},
                                         {{"l", "p", "s"}, Space::lps},
                                         {{"r", "a", "s"}, Space::ras},
                                         {{"points:0", "points:1", "points:2"}, std::nullopt},
                                         {{"points_0", "points_1", "points_2"}, std::nullopt}}};

/// A column's name in lower case, less the unit in "X (mm)", "x [mm]" or "x_mm".
struct Heading {
  std::string name;
  std::optional<LengthUnit> unit;
};

Heading heading_of(const CsvColumn& column) {
  const auto unit_in = [](std::string_view text) {
    text.remove_prefix(text.find_first_of("([") == 0 ? 1 : 0);
    return parse_length_unit(text.substr(0, text.find_first_of(")]")));
  };
  const std::string_view text = column.name;
  const std::size_t split = text.find_last_of("([_/ ");
  if (split != std::string_view::npos) {
    if (const auto unit = unit_in(text.substr(split + 1))) {
      return {lower_case(trimmed(text.substr(0, split))), unit};
    }
  }
  return {lower_case(text), unit_in(column.unit)};
}

std::optional<Axes> find_axes(const std::vector<CsvColumn>& columns, const Naming& naming) {
  Axes axes{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto found = std::ranges::find_if(columns, [&](const CsvColumn& column) {
      return heading_of(column).name == naming.names[axis];
    });
    if (found == columns.end()) {
      return std::nullopt;
    }
    axes[axis] = &*found;
  }
  return axes;
}

/// Three columns of numbers are x, y and z, unless a name says that one is some other axis.
Axes axes_by_place(const fs::path& file, const std::vector<CsvColumn>& columns) {
  const auto is_named_axis = [](const CsvColumn& column) {
    return std::ranges::count(namings[0].names, heading_of(column).name) > 0;
  };
  if (columns.size() != 3 || std::ranges::any_of(columns, is_named_axis)) {
    throw InputError(file, fmt::format("cannot tell which of its {} columns of numbers are the "
                                       "coordinates; a header must name three of them x, y and z",
                                       columns.size()));
  }
  // A first point with a faulty cell must not be lost as a header.
  if (const auto numbers = std::ranges::count_if(columns, is_number, &CsvColumn::name);
      numbers > 0 && numbers < 3) {
    throw InputError(file, fmt::format("its first row mixes text and numbers: {}, {}, {}",
                                       excerpt(columns[0].name), excerpt(columns[1].name),
                                       excerpt(columns[2].name)));
  }
  return {columns.data(), &columns[1], &columns[2]};
}

void take_points(const fs::path& file, const Axes& axes, PointList& list) {
  list.unit = heading_of(*axes[0]).unit;
  if (heading_of(*axes[1]).unit != list.unit || heading_of(*axes[2]).unit != list.unit) {
    throw InputError(file, "its three coordinates must be in one unit");
  }
  for (std::size_t row = 0; row < axes[0]->values.size(); ++row) {
    list.points.push_back({axes[0]->values[row], axes[1]->values[row], axes[2]->values[row]});
    if (!is_finite(list.points.back())) {
      throw InputError(
          file, fmt::format("point {} has a coordinate that is missing or not finite", row + 1));
    }
  }
}

}  // namespace

PointList read_point_table(const fs::path& file) {
  constexpr std::array<std::string_view, 3> label_names{"label", "name", "id"};
  LabelledCsv table = read_labelled_csv(file, label_names);
  PointList list{.labels = std::move(table.labels)};
  for (const Naming& naming : namings) {
    if (const std::optional<Axes> axes = find_axes(table.columns, naming)) {
      take_points(file, *axes, list);
      list.space = naming.space;
      if (list.space && !list.unit) {
        list.unit = LengthUnit::mm;
      }
      return list;
    }
  }
  take_points(file, axes_by_place(file, table.columns), list);
  return list;
}

}  // namespace surfheat
