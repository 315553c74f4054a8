#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/points/formats.hpp"
#include "io/text/column_units.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"
#include "io/text/headings.hpp"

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

constexpr Unit metre{1, {1, 0, 0, 0}};

/// In lower case, less the unit in "X (mm)", "x [mm]" or "x_mm".
std::string bare_name(const CsvColumn& column) {
  return lower_case(split_heading(column.name, metre).name);
}

/// `loosely`, "pos_x", "X coordinate" and "PosX" are x too.
bool is_named(const CsvColumn& column, std::string_view axis, bool loosely) {
  const std::string name = bare_name(column);
  if (!loosely) {
    return name == axis;
  }
  constexpr std::string_view starts[] = {"pos",   "position", "coord", "coordinate",
                                         "point", "center",   "centre"};
  return std::ranges::count(words_of(name), axis) > 0 ||
         std::ranges::any_of(starts, [&](std::string_view word) {
           return name == fmt::format("{}{}", word, axis) ||
                  name == fmt::format("{}{}", axis, word);
         });
}

[[noreturn]] void refuse_rivals(const fs::path& file, const CsvColumn& first,
                                const CsvColumn& second) {
  throw BadInput(
      file,
      fmt::format("a coordinate could be that of the column {} or of {}: rename or remove one",
                  excerpt(first.heading()), excerpt(second.heading())));
}

std::optional<Axes> find_axes(const fs::path& file, const std::vector<CsvColumn>& columns,
                              const Naming& naming, bool loosely = false) {
  std::array<std::vector<const CsvColumn*>, 3> found;
  for (int axis = 0; axis < 3; ++axis) {
    for (const CsvColumn& column : columns) {
      if (is_named(column, naming.names[axis], loosely)) {
        found[axis].push_back(&column);
      }
    }
    if (found[axis].empty()) {
      return std::nullopt;
    }
  }
  for (const std::vector<const CsvColumn*>& rivals : found) {
    if (rivals.size() > 1) {
      refuse_rivals(file, *rivals[0], *rivals[1]);
    }
  }
  return Axes{found[0][0], found[1][0], found[2][0]};
}

/// Three columns of numbers are x, y and z, unless a name says that one is something else.
Axes axes_by_place(const fs::path& file, const std::vector<CsvColumn>& columns) {
  const auto is_named_axis = [](const CsvColumn& column) {
    return std::ranges::any_of(namings[0].names,
                               [&](auto axis) { return is_named(column, axis, true); }) ||
           (!column.name.empty() && names_a_counter(column.name) && counts_rows(column.values));
  };
  if (columns.size() != 3 || std::ranges::any_of(columns, is_named_axis)) {
    throw BadInput(file, fmt::format("cannot tell which of its {} columns of numbers are the "
                                     "coordinates; a header must name three of them x, y and z",
                                     columns.size()));
  }
  // A first point with a faulty cell must not be lost as a header.
  if (const auto numbers = std::ranges::count_if(columns, is_number, &CsvColumn::name);
      numbers > 0 && numbers < 3) {
    throw BadInput(file, fmt::format("its first row mixes text and numbers: {}, {}, {}",
                                     excerpt(columns[0].name), excerpt(columns[1].name),
                                     excerpt(columns[2].name)));
  }
  return {columns.data(), &columns[1], &columns[2]};
}

/// The list's unit is that of the first coordinate, or metres if no geometry can have that.
LengthUnit unit_to_keep(const CsvColumn& column) {
  const std::string text = column.cell_units.empty() ? split_heading(column.heading(), metre).unit
                                                     : column.cell_units[0];
  return parse_length_unit(text).value_or(LengthUnit::m);
}

/// One column of units, after the last coordinate, is for all three.
void share_cell_units(std::array<CsvColumn, 3>& axes, const std::vector<CsvText>& others) {
  if (std::ranges::any_of(others, names_units, &CsvText::name) && !has_unit(axes[0], metre) &&
      !has_unit(axes[1], metre)) {
    axes[0].cell_units = axes[1].cell_units = axes[2].cell_units;
  }
}

void take_points(const fs::path& file, const Axes& found, const LabelledCsv& table,
                 PointList& list) {
  std::array axes{*found[0], *found[1], *found[2]};
  share_cell_units(axes, table.others);
  const auto with_units =
      std::ranges::count_if(axes, [](auto& axis) { return has_unit(axis, metre); });
  if (with_units > 0) {
    list.unit = unit_to_keep(axes[0]);
    const WantedUnit wanted{std::string(name_of(*list.unit)),
                            {metres_per(*list.unit), metre.dimension}};
    try {
      for (CsvColumn& axis : axes) {
        axis.values = values_in(wanted, axis);
      }
    } catch (const BadInput& error) {
      throw BadInput(file, error.what());
    }
    if (with_units < 3) {
      throw BadInput(file, "only some of its coordinates name a unit; give one unit to each");
    }
  }
  for (std::size_t row = 0; row < axes[0].values.size(); ++row) {
    list.points.push_back({axes[0].values[row], axes[1].values[row], axes[2].values[row]});
    if (!is_finite(list.points.back())) {
      throw BadInput(
          file, fmt::format("point {} has a coordinate that is missing or not finite", row + 1));
    }
  }
}

}  // namespace

PointList read_point_table(const fs::path& file) {
  constexpr std::array<std::string_view, 3> label_names{"label", "name", "id"};
  LabelledCsv table = read_labelled_csv(file, label_names);
  PointList list{.labels = std::move(table.labels)};
  std::optional<Axes> axes;
  for (const Naming& naming : namings) {
    const std::optional<Axes> found = find_axes(file, table.columns, naming);
    if (found && !axes) {
      axes = found;
      list.space = naming.space;
    } else if (found &&
               !std::ranges::equal(*found, *axes, {}, &CsvColumn::values, &CsvColumn::values)) {
      refuse_rivals(file, *(*axes)[0], *(*found)[0]);
    }
  }
  if (!axes && table.columns.size() == 3) {
    axes = find_axes(file, table.columns, namings[0], true);
  }
  take_points(file, axes ? *axes : axes_by_place(file, table.columns), table, list);
  if (list.space && !list.unit) {
    list.unit = LengthUnit::mm;
  }
  return list;
}

}  // namespace surfheat
