#include "mesh/repair/rounding.hpp"

#include <bit>
#include <charconv>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>

#include "core/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// The least that a file must hold to give back some numbers exactly.
struct StoredPrecision {
  int bits = 0;
  int digits = 0;
  int decimals = 0;
  /// The power of ten of the largest number.
  int exponent = std::numeric_limits<double>::min_exponent10;
};

StoredPrecision widest(const StoredPrecision& a, const StoredPrecision& b) {
  return {std::max(a.bits, b.bits), std::max(a.digits, b.digits), std::max(a.decimals, b.decimals),
          std::max(a.exponent, b.exponent)};
}

constexpr int float_bits = std::numeric_limits<float>::digits;

/// Between the highest and the lowest that are set.
int bits_of(double value) {
  constexpr int double_bits = std::numeric_limits<double>::digits;
  const std::uint64_t hidden_bit = std::uint64_t{1} << (double_bits - 1);
  const int zeros = std::countr_zero(std::bit_cast<std::uint64_t>(value) | hidden_bit);
  return std::isnormal(value) ? double_bits - zeros : 0;
}

StoredPrecision precision_of(double value) {
  if (!std::isnormal(value)) {
    return {};
  }
  StoredPrecision precision{.bits = bits_of(value)};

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

StoredPrecision precision_of(const std::vector<Vec3>& points, const BoolArray& used) {
  const auto of_vertex = [&](Index vertex) {
    const auto [x, y, z] = used[vertex] ? points[vertex] : Vec3{};
    return widest(precision_of(x), widest(precision_of(y), precision_of(z)));
  };
  // StoredPrecision are slow to count, and a few points are mostly enough to show that they tell
  // nothing.
  StoredPrecision sample =
      parallel_reduce(std::min(count_of(points), 1000), StoredPrecision{}, of_vertex, widest);
  if (sample.digits <= 7 || sample.decimals <= 7) {
    return parallel_reduce(count_of(points), StoredPrecision{}, of_vertex, widest);
  }
  const auto bits_at = [&](Index vertex) {
    const auto [x, y, z] = used[vertex] ? points[vertex] : Vec3{};
    return std::max({bits_of(x), bits_of(y), bits_of(z)});
  };
  sample.bits = parallel_reduce(count_of(points), 0, bits_at, std::ranges::max);
  return sample;
}

/// Coordinates that stop well short of a format's last digit are round numbers, not rounded ones,
/// and so are no evidence of it.
double coordinate_error(const StoredPrecision& precision, double largest) {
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
  const BoolArray used = used_vertices(mesh);
  const StoredPrecision precision = precision_of(mesh.points, used);
  const Bounds bounds = bounds_of(mesh.points, used);
  const double largest = std::max(
      {-bounds.min.x, -bounds.min.y, -bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z});
  const double diagonal = norm(bounds.size());
  return std::clamp(std::numbers::sqrt3 * coordinate_error(precision, largest), 1e-6 * diagonal,
                    1e-3 * diagonal);
}

}  // namespace surfheat
