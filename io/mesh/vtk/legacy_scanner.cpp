#include "io/mesh/vtk/legacy_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/text/binary.hpp"

namespace surfheat::vtk {
namespace {

std::string percent_decoded(std::string_view word) {
  std::string text;
  for (std::size_t i = 0; i < word.size(); ++i) {
    unsigned code = 0;
    const char* const at = &word[i];
    const bool escape = *at == '%' && i + 2 < word.size() &&
                        std::from_chars(at + 1, at + 3, code, 16).ptr == at + 3;
    text += escape ? static_cast<char>(code) : *at;
    i += escape ? 2 : 0;
  }
  return text;
}

}  // namespace

std::string LegacyScanner::name() {
  return percent_decoded(word());
}

std::optional<std::size_t> LegacyScanner::count_on_line() {
  const std::string_view text = word_on_line();
  return text.empty() ? std::nullopt : std::optional(to_count(text));
}

bool LegacyScanner::accept(std::string_view keyword) {
  const std::size_t before = position();
  if (same_word(word(), keyword)) {
    return true;
  }
  move_to(before);
  return false;
}

std::vector<double> LegacyScanner::numbers(ScalarType type, std::size_t rows,
                                           std::size_t components) {
  if (!binary_) {
    // Each takes a blank and a digit.
    std::vector<double> values(require(rows, components, 2));
    std::ranges::generate(values, [&] { return number(); });
    return values;
  }
  line();
  std::vector<double> values(require(rows, components, static_cast<double>(size_of(type))));
  BinaryReader reader(file(), take(values.size() * size_of(type)), std::endian::big);
  std::ranges::generate(values, [&] { return reader.read(type); });
  return values;
}

std::vector<double> LegacyScanner::bits(std::size_t rows, std::size_t components) {
  if (!binary_) {
    return numbers(ScalarType::uint8, rows, components);
  }
  line();
  std::vector<double> values(require(rows, components, 0.125));
  const std::string_view bytes = take((values.size() + 7) / 8);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = (bytes[i / 8] >> (7 - i % 8)) & 1;
  }
  return values;
}

std::vector<std::string> LegacyScanner::strings(std::size_t rows, std::size_t components) {
  line();
  std::vector<std::string> texts(require(rows, components, 1));
  std::ranges::generate(texts, [&] { return binary_ ? binary_string() : percent_decoded(line()); });
  return texts;
}

std::size_t LegacyScanner::to_count(std::string_view text) const {
  const std::int64_t value = to_integer(text);
  if (value < 0) {
    fail_expecting("a count", text);
  }
  return value;
}

std::string_view LegacyScanner::take(std::size_t size) {
  const std::string_view taken = rest().substr(0, require(size, 1, 1));
  move_to(position() + size);
  return taken;
}

std::size_t LegacyScanner::require(std::size_t rows, std::size_t components,
                                   double bytes_each) const {
  const double values = static_cast<double>(rows) * static_cast<double>(components);
  if (values * bytes_each > static_cast<double>(rest().size())) {
    fail(fmt::format("it claims {:.0f} values where {} bytes are left: it is truncated or corrupt",
                     values, rest().size()));
  }
  return rows * components;
}

std::string LegacyScanner::binary_string() {
  // The top two bits say how wide the length is: 8, 4, 2 or 1 bytes.
  const auto first = static_cast<unsigned char>(take(1).front());
  std::size_t length = first & 0x3FU;
  for (const unsigned char byte : take((8U >> (first >> 6U)) - 1)) {
    length = length << 8U | byte;
  }
  return std::string(take(length));
}

}  // namespace surfheat::vtk
