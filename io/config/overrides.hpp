#pragma once

#include <string_view>

#include "io/config/node.hpp"

namespace surfheat::config {

/// Applies "KEY=VALUE". KEY is dotted, with list items by `name` or by index from 0, and with
/// "quotes" round a name that holds a dot. VALUE is TOML, or else a string. Throws InputError.
void apply_override(Node& root, std::string_view assignment);

}  // namespace surfheat::config
