#include "io/config/starter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace surfheat {
namespace {

using Subject = StarterFacts::Subject;

/// What spreads in a cortex or a membrane stays in the surface, though that is closed.
bool is_solid(const StarterFacts& facts) {
  return facts.is_closed && (facts.subject == Subject::organ || facts.subject == Subject::part);
}

/// To a multiple of the power of ten at or below `resolution`, so that it prints short.
double rounded(double value, double resolution) {
  const double exponent = std::floor(std::log10(resolution));
  // Powers of ten are exact only above 1.
  const double power = std::pow(10, std::abs(exponent));
  return exponent < 0 ? std::round(value * power) / power : std::round(value / power) * power;
}

double one_digit(double value) {
  return rounded(value, value);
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
  if (is_solid(facts)) {
    text += line(R"(model = "solid")",
                 R"(CHECK: heat fills the inside. "shell" keeps it in the surface)");
  }
  if (facts.subject == Subject::cortex) {
    text += line(R"(# remove = ["medial_wall"])", "cut out a region, so that nothing crosses it");
  }
  if (facts.is_mask) {
    text += line("# smooth = true", "remove the voxels' staircase");
  }
  if (facts.is_mask && !is_solid(facts)) {
    text += line("# open = false", "true leaves the surface open where the image's border cuts it");
  }
  return text;
}

/// Where something starts or is put in.
struct Spot {
  /// Unknown without a surface.
  std::optional<Vec3> centre;
  /// Without a surface nothing tells the scale, so it is that of a few voxels.
  double width = 5;
  /// At least `width`. A fine mesh needs no refining for the first of 30 frames of a run in which
  /// so wide a spot fades, however the end is rounded.
  double resolved_width = 5;
};

/// Far finer than an edge, so that a probe is on the surface. Adding 0 turns -0 into 0.
Vec3 rounded_point(const Vec3& point, double size) {
  const double fine = size * 1e-5;
  return {rounded(point.x, fine) + 0, rounded(point.y, fine) + 0, rounded(point.z, fine) + 0};
}

Spot spot_on(const StarterFacts& facts) {
  if (!facts.surface || !facts.has_spacing || !(facts.surface->size > 0)) {
    return {};
  }
  const auto& [size, point, edge] = *facts.surface;
  const double width = one_digit(size / 10);
  const double resolved = edge > size / 20 ? 0 : rounded(4 * edge, std::max(edge, width / 10));
  return {rounded_point(point, size), width, std::max(width, resolved)};
}

std::string point_text(const Vec3& point) {
  return fmt::format("[{}, {}, {}]", point.x, point.y, point.z);
}

std::string sphere_text(const Vec3& centre, double radius) {
  return fmt::format("{{ sphere = {{ center = {}, radius = {} }} }}", point_text(centre), radius);
}

std::string squared_offset(char axis, double centre) {
  return centre == 0 ? fmt::format("{}^2", axis)
                     : fmt::format("({} {} {})^2", axis, centre < 0 ? '+' : '-', std::abs(centre));
}

/// The formula is `lead` and then a shape that is 1 at the spot and falls to 0.
std::string initial_section(const Spot& spot, std::string_view what, std::string_view lead) {
  const auto& at = spot.centre;
  return fmt::format(
      "[initial]\n# {}{}. Expressions know x y z, and on a surface its normal, nx ny nz.\n"
      "temperature = \"{}{}\"\n",
      what, at ? "" : ", where the surface faces +z", lead,
      at ? fmt::format("exp(-({} + {} + {})/{}^2)", squared_offset('x', at->x),
                       squared_offset('y', at->y), squared_offset('z', at->z), spot.width)
         : "max(nz, 0)");
}

std::string frames_line() {
  return line("frames = 30", "saved at even times, after the one at 0");
}

/// Long enough for the spot to fall to a fifth. `diffusivity` is in m^2/s.
std::string fading_time(const StarterFacts& facts, const Spot& spot, double diffusivity) {
  const LengthUnit unit = facts.unit.value_or(facts.has_spacing ? LengthUnit::mm : LengthUnit::um);
  const double metres = spot.resolved_width * metres_per(unit);
  const std::string comment =
      facts.unit ? fmt::format("seconds; the spot spreads about {:g} {} in that time",
                               2 * spot.resolved_width, name_of(unit))
                 : fmt::format("seconds; CHECK: this suits {}, and goes with the unit squared",
                               name_of(unit));
  return "[time]\n" +
         line(fmt::format("end = {:g}", one_digit(metres * metres / diffusivity)), comment) +
         frames_line();
}

std::string probe_section(std::string_view name, const std::optional<Vec3>& point) {
  const std::string_view off = point ? "" : "# ";
  return line(fmt::format("{}[[probes]]", off), "each is a column of history.csv") +
         fmt::format("{0}name = \"{1}\"\n{0}point = {2}\n", off, name,
                     point_text(point.value_or(Vec3{})));
}

/// What differs from one subject to another.
struct Start {
  /// Comments, and the keys before the first table.
  std::string top;
  /// Those between [geometry] and [solver].
  std::vector<std::string> sections;
  /// Lines of [output].
  std::string labels;
};

Start hot_spot(const StarterFacts& facts) {
  constexpr double diffusivity = 1.4e-7;
  const Spot spot = spot_on(facts);
  const bool has_inside = is_solid(facts);
  return {
      (has_inside
           ? "# A hot spot spreads into the solid. A shell is the right model only for a thin "
             "wall,\n# or for what cannot leave the surface.\n\n"
           : "# A hot spot spreads over the surface. It is not closed, so it has no inside.\n\n") +
          line(R"(temperature_unit = "C")", "remove it if something else diffuses"),
      {"[material]\n" +
           line(fmt::format("diffusivity = {}", diffusivity),
                "m^2/s, as of water. Or, to put in watts, these:") +
           line("# conductivity = 0.5", "W/(m K)") + line("# density = 1060", "kg/m^3") +
           line("# specific_heat = 3600", "J/(kg K)") +
           line("# thickness = 0.002", R"(a shell's, in m; or { value = 2, unit = "mm" })"),
       initial_section(spot, "A hot spot", "37 + 10*"),
       line("# [regions]", R"(named parts of the surface; "all" and "boundary" always exist)") +
           line(R"(# underside = { where = "nz < -0.5" })", "or a sphere, a box, a label, ..."),
       line("# [[conditions]]", "with none, the surface is insulated") +
           line(R"(# type = "fixed")",
                R"(or "rate"; with watts "heating", "perfusion", "flux", "convection", ...)") +
           "# region = \"underside\"\n" +
           line("# temperature = 37", R"(or an "expression" of x y z and t, or a table)"),
       fading_time(facts, spot, diffusivity), probe_section("spot", spot.centre)},
      line(R"(# name = "Concentration")", "for pictures, if the field is no temperature") +
          "# unit = \"mM\"\n"};
}

Start spreading_map(const StarterFacts& facts) {
  const Spot spot = spot_on(facts);
  return {
      "# A map spreads along the cortex. The key \"temperature\" stands for any quantity.\n"
      "# Only to smooth maps by a FWHM, `surfheat smooth` needs no config.\n",
      {"[material]\n" + line(R"(diffusivity = { value = 1, unit = "mm^2/s" })",
                             "then t seconds smooth by a FWHM of 3.33 sqrt(t) mm"),
       initial_section(spot, "A seed", "") +
           line(R"(# temperature = { file = "lh.thickness" })",
                "or your own map: curv, GIFTI, MGH, CIFTI or CSV"),
       line("# [regions]", "each has its mean in history.csv") +
           "# medial_wall = { file = \"lh.aparc.annot\", label = \"unknown\" }\n",
       fading_time(facts, spot, 1e-6), probe_section("seed", spot.centre)},
      line(R"(# name = "Thickness")", "for pictures; default: the name in the map's file") +
          "# unit = \"mm\"\n"};
}

Start bleached_spot(const StarterFacts& facts) {
  const Spot spot = spot_on(facts);
  return {
      "# A bleached spot in a membrane recovers (FRAP). The key \"temperature\" stands for any\n"
      "# quantity: here the fluorescence, as a share of that before the bleach.\n"
      "# Molecules that bind or stay put need [[species]], and `surfheat fit` finds their rates.\n",
      {"[material]\n" +
           line(R"(diffusivity = { value = 0.5, unit = "um^2/s" })", "as of a mobile protein"),
       initial_section(spot, "A bleach, 80% deep", "1 - 0.8*"),
       line("[regions]", "each has its mean in history.csv") + "spot = " +
           (spot.centre ? sphere_text(*spot.centre, spot.width) : R"({ where = "nz > 0.7" })") +
           "\n",
       fading_time(facts, spot, 0.5e-12), probe_section("centre", spot.centre),
       line("# [measured]", "a recovery curve, whose misfit the run then gives") +
           "# file = \"recovery.csv\"\n# column = \"mean:spot\"\n"},
      line(R"(name = "Fluorescence")", "for pictures") + "unit = \"a.u.\"\n"};
}

/// An aluminium part in still air, with a load on a group or else on a spot.
class LoadedPart {
 public:
  explicit LoadedPart(const StarterFacts& facts)
      : wall_(facts.wall),
        is_solid_(is_solid(facts)),
        size_(facts.surface.value().size),
        is_unit_known_(facts.unit.has_value()),
        unit_(facts.unit || size_ < least_size_in_mm ? facts.unit : LengthUnit::mm),
        radius_(spot_radius()),
        is_on_group_(!wall_.groups.empty() && wall_.groups.front().area < 0.51 * wall_.area),
        point_(rounded_point(is_on_group_ ? wall_.groups.front().point : facts.surface->point,
                             size_)) {}

