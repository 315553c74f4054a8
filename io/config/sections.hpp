#pragma once

#include "io/config/context.hpp"
#include "io/config/setting.hpp"
#include "io/config/value_rules.hpp"

/// A reader for each section of a config. Each takes the section's table, whose keys are already
/// checked against the lists in keys.cpp.
namespace surfheat::config {

// config.cpp
struct OverriddenTree {
  Node root;
  /// Each as `Target::path`.
  std::vector<std::string> overridden;
};

OverriddenTree read_source(const ConfigSource& source);
/// All of them, from a top table that has no [sweep].
Config read_sections(const Setting& top, const std::filesystem::path& file, Notices& notices);

// sweep.cpp
/// Removes [sweep] from the top table, and returns it, or an empty one.
Node take_sweep(Node& root);

// geometry_section.cpp
GeometrySource read_geometry(const Setting& table, const Context& context);
/// Decides between a shell and a solid, once `config` has its geometry.
void read_model(const Setting& geometry, const Setting& material, Config& config);
std::vector<LabelChoice> read_labels(const Setting& list);

// region_section.cpp
std::vector<std::string> read_removed_regions(const Setting& geometry, const Setting& regions);
std::vector<RegionDefinition> read_regions(const Setting& table, const Context& context);
/// The `region` that a material, an initial temperature or a condition applies to.
std::string read_region_of(const Setting& table, const Context& context);
/// One that something may act on.
std::string read_region_name(const Setting& setting, const Context& context);

// material_section.cpp
Material read_material(const Setting& table, const Context& context);
Conduction read_conduction(const Setting& setting, const ValueRules& rules, const Context& context);

// species_section.cpp
std::vector<Species> read_species(const Setting& list, const Context& context);

// combinations.cpp
/// Refuses what does not go with species, controls or a capacity that varies.
void check_combinations(const Setting& root, const Config& config);

// control_section.cpp
std::vector<Control> read_controls(const Setting& list, const Context& context);

// condition_sections.cpp
TemperatureUnit read_temperature_unit(const Setting& setting);
std::vector<InitialTemperature> read_initial(const Setting& table, const Context& context);
std::vector<Condition> read_conditions(const Setting& list, const Context& context);
/// The `side` of a condition or a probe.
std::optional<WallSide> read_side(const Setting& table, const Context& context);

// contact_section.cpp
std::vector<Contact> read_contacts(const Setting& list, const Context& context);

// stepping_sections.cpp
bool is_steady(const Setting& table);
SolverSettings read_solver(const Setting& table, bool steady);
TimeSettings read_time(const Setting& table, Method method, const Context& context);

// output_sections.cpp
std::vector<Probe> read_probes(const Setting& list, const Context& context);
/// The times at which a field reaches each. `prefix` goes before their names.
std::vector<Threshold> read_thresholds(const Setting& list, const std::string& prefix);
/// Also sets what `problem` must follow between the frames.
OutputSettings read_output(const Setting& table, const Context& context, Problem& problem);

// measured_section.cpp
std::vector<MeasuredCurve> read_measured(const Setting& table, const Context& context);

}  // namespace surfheat::config
