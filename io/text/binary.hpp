#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mesh/surface.hpp"

namespace surfheat {

/// Returns `visit(T{})`, where T is the C++ type that `type` stands for.
template <class Visit>
auto visit_scalar_type(ScalarType type, const Visit& visit) {
  switch (type) {
    case ScalarType::int8:
      return visit(std::int8_t{});
    case ScalarType::uint8:
      return visit(std::uint8_t{});
    case ScalarType::int16:
      return visit(std::int16_t{});
    case ScalarType::uint16:
      return visit(std::uint16_t{});
    case ScalarType::int32:
      return visit(std::int32_t{});
    case ScalarType::uint32:
      return visit(std::uint32_t{});
    case ScalarType::int64:
      return visit(std::int64_t{});
    case ScalarType::uint64:
      return visit(std::uint64_t{});
    case ScalarType::float32:
      return visit(float{});
    case ScalarType::float64:
      break;
  }
  return visit(double{});
}

inline std::size_t size_of(ScalarType type) {
  return visit_scalar_type(type, [](auto zero) { return sizeof zero; });
}

/// Whether storing the values as `type` changes none of them.
bool holds_exactly(ScalarType type, std::span<const double> values);

/// Reads numbers from a file's bytes. Going past their end throws a BadInput that names the
/// file.
class BinaryReader {
 public:
  /// `bytes` must outlive the reader.
  BinaryReader(std::filesystem::path file, std::string_view bytes, std::endian order)
      : file_(std::move(file)), rest_(bytes), order_(order) {}

  const std::filesystem::path& file() const { return file_; }
  std::string_view rest() const { return rest_; }

  /// Throws unless `count` items of `item_size` bytes are left. Call it before allocating for a
  /// count that the file states. `items` names them in the plural.
  void require(std::uint64_t count, std::size_t item_size, std::string_view items) const;

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) {
      fail_at_end();
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Number>
  Number read() {
    std::array<char, sizeof(Number)> bytes;
    take(bytes.size()).copy(bytes.data(), bytes.size());
    if (order_ != std::endian::native) {
      std::ranges::reverse(bytes);
    }
    return std::bit_cast<Number>(bytes);
  }

  double read(ScalarType type) {
    return visit_scalar_type(
        type, [this](auto zero) { return static_cast<double>(read<decltype(zero)>()); });
  }

 private:
  [[noreturn]] void fail_at_end() const;

  std::filesystem::path file_;
  std::string_view rest_;
  std::endian order_;
};

/// Appends numbers to a string.
class BinaryWriter {
 public:
  BinaryWriter(std::string& bytes, std::endian order) : bytes_(&bytes), order_(order) {}

  template <class Number>
  void write(Number value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(value);
    if (order_ != std::endian::native) {
      std::ranges::reverse(bytes);
    }
    bytes_->append(bytes.data(), bytes.size());
  }

  /// An integer type must be able to hold `value`.
  void write(double value, ScalarType type) {
    visit_scalar_type(type, [&](auto zero) { write(static_cast<decltype(zero)>(value)); });
  }

 private:
  std::string* bytes_;
  std::endian order_;
};

}  // namespace surfheat
