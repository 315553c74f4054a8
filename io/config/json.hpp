#pragma once

#include <string>

#include "io/config/node.hpp"

namespace surfheat::config {

std::string to_json(const Node& node);

}  // namespace surfheat::config
