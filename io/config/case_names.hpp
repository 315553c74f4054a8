#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

namespace surfheat {

/// `name`, as a folder that any system can hold and that lies nowhere but in its parent. It is not
/// hidden, and neither a spreadsheet nor a command takes it for a formula or a flag.
std::string safe_case_name(const std::string& name);

/// Makes each safe, and adds "-2", "-3" and so on until no two differ only in letter case. A name
/// that needs no change comes first. Notes what changed.
std::vector<std::string> distinct_case_names(const std::vector<std::string>& wanted,
                                             Notices& notices);

}  // namespace surfheat
