#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/config/node.hpp"

namespace surfheat::config {

std::string to_json(const Node& node);

/// Every node gets the one `place`. The object {"$data": i} stands for `held[i]`, and a null in an
/// object for no key. Throws BadInput.
Node parse_json(std::string_view text, std::string_view place, const std::vector<Held>& held);

}  // namespace surfheat::config
