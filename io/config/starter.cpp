#include "io/config/starter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace surfheat {
namespace {

/// Of water and soft tissue, in m^2/s.
constexpr double diffusivity = 1.4e-7;

/// To a multiple of the power of ten at or below `resolution`, so that it prints short.
double rounded(double value, double resolution) {
  const double exponent = std::floor(std::log10(resolution));
  // Powers of ten are exact only above 1.
  const double power = std::pow(10, std::abs(exponent));
  return exponent < 0 ? std::round(value * power) / power : std::round(value / power) * power;
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      quoted += c == '"' || c == '\\' ? "\\" : "";
      quoted += c;
    }
  }
  return quoted + '"';
}

/// A line of the config, with its comment in a column.
std::string line(std::string_view setting, std::string_view comment) {
  return fmt::format("{:<28}  # {}\n", setting, comment);
}

std::vector<StarterFacts::Label> largest_first(std::vector<StarterFacts::Label> labels) {
  std::ranges::stable_sort(labels, std::greater{}, &StarterFacts::Label::voxels);
  return labels;
}

std::string label_list(const std::vector<StarterFacts::Label>& labels) {
  constexpr std::size_t max_listed = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(labels.size(), max_listed); ++i) {
    const auto& [value, name, voxels] = labels[i];
    text += fmt::format("#   label {}{}: {} voxels\n", value,
                        name.empty() ? "" : fmt::format(" {:?}", name), voxels);
  }
  if (labels.size() > max_listed) {
    text += fmt::format("#   and {} smaller ones, which `surfheat info` lists\n",
                        labels.size() - max_listed);
  }
  return text;
}

std::string selection_lines(const StarterFacts& facts) {
  const Selection selection = starter_selection(facts);
  if (selection.threshold) {
    return line(fmt::format("threshold = {}", *selection.threshold),
                fmt::format("voxels at or above it; the values run from {:g} to {:g}",
                            facts.values->low, facts.values->high));
  }
  if (selection.labels.empty()) {
    return {};
  }
  const LabelChoice& label = selection.labels.front();
  const std::string* name = std::get_if<std::string>(&label);
  return line(fmt::format("labels = [{}]", name != nullptr
                                               ? toml_string(*name)
                                               : std::to_string(std::get<std::int64_t>(label))),
              facts.labels.size() > 1 ? "the largest; several give their union" : "the only one") +
         label_list(largest_first(facts.labels));
}

std::string geometry_section(const StarterFacts& facts) {
  std::string text = "[geometry]\n";
  text += line("file = " + toml_string(facts.file.string()), "relative to this config file");
  text += selection_lines(facts);
  if (!facts.unit) {
    text += line(R"(unit = "?")",
                 R"(FILL IN, as the file does not tell: "m", "cm", "mm", "um", "nm" or "in")");
  }
  if (!facts.has_spacing) {
    text += line(R"(spacing = ["?", "?", "?"])",
                 "FILL IN, as the file does not tell: a voxel's size along x, y and z");
  }
  text += line(R"(components = "all")", R"(or "largest": only the part of greatest area)");
  text += line("# refine = true", "false solves on the mesh as it is, however coarse");
  if (facts.is_mask) {
    text += line("# smooth = true", "remove the voxels' staircase");
    text += line("# open = false", "true leaves the surface open where the image's border cuts it");
  }
  return text;
}

std::string material_section() {
  return "[material]\n" +
         line(fmt::format("diffusivity = {}", diffusivity),
              "m^2/s, as of water. Or, for a wall that conducts heat, these four:") +
         line("# conductivity = 0.5", "W/(m K)") + line("# density = 1060", "kg/m^3") +
         line("# specific_heat = 3600", "J/(kg K)") +
         line("# thickness = 0.002", R"(m; or with a unit: { value = 2, unit = "mm" })");
}

std::string squared_offset(char axis, double centre) {
  return centre == 0 ? fmt::format("{}^2", axis)
                     : fmt::format("({} {} {})^2", axis, centre < 0 ? '+' : '-', std::abs(centre));
}

std::string initial_section(const std::optional<Vec3>& centre, double width) {
  if (!centre) {
    return "[initial]\n# Warm where the surface faces +z. Expressions know x y z and nx ny nz.\n"
           "temperature = \"37 + 10*max(nz, 0)\"\n";
  }
  return fmt::format(
      "[initial]\n# A hot spot. Expressions know x y z and the normal, nx ny nz.\n"
      "temperature = \"37 + 10*exp(-({} + {} + {})/{}^2)\"\n",
      squared_offset('x', centre->x), squared_offset('y', centre->y),
      squared_offset('z', centre->z), width);
}

