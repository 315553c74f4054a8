#include "io/image/voxel_values.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "io/text/binary.hpp"
#include "kernels/parallel.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

template <class Value>
std::vector<Value> read_values(DataStream& stream, std::size_t count, std::endian order) {
  stream.expect(count * sizeof(Value));
  // Memory is touched only as data arrives, so compressed data that ends early costs little.
  constexpr std::size_t block = (std::size_t{1} << 20) / sizeof(Value);
  std::vector<Value> values;
  values.reserve(count);
  for (std::size_t done = 0; done < count; done = values.size()) {
    values.resize(std::min(done + block, count));
    const std::span bytes(reinterpret_cast<char*>(&values[done]),
                          (values.size() - done) * sizeof(Value));
    stream.read(bytes);
    if (order != std::endian::native) {
      reverse_each(bytes, sizeof(Value));
    }
  }
  return values;
}

template <class Value>
Voxels exactly(const std::filesystem::path& file, std::vector<Value> values) {
  if constexpr (std::is_constructible_v<Voxels, std::vector<Value>>) {
    return values;
  } else if constexpr (sizeof(Value) == 1) {
    return std::vector<std::int16_t>(values.begin(), values.end());
  } else {
    const auto [low, high] = std::ranges::minmax(values);
    if (std::in_range<std::int32_t>(low) && std::in_range<std::int32_t>(high)) {
      return std::vector<std::int32_t>(values.begin(), values.end());
    }
    constexpr std::int64_t exact_limit = std::int64_t{1} << 53;
    if (std::cmp_less(low, -exact_limit) || std::cmp_greater(high, exact_limit)) {
      throw InputError(file, "has values beyond 2^53, which cannot be told apart; renumber them");
    }
    return std::vector<double>(values.begin(), values.end());
  }
}

/// Some writers spread labels over the whole range of an integer type, and label 5 comes back as
/// 4.9997. If every value is the step nearest to a whole number, that number was meant.
template <class Real>
void restore_whole_numbers(std::vector<Real>& values, double step) {
  constexpr double coarsest_step = 0.2;
  const double reach = 0.6 * step;  // Half a step, and room for the rounding of the slope.
  const auto near_whole = [&](Real value) { return std::abs(value - std::rint(value)) <= reach; };
  if (step < coarsest_step && std::ranges::all_of(values, near_whole)) {
    // Adding zero turns -0 into 0.
    parallel_for(values.size(), [&](std::size_t i) { values[i] = std::rint(values[i]) + 0; });
  }
}

template <class Value>
Voxels scaled_values(const std::vector<Value>& stored, const std::vector<Scaling>& scalings) {
  using Real =
      std::conditional_t<sizeof(Value) <= 2 || std::is_same_v<Value, float>, float, double>;
  std::vector<Real> values(stored.size());
  const std::size_t share = values.size() / scalings.size();
  double step = 0;
  for (std::size_t part = 0; part < scalings.size(); ++part) {
    const Scaling scaling = scalings[part];
    parallel_for(share, [&, first = part * share](std::size_t i) {
      values[first + i] = static_cast<Real>(scaling.slope * stored[first + i] + scaling.intercept);
    });
    step = std::max(step, std::abs(scaling.slope));
  }
  if constexpr (std::is_integral_v<Value>) {
    restore_whole_numbers(values, step);
  }
  return values;
}

}  // namespace

Voxels read_voxels(DataStream& stream, std::size_t count, ScalarType type, std::endian order) {
  return visit_scalar_type(type, [&](auto zero) {
    return exactly(stream.file(), read_values<decltype(zero)>(stream, count, order));
  });
}

Voxels scaled(Voxels stored, const std::vector<Scaling>& scalings) {
  if (std::ranges::count(scalings, Scaling{}) == std::ssize(scalings)) {
    return stored;
  }
  return std::visit([&](const auto& values) { return scaled_values(values, scalings); }, stored);
}

ScalarType type_of(const Voxels& voxels) {
  constexpr std::array types{ScalarType::uint8, ScalarType::int16,   ScalarType::uint16,
                             ScalarType::int32, ScalarType::float32, ScalarType::float64};
  static_assert(types.size() == std::variant_size_v<Voxels>);
  return types.at(voxels.index());
}

std::string_view bytes_of(const Voxels& voxels) {
  return std::visit(
      [](const auto& values) {
        return std::string_view(reinterpret_cast<const char*>(values.data()),
                                values.size() * sizeof values[0]);
      },
      voxels);
}

}  // namespace surfheat
