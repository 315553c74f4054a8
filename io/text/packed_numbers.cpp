#include "io/text/packed_numbers.hpp"

#include <cstring>

#include "io/text/binary.hpp"

namespace surfheat {
namespace {

template <std::size_t Size>
void copy_in_order(const void* from, void* to, std::endian order) {
  std::array<char, Size> bytes;
  std::memcpy(bytes.data(), from, Size);
  if (order != std::endian::native) {
    std::ranges::reverse(bytes);
  }
  std::memcpy(to, bytes.data(), Size);
}

}  // namespace

void unpack_numbers(std::string_view bytes, ScalarType type, std::endian order,
                    std::span<double> numbers, std::size_t stride) {
  visit_scalar_type(type, [=](auto number) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      copy_in_order<sizeof number>(&bytes[i * stride * sizeof number], &number, order);
      numbers[i] = static_cast<double>(number);
    }
  });
}

void pack_floats(std::span<const double> numbers, std::endian order, std::span<char> bytes,
                 std::size_t stride) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto number = static_cast<float>(numbers[i]);
    copy_in_order<sizeof number>(&number, &bytes[i * stride * sizeof number], order);
  }
}

}  // namespace surfheat