/// Long enough for a spot of that width to fall to a fifth.
std::string time_section(const StarterFacts& facts, double width) {
  const LengthUnit unit = facts.unit.value_or(facts.has_spacing ? LengthUnit::mm : LengthUnit::um);
  const double metres = width * metres_per(unit);
  const double end = metres * metres / diffusivity;
  const std::string comment =
      facts.unit ? fmt::format("seconds; heat spreads about {:g} {} in that time", 2 * width,
                               name_of(unit))
                 : fmt::format("seconds; CHECK: this suits {}, and goes with the unit squared",
                               name_of(unit));
  return "[time]\n" + line(fmt::format("end = {:g}", rounded(end, end)), comment) +
         line("frames = 30", "saved at even times, after the one at 0");
}

std::string condition_sections() {
  return line("# [regions]", R"(named parts of the surface; "all" and "boundary" always exist)") +
         line(R"(# underside = { where = "nz < -0.5" })", "or a sphere, a box, a label, ...") +
         "\n" + line("# [[conditions]]", "with none, the surface is insulated") +
         line(R"(# type = "fixed")",
              R"(or "rate"; for a wall also "flux", "power", "convection", "radiation")") +
         "# region = \"underside\"\n" +
         line("# temperature = 37", R"(or an "expression" of x y z and t, or a table)");
}

std::string probe_section(const std::optional<Vec3>& point) {
  const Vec3 at = point.value_or(Vec3{});
  const std::string_view off = point ? "" : "# ";
  return line(fmt::format("{}[[probes]]", off), "each is a column of history.csv") +
         fmt::format("{0}name = \"spot\"\n{0}point = [{1}, {2}, {3}]\n", off, at.x, at.y, at.z);
}

std::string solver_and_output_sections() {
  return "[solver]\n" + line(R"(backend = "auto")", R"(or "cuda", "cpu")") +
         line("tolerance = 1e-4", "the time error, as a share of the temperatures' span") +
         "\n[output]\n" +
         line(R"(# directory = "out")", "default: this config's name, in the working directory") +
         line(R"(formats = ["vtkhdf", "xdmf"])", R"(also "pvd")");
}

}  // namespace

Selection starter_selection(const StarterFacts& facts) {
  if (facts.values) {
    const auto [low, high] = *facts.values;
    return {.threshold = high > low ? rounded(low / 2 + high / 2, (high - low) / 5) : high};
  }
  if (facts.labels.empty()) {
    return {};
  }
  // By name where there is one: segments on different layers can share a number.
  const StarterFacts::Label largest = largest_first(facts.labels).front();
  return {.labels = {largest.name.empty() ? LabelChoice(largest.value) : largest.name}};
}

std::string starter_config(const StarterFacts& facts) {
  // Without a surface nothing tells the scale, so it is that of a few voxels.
  double width = 5;
  double resolved_width = 0;
  std::optional<Vec3> centre;
  if (facts.surface && facts.has_spacing && facts.surface->size > 0) {
    const auto& [size, point, edge] = *facts.surface;
    width = rounded(size / 10, size / 10);
    // So that a fine mesh needs no refining for the first of 30 frames, however the end is rounded.
    resolved_width = edge > size / 20 ? 0 : rounded(4 * edge, std::max(edge, width / 10));
    // Far finer than an edge, so that the probe is on the surface. Adding 0 turns -0 into 0.
    const double fine = size * 1e-5;
    centre = {rounded(point.x, fine) + 0, rounded(point.y, fine) + 0, rounded(point.z, fine) + 0};
  }
  return fmt::format(
      "# Save this as NAME.toml, then: surfheat run NAME.toml\n"
      "# Positions are in {}. Physical properties are SI, and time is in seconds.\n"
      "\n{}\n{}\n{}\n{}\n{}\n{}\n{}",
      facts.unit ? name_of(*facts.unit) : "geometry.unit", geometry_section(facts),
      material_section(), initial_section(centre, width), condition_sections(),
      time_section(facts, std::max(width, resolved_width)), probe_section(centre),
      solver_and_output_sections());
}

}  // namespace surfheat