  Start start() const {
    return {introduction() + "\ntemperature_unit = \"C\"\n",
            {material(), "[initial]\ntemperature = 20\n", regions(), load(), air(), time(),
             probe_section("load", point_)},
            line(R"(fields = ["temperature"])", R"(also "heat_flux")")};
  }

 private:
  static constexpr double conductivity = 167;
  static constexpr double density = 2700;
  static constexpr double specific_heat = 896;
  static constexpr double h = 10;
  /// In kelvin, roughly, at the load.
  static constexpr double rise = 30;
  /// A smaller part may as well be in inches or in metres.
  static constexpr double least_size_in_mm = 10;

  int sides() const { return wall_.depth > 0 ? 1 : 2; }

  /// Under a flux it is wide, which keeps the rise much the same in any unit.
  double spot_radius() const { return one_digit(size_ / (unit_ ? 10 : 4)); }

  /// A solid's is its volume over its area. A hollow part must have room for its wall.
  double thickness() const {
    if (is_solid_) {
      return wall_.depth;
    }
    return one_digit(wall_.depth > 0 ? std::min(size_ / 200, wall_.depth / 2) : size_ / 200);
  }

  double joined_area() const {
    return is_on_group_ ? wall_.groups.front().joined_area : wall_.joined_area;
  }

