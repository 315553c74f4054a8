#pragma once

#include <optional>
#include <string_view>
#include <surfheat/commands.hpp>

#include "analysis/picture/canvas.hpp"
#include "kernels/render/camera.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {

bool is_film(const RenderOptions& options);

/// What can be told without reading the result. Throws BadInput.
void check_render_options(const RenderOptions& options, const Result& result);

Rgba background_of(const RenderOptions& options);

/// One of `view_names()`, or "AZIMUTH,ELEVATION" in degrees.
std::optional<Orientation> parse_view(std::string_view text, std::optional<Space> space);

}  // namespace surfheat
