#include "api/inputs/vertex_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/columns/roi_file.hpp"
#include "io/mesh/vertex_data.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

/// With only the chosen column, and only its labels.
VertexData read_one_column(const VertexFile& input, const Surface& surface) {
  VertexData data = blame(input.key + ".file", [&] {
    VertexData read = read_vertex_data(input.file, surface.mesh.points.size(), surface.metadata);
    require_data_fits(input.file, read, surface);
    return read;
  });
  std::vector<std::string> names(data.columns.size());
  std::ranges::transform(data.columns, names.begin(), &DataArray::name);
  if (!input.column && names.size() > 1) {
    throw SettingError(
        input.key,
        fmt::format("{} has several columns: pick one with column, by name or index, from {}",
                    input.file.string(), list_columns(names)));
  }
  const std::size_t column = blame(input.key + ".column", [&] {
    return find_column(names, input.column.value_or(0), input.unit.unit);
  });
  std::swap(data.columns.front(), data.columns[column]);
  data.columns.resize(1);
  if (column < data.labels.size()) {
    std::swap(data.labels.front(), data.labels[column]);
  }
  data.labels.resize(1);
  return data;
}

/// `geometry.remove` cuts a medial wall out midway between its vertices and the cortex's, and so
/// needs a number at both. Each such vertex takes the mean of its listed neighbours.
void extend_by_one_edge(std::vector<double>& values, const std::vector<bool>& is_listed,
                        const TriangleMesh& mesh) {
  std::vector<int> neighbours(values.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (const Index to : triangle) {
      for (const Index from : triangle) {
        if (is_listed[from] && !is_listed[to]) {
          const double so_far = neighbours[to] == 0 ? 0 : values[to];
          values[to] = so_far + (values[from] - so_far) / ++neighbours[to];
        }
      }
    }
  }
}

[[noreturn]] void refuse_label_name(const std::string& name, const std::vector<LabelName>& table) {
  if (table.empty()) {
    throw BadInput(fmt::format("it names no labels, so give the number of \"{}\"", name));
  }
  constexpr std::size_t most_listed = 40;
  std::vector<std::string> names(table.size());
  std::ranges::transform(table, names.begin(), &LabelName::name);
  const std::optional<std::string> nearest = nearest_word(name, names);
  names.resize(std::min(names.size(), most_listed));
  throw BadInput(fmt::format("it has no label \"{}\": {}", name,
                             nearest ? fmt::format("did you mean \"{}\"?", *nearest)
                                     : fmt::format("it has {}{}", fmt::join(names, ", "),
                                                   table.size() > most_listed ? " and more" : "")));
}

/// Letter case counts only where it tells two apart.
std::vector<double> numbers_named(const std::string& name, const std::vector<LabelName>& table) {
  const bool has_exact = std::ranges::count(table, name, &LabelName::name) > 0;
  std::vector<double> numbers;
  for (const LabelName& label : table) {
    if (has_exact ? label.name == name : lower_case(label.name) == lower_case(name)) {
      numbers.push_back(static_cast<double>(label.number));
    }
  }
  // FreeSurfer's own atlases have this label, but leave the medial wall without any.
  if (!table.empty() && lower_case(name) == "unknown") {
    numbers.push_back(no_label);
  }
  if (numbers.empty()) {
    refuse_label_name(name, table);
  }
  return numbers;
}

std::vector<double> numbers_of_labels(const std::vector<LabelChoice>& labels,
                                      const VertexData& data) {
  const std::vector<LabelName>& table = data.labels.front();
  std::set<double> chosen;
  for (const LabelChoice& choice : labels) {
    const auto* name = std::get_if<std::string>(&choice);
    const std::vector<double> numbers =
        name != nullptr ? numbers_named(*name, table)
                        : std::vector{static_cast<double>(std::get<std::int64_t>(choice))};
    chosen.insert(numbers.begin(), numbers.end());
    // A parcel of the table may be missing on one hemisphere. Any other number is a slip.
    const std::vector<double>& values = data.columns.front().values;
    if (name == nullptr && std::ranges::count(values, numbers.front()) == 0 &&
        std::ranges::count(table, std::get<std::int64_t>(choice), &LabelName::number) == 0) {
      throw BadInput(fmt::format("no vertex has the label {}", numbers.front()));
    }
  }
  for (const LabelName& label : table) {
    if (!label.twin.empty() && chosen.contains(static_cast<double>(label.number))) {
      throw BadInput(fmt::format(R"("{}" and "{}" have one colour, and cannot be told apart)",
                                 label.name, label.twin));
    }
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace

std::vector<double> read_vertex_values(const VertexFile& input, const Surface& surface,
                                       Notices& notices) {
  VertexData data = read_one_column(input, surface);
  std::vector<double>& values = data.columns.front().values;
  if (column_format_named_by(input.file) == ColumnFormat::text) {
    values = blame(input.key + ".file", [&] {
      return values_in(input.unit, {data.columns.front().name, std::move(values)});
    });
  }
  if (const auto missing = std::ranges::count(data.is_listed, false); missing > 0) {
    notices.note(fmt::format(
        "{} leaves out {} vertices, such as the medial wall. Those next to its own take their "
        "neighbours' mean; the rest have no value, so cut them out with geometry.remove",
        input.file.string(), missing));
    extend_by_one_edge(values, data.is_listed, surface.mesh);
  }
  return std::move(values);
}

VertexSelection read_vertex_region(const VertexRegion& input, const Surface& surface) {
  const VertexFile& source = input.source;
  if (has_extension(source.file, ".label")) {
    if (!input.takes_all() || source.column) {
      throw SettingError(source.key, "a .label is one region, and takes no label, value or column");
    }
    const Roi roi = blame(source.key + ".file", [&] { return read_roi(source.file, surface); });
    return {{"", {roi.inside.begin(), roi.inside.end()}, 1, ScalarType::uint8}, {1}};
  }
  VertexData data = read_one_column(source, surface);
  DataArray& column = data.columns.front();
  if (input.takes_all()) {
    for (double& value : column.values) {
      value = value > 0 ? 1 : 0;
    }
    column.type = ScalarType::uint8;
    return {std::move(column), {1}};
  }
  try {
    std::vector<double> values =
        input.labels.empty() ? input.values : numbers_of_labels(input.labels, data);
    return {std::move(column), std::move(values)};
  } catch (const BadInput& error) {
    throw SettingError(source.key + ".label", source.file.string() + ": " + error.what());
  }
}

}  // namespace surfheat
