#pragma once

#include "io/config/config.hpp"
#include "io/config/values.hpp"

/// A reader for each section of a config. Each takes the section's table, whose keys are already
/// checked against the lists in keys.cpp.
namespace surfheat::config {

// geometry_section.cpp
GeometrySource read_geometry(const Setting& table, const Context& context);

// physics_sections.cpp
TemperatureUnit read_temperature_unit(const Setting& setting);
Material read_material(const Setting& table);
std::variant<Value, VertexFile> read_initial(const Setting& table,
                                             std::optional<TemperatureUnit> unit,
                                             const Context& context);

// stepping_sections.cpp
SolverSettings read_solver(const Setting& table);
TimeSettings read_time(const Setting& table, Method method, const Context& context);

// output_sections.cpp
std::vector<Probe> read_probes(const Setting& list);
OutputSettings read_output(const Setting& table, const Context& context);

}  // namespace surfheat::config
