#include "io/image/voxel_values.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/image/grids.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

template <class Value>
RawVector<Value> read_values(DataStream& stream, std::size_t count, std::endian order) {
  stream.expect(count * sizeof(Value));
  require_memory_for_voxels(stream.file(), count * sizeof(Value));
  // Left unset, so that compressed data that ends early costs little memory.
  RawVector<Value> values(count + chunk_count(stream.spare_room(), sizeof(Value)));
  const std::span bytes(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  stream.read_last(count * sizeof(Value), bytes);
  if (sizeof(Value) > 1 && order != std::endian::native) {
    parallel_for(count, [&](std::size_t i) {
      std::ranges::reverse(bytes.subspan(i * sizeof(Value), sizeof(Value)));
    });
  }
  values.resize(count);
  return values;
}

template <class To, class From>
RawVector<To> converted_to(const RawVector<From>& values) {
  return tabulate(values.size(), [&](std::size_t i) { return static_cast<To>(values[i]); });
}

template <class Value>
Voxels exactly(const std::filesystem::path& file, RawVector<Value>&& values) {
  if constexpr (std::is_constructible_v<Voxels, Mirrored<Value>>) {
    return std::move(values);
  } else if constexpr (sizeof(Value) == 1) {
    return converted_to<std::int16_t>(values);
  } else {
    const auto any_beyond = [&](std::int64_t low, std::int64_t high) {
      return parallel_any(values.size(), [&](std::size_t i) {
        return std::cmp_less(values[i], low) || std::cmp_greater(values[i], high);
      });
    };
    using Int32 = std::numeric_limits<std::int32_t>;
    if (!any_beyond(Int32::min(), Int32::max())) {
      return converted_to<std::int32_t>(values);
    }
    constexpr std::int64_t exact_limit = std::int64_t{1} << 53;
    if (any_beyond(-exact_limit, exact_limit)) {
      throw BadInput(file, "has values beyond 2^53, which cannot be told apart; renumber them");
    }
    return converted_to<double>(values);
  }
}

/// Some writers spread labels over the whole range of an integer type, and label 5 comes back as
/// 4.9997. If every value is the step nearest to a whole number, that number was meant.
template <class Real>
void restore_whole_numbers(RawVector<Real>& values, double step) {
  constexpr double coarsest_step = 0.2;
  const double reach = 0.6 * step;  // Half a step, and room for the rounding of the slope.
  const auto near_whole = [&](Real value) { return std::abs(value - std::rint(value)) <= reach; };
  std::atomic<bool> all_near = step < coarsest_step;
  parallel_chunks(values.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
    if (all_near && !std::all_of(values.data() + begin, values.data() + end, near_whole)) {
      all_near = false;
    }
  });
  if (all_near) {
    // Adding zero turns -0 into 0.
    parallel_for(values.size(), [&](std::size_t i) { values[i] = std::rint(values[i]) + 0; });
  }
}

template <class Value>
Voxels scaled_values(const RawVector<Value>& stored, const std::vector<Scaling>& scalings) {
  using Real =
      std::conditional_t<sizeof(Value) <= 2 || std::is_same_v<Value, float>, float, double>;
  RawVector<Real> values(stored.size());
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
  return std::visit([&](const auto& values) { return scaled_values(values.host(), scalings); },
                    stored);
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
