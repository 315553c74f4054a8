#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/sweep/case_result.hpp"
#include "io/config/sweep.hpp"

namespace surfheat {

/// sweep.csv, from a result for each case. It depends on nothing else, such as the order of the
/// runs.
std::string table_text(const Sweep& sweep, const std::vector<CaseResult>& results);

/// The cases of an earlier table, if the file exists. Throws InputError if no sweep wrote it.
std::vector<std::string> names_in_table(const std::filesystem::path& file);

}  // namespace surfheat
