#pragma once

#include <limits>

#include "kernels/physics/packed_physics.hpp"

/// What each kind of quantity may be.
namespace surfheat::ranges {

inline constexpr double largest = std::numeric_limits<double>::max();
inline constexpr double celsius_zero = 273.15;

inline constexpr ValueRange finite{-largest, largest, "a finite number"};
inline constexpr ValueRange positive{std::numeric_limits<double>::min(), largest,
                                     "a positive number"};
inline constexpr ValueRange not_negative{0, largest, "a number that is not negative"};
inline constexpr ValueRange share{0, 1, "a number from 0 to 1"};
inline constexpr ValueRange kelvin{0, largest, "a temperature no lower than absolute zero"};
inline constexpr ValueRange celsius{-celsius_zero, largest, kelvin.description};

}  // namespace surfheat::ranges