  double loaded_area() const {
    const double disc = std::numbers::pi * radius_ * radius_;
    return std::min(is_on_group_ ? wall_.groups.front().area : disc, joined_area());
  }

  /// The heat spreads from the load as in a disc, and then leaves from all that is joined to it.
  double watts() const {
    const double metres = metres_per(unit_.value());
    const double to_air = 1 / (sides() * h * metres * metres);
    const double spreading = std::log(joined_area() / loaded_area()) /
                             (4 * std::numbers::pi * conductivity * thickness() * metres) /
                             (is_solid_ ? 2 : 1);
    return rise / std::min(to_air / joined_area() + spreading, to_air / loaded_area());
  }

  std::string introduction() const {
    std::string text = "# How hot does this part get under a load, in still air?\n";
    text += is_solid_
                ? "# The mesh is closed, so it is taken to bound a solid. If it is the mid-surface "
                  "of a\n# hollow part's wall, set model = \"shell\" and give material.thickness.\n"
                : "# The mesh bounds no solid, so it stands for the mid-surface of a wall.\n";
    if (unit_ && !is_unit_known_) {
      text += "# CHECK: the loads, lengths and times here suit a file in mm.\n";
    }
    return text;
  }

  std::string material() const {
    return line("[material]", "aluminium 6061") +
           line(fmt::format("conductivity = {}", conductivity), "W/(m K)") +
           line(fmt::format("density = {}", density), "kg/m^3") +
           line(fmt::format("specific_heat = {}", specific_heat), "J/(kg K)") +
           (is_solid_ ? ""
                      : line(fmt::format(R"(thickness = {{ value = {:g}, unit = "{}" }})",
                                         thickness(), unit_ ? name_of(*unit_) : "?"),
                             fmt::format("{}a guess from the part's size",
                                         unit_ ? "" : "FILL IN the geometry's unit; ")));
  }

