#pragma once

#include <vector>

#include "analysis/matching.hpp"
#include "api/compare/result_pair.hpp"
#include "api/info/description.hpp"

namespace surfheat {

/// `sums` has an entry for each of the pair's frames.
Description describe_comparison(const ResultPair& pair, const MeshMatch& match,
                                const std::vector<DifferenceSums>& sums);

}  // namespace surfheat
