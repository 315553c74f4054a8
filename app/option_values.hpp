#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/geometry/geometry_source.hpp"

/// The values of options, from their text. Each gives nothing for a text that is no such value.
namespace surfheat {

std::optional<double> parse_finite(std::string_view text);
std::optional<double> parse_positive(std::string_view text);
std::optional<double> parse_width(std::string_view text);
std::optional<Vec3> parse_spacing(std::string_view text);
std::optional<double> parse_join_tolerance(std::string_view text);
/// NaN, or a number that a float can hold.
std::optional<double> parse_fill(std::string_view text);
/// A whole number, with or without a point and zeros after it; or else a segment's name.
LabelChoice parse_label(std::string_view text);
std::optional<std::string> parse_backend(std::string_view text);
std::optional<int> parse_threads(std::string_view text);

}  // namespace surfheat
