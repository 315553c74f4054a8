#pragma once

#include <surfheat/commands.hpp>

#include "api/inputs/geometry.hpp"
#include "core/errors.hpp"

namespace surfheat {

/// Checks the options. A result in memory becomes its frame at `options.time`.
GeometrySource geometry_source_of(const Input& input, const SurfaceOptions& options,
                                  Notices& notices);

/// The same, read.
Geometry read_input(const Input& input, const GeometrySource& source, const SurfaceOptions& options,
                    Context& context);

/// Applies the options that change a mesh. Messages call it `name`.
void apply_shaping(Geometry& geometry, const GeometrySource& source, const SurfaceOptions& options,
                   const std::string& name, Notices& notices);

/// The same complaint, about the flag that stands for the config's key.
BadInput about_flag(const SettingError& error);

}  // namespace surfheat
