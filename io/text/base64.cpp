#include "io/text/base64.hpp"

#include <algorithm>
#include <array>

namespace surfheat {
namespace {

constexpr std::string_view digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// For each byte, its value as a digit, or -1.
constexpr std::array<int, 256> digit_values = [] {
  std::array<int, 256> values{};
  values.fill(-1);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    values.at(static_cast<unsigned char>(digits[i])) = static_cast<int>(i);
  }
  return values;
}();

int value_of(char digit) {
  return digit_values[static_cast<unsigned char>(digit)];
}

/// Four digits for three bytes.
void encode_group(std::string_view bytes, char* text) {
  const auto byte = [&](int i) { return static_cast<unsigned char>(bytes[i]); };
  const unsigned bits = byte(0) << 16 | byte(1) << 8 | byte(2);
  for (int i = 0; i < 4; ++i) {
    text[i] = digits[bits >> (18 - 6 * i) & 63];
  }
}

/// Decodes and drops the groups of four digits that `text` starts with. Returns the bytes' end.
char* decode_groups(std::string_view& text, char* bytes) {
  std::string_view rest = text;
  for (; rest.size() >= 4; rest.remove_prefix(4)) {
    const int bits = value_of(rest[0]) << 18 | value_of(rest[1]) << 12 | value_of(rest[2]) << 6 |
                     value_of(rest[3]);
    if (bits < 0) {
      break;
    }
    for (const int shift : {16, 8, 0}) {
      *bytes++ = static_cast<char>(bits >> shift);
    }
  }
  text = rest;
  return bytes;
}

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  char* next = text.data();
  for (; bytes.size() >= 3; bytes.remove_prefix(3), next += 4) {
    encode_group(bytes, next);
  }
  if (!bytes.empty()) {
    std::array<char, 3> last{};
    std::ranges::copy(bytes, last.begin());
    encode_group({last.data(), last.size()}, next);
    std::fill(next + bytes.size() + 1, next + 4, '=');
  }
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string bytes(text.size() * 3 / 4, '\0');
  char* next = decode_groups(text, bytes.data());
  unsigned bits = 0;
  int pending = 0;
  while (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    if (const int value = value_of(letter); value >= 0) {
      bits = bits << 6 | value;
      pending += 6;
      if (pending >= 8) {
        pending -= 8;
        *next++ = static_cast<char>(bits >> pending);
      }
    } else if (letter == '=') {
      pending = 0;
    } else if (static_cast<unsigned char>(letter) > ' ') {
      return std::nullopt;
    }
    if (pending == 0) {
      next = decode_groups(text, next);
    }
  }
  bytes.resize(next - bytes.data());
  return bytes;
}

}  // namespace surfheat
