#include "io/text/base64.hpp"

#include <array>

namespace surfheat {
namespace {

constexpr std::string_view digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// For each byte, one more than its value as a digit, or 0.
constexpr std::array<unsigned char, 256> digit_values = [] {
  std::array<unsigned char, 256> values{};
  for (std::size_t i = 0; i < digits.size(); ++i) {
    values.at(static_cast<unsigned char>(digits[i])) = static_cast<unsigned char>(i + 1);
  }
  return values;
}();

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  std::size_t size = 0;
  unsigned bits = 0;
  int pending = 0;
  for (const unsigned char byte : bytes) {
    bits = bits << 8 | byte;
    for (pending += 8; pending >= 6; pending -= 6) {
      text[size++] = digits[bits >> (pending - 6) & 63];
    }
  }
  if (pending > 0) {
    text[size] = digits[bits << (6 - pending) & 63];
  }
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  unsigned bits = 0;
  int pending = 0;
  for (const unsigned char letter : text) {
    if (const unsigned value = digit_values[letter]; value != 0) {
      bits = bits << 6 | (value - 1);
      pending += 6;
      if (pending >= 8) {
        pending -= 8;
        bytes += static_cast<char>(bits >> pending);
      }
    } else if (letter == '=') {
      pending = 0;
    } else if (letter > ' ') {
      return std::nullopt;
    }
  }
  return bytes;
}

}  // namespace surfheat
