#pragma once

#include "app/console.hpp"
#include "app/render/render_options.hpp"

namespace surfheat {

/// Draws a result as a PNG or a GIF. Bad input throws InputError.
void render_command(const RenderOptions& options, Console& console);

}  // namespace surfheat
