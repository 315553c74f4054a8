#pragma once

#include <limits>

#include "kernels/physics/packed_physics.hpp"

/// What each kind of quantity may be.
namespace surfheat::ranges {

inline constexpr double largest = std::numeric_limits<double>::max();
inline constexpr double celsius_zero = 273.15;

inline constexpr ValueRange finite{-largest, largest, "a finite number"};
inline constexpr ValueRange not_negative{0, largest, "0 or more"};
inline constexpr ValueRange positive{std::numeric_limits<double>::min(), largest,
                                     "a positive number"};
/// W/(m^2 K). No interface conducts more, and beyond it h (T - ambient) is lost in rounding.
inline constexpr ValueRange film_coefficient{
    0, 1e12, R"(a number from 0 to 1e12; to hold a temperature, use type = "fixed")"};
/// W/(m^3 K)
inline constexpr ValueRange perfusion{0, 1e15, "a number from 0 to 1e15"};
inline constexpr ValueRange share{0, 1, "a number from 0 to 1"};
inline constexpr ValueRange kelvin{0, largest, "a temperature no lower than absolute zero"};
inline constexpr ValueRange celsius{-celsius_zero, largest, kelvin.description};

}  // namespace surfheat::ranges
