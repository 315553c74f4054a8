#include "mesh/repair/rounding.hpp"

#include <bit>
#include <charconv>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// The least that a file must hold to give back some numbers exactly.
struct Precision {
  int bits = 0;
  int digits = 0;
  int decimals = 0;
  /// The power of ten of the largest number.
  int exponent = std::numeric_limits<double>::min_exponent10;
};

Precision widest(const Precision& a, const Precision& b) {
  return {std::max(a.bits, b.bits), std::max(a.digits, b.digits), std::max(a.decimals, b.decimals),
          std::max(a.exponent, b.exponent)};
}

constexpr int float_bits = std::numeric_limits<float>::digits;

Precision precision_of(double value, bool with_digits) {
  if (!std::isnormal(value)) {
    return {};
  }
  constexpr int double_bits = std::numeric_limits<double>::digits;
  const std::uint64_t hidden_bit = std::uint64_t{1} << (double_bits - 1);
  Precision precision;
  precision.bits = double_bits - std::countr_zero(std::bit_cast<std::uint64_t>(value) | hidden_bit);
  if (!with_digits) {
    return precision;
  }

  // Text may have been read into float32, and then the float's shortest form shows its digits.
  std::array<char, 32> buffer{};
  const auto shortest = [&](auto number) {
    char* const start = buffer.data();
    const auto format = std::chars_format::scientific;
    return std::string_view(start, std::to_chars(start, start + buffer.size(), number, format).ptr);
  };
  const double size = std::abs(value);
  const bool is_float = precision.bits <= float_bits && size < std::numeric_limits<float>::max();
  const std::string_view text = is_float ? shortest(static_cast<float>(size)) : shortest(size);

  const std::size_t e = text.find('e');  // As in 1e+05 and 1.25e-03.
  std::from_chars(&text[text[e + 1] == '+' ? e + 2 : e + 1], text.data() + text.size(),
                  precision.exponent);
  precision.digits = std::max(1, static_cast<int>(e) - 1);
  precision.decimals = precision.digits - 1 - precision.exponent;
  return precision;
}

Precision precision_of(const TriangleMesh& mesh) {
  const Flags used = used_vertices(mesh);
  const auto over_first = [&](Index count, bool with_digits) {
    const auto of_vertex = [&](Index vertex) {
      const auto [x, y, z] = used[vertex] ? mesh.points[vertex] : Vec3{};
      return widest(precision_of(x, with_digits),
                    widest(precision_of(y, with_digits), precision_of(z, with_digits)));
    };
    return parallel_reduce(count, Precision{}, of_vertex, widest);
  };
  // Digits are slow to count, and a few points are enough to show that they tell nothing.
  const Precision sample = over_first(std::min(mesh.vertex_count(), 1000), true);
  const bool may_be_text = sample.digits <= 7 || sample.decimals <= 7;
  return widest(sample, over_first(mesh.vertex_count(), may_be_text));
}

/// Coordinates that stop well short of a format's last digit are round numbers, not rounded ones,
/// and so are no evidence of it.
double coordinate_error(const Precision& precision, double largest) {
  double error = 0;
  if (precision.bits > float_bits - 3 && precision.bits <= float_bits) {
    // Arithmetic in float32 is off by a few units in the last place.
    error = 2 * std::numeric_limits<float>::epsilon() * largest;
  }
  // The half unit more allows for a second rounding, to float32.
  if (precision.digits == 6 || precision.digits == 7) {
    error = std::max(error, 1.5 * std::pow(10.0, precision.exponent + 1 - precision.digits));
  }
  if (precision.decimals == 6 || precision.decimals == 7) {
    error = std::max(error, 1.5 * std::pow(10.0, -precision.decimals));
  }
  return error;
}

}  // namespace

double rounding_distance(const TriangleMesh& mesh) {
  if (mesh.triangles.empty()) {
    return 0;
  }
  const Precision precision = precision_of(mesh);
  const Bounds bounds = bounds_of(mesh);
  const double largest = std::max(
      {-bounds.min.x, -bounds.min.y, -bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z});
  const double diagonal = norm(bounds.size());
  return std::clamp(std::numbers::sqrt3 * coordinate_error(precision, largest), 1e-6 * diagonal,
                    1e-3 * diagonal);
}

}  // namespace surfheat
