#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/compare/result_pair.hpp"
#include "kernels/device.hpp"
#include "kernels/render/colour.hpp"

namespace surfheat {

/// Throws BadInput for a fault of --picture or --view.
void check_picture_options(const Result& a, const Result& b, const CompareOptions& options);

/// A, B and their `difference` at the pair's last frame, from one point of view. A and B share
/// their colours.
RgbaImage draw_comparison(const Device& device, const ResultPair& pair,
                          std::vector<double> difference,
                          const std::optional<std::string>& view_name);

}  // namespace surfheat
