#pragma once

#include <string>
#include <vector>

#include "bench/report.hpp"

namespace surfheat::bench {

/// All that the text says, with every digit. docs/benchmark.md gives the layout.
std::string json_report(const Facts& facts, const std::vector<Report::Entry>& entries,
                        bool is_complete);

}  // namespace surfheat::bench
