#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "api/sweep/case_result.hpp"
#include "io/config/sweep.hpp"

namespace surfheat {

/// sweep.csv, from a result for each case. It depends on nothing else, such as the order of the
/// runs.
std::string table_text(const Sweep& sweep, const std::vector<CaseResult>& results);

/// By name, in an earlier table, if the file exists. Throws BadInput if no sweep wrote it.
std::map<std::string, std::string> statuses_in_table(const std::filesystem::path& file);

}  // namespace surfheat