  std::string regions() const {
    constexpr std::size_t max_listed = 12;
    std::string text = line("[regions]", R"("all" and "boundary", the open edges, always exist)");
    text += is_on_group_
                ? line(fmt::format("load = {{ group = {} }}", toml_string(wall_.groups[0].name)),
                       "the file's smallest group")
                : "load = " + sphere_text(point_, radius_) + "\n";
    for (std::size_t i = is_on_group_ ? 1 : 0; i < std::min(wall_.groups.size(), max_listed); ++i) {
      text += fmt::format("# {0} = {{ group = {0} }}\n", toml_string(wall_.groups[i].name));
    }
    return text;
  }

  /// Without a unit no power is plausible, but a flux is: at any scale the rise lies between that
  /// of an even temperature and that of a wall which does not conduct.
  std::string load() const {
    const double flux = sides() * h * rise * std::min(joined_area() / loaded_area(), 3.0);
    return "[[conditions]]\nname = \"load\"\nregion = \"load\"\n" +
           (unit_ ? "type = \"power\"\n" +
                        line(fmt::format("power = {:g}", one_digit(watts())),
                             "W, spread evenly; or in time: { table = [[0, 5], [60, 0]] }")
                  : line(R"(type = "flux")", R"(or "power", with power in W)") +
                        line(fmt::format("flux = {:g}", one_digit(flux)), "W/m^2"));
  }

  std::string air() const {
    return "[[conditions]]\nname = \"air\"\nregion = \"all\"\n" +
           line(R"(type = "convection")", R"(also "radiation", "fixed")") +
           line(fmt::format("h = {}", h), "W/(m^2 K): still air, with some radiation") +
           "ambient = 20\n" +
           line(fmt::format("sides = {}", sides()),
                sides() == 1 ? "only the outside is cooled" : "both faces of the sheet are cooled");
  }

  std::string time() const {
    if (!unit_) {
      return "[time]\n" + line("steady = true", "or end, in seconds, and frames");
    }
    const double constant =
        density * specific_heat * thickness() * metres_per(*unit_) / (sides() * h);
    return "[time]\n" +
           line(fmt::format("end = {:g}", one_digit(4 * constant)),
                "seconds: about four time constants. Or only: steady = true") +
           frames_line();
  }

  const StarterFacts::Wall& wall_;
  bool is_solid_;
  double size_;
  bool is_unit_known_;
  /// That of the file, or else the likely one, if any is.
  std::optional<LengthUnit> unit_;
  double radius_;
  bool is_on_group_;
  Vec3 point_;
};

Start start_for(const StarterFacts& facts) {
  switch (facts.subject) {
    case Subject::cortex:
      return spreading_map(facts);
    case Subject::membrane:
      return bleached_spot(facts);
    case Subject::part:
      return LoadedPart(facts).start();
    default:
      return hot_spot(facts);
  }
}

std::string solver_and_output_sections() {
  return "[solver]\n" + line(R"(backend = "auto")", R"(or "cuda", "cpu")") +
         line("tolerance = 1e-4", "the solver's error, as a share of the field's span") +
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
  const Start start = start_for(facts);
  return fmt::format(
      "# Save this as NAME.toml, then: surfheat run NAME.toml\n"
      "# Positions are in {}. Physical properties are SI, and time is in seconds.\n"
      "{}\n{}\n{}\n{}{}",
      facts.unit ? name_of(*facts.unit) : "geometry.unit", start.top, geometry_section(facts),
      fmt::join(start.sections, "\n"), solver_and_output_sections(), start.labels);
}

}  // namespace surfheat
