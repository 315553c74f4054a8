#include "io/mesh/vtk/legacy_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "io/text/binary.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat::vtk {
namespace {

bool is_blank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

template <class Number, class... Base>
bool parse_whole(std::string_view text, Number& number, Base... base) {
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number, base...);
  return error == std::errc{} && end == last;
}

std::string percent_decoded(std::string_view word) {
  std::string text;
  for (std::size_t i = 0; i < word.size(); ++i) {
    unsigned code = 0;
    const bool escape =
        word[i] == '%' && i + 2 < word.size() && parse_whole(word.substr(i + 1, 2), code, 16);
    text += escape ? static_cast<char>(code) : word[i];
    i += escape ? 2 : 0;
  }
  return text;
}

}  // namespace

std::string quoted_start(std::string_view word) {
  std::string shown(word.substr(0, 32));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return '"' + shown + '"';
}

LegacyScanner::LegacyScanner(std::filesystem::path file, std::string_view bytes)
    : file_(std::move(file)), rest_(bytes) {}

bool LegacyScanner::at_end() {
  skip_blanks();
  return rest_.empty();
}

std::string_view LegacyScanner::line() {
  const std::size_t length = std::min(rest_.find('\n'), rest_.size());
  const std::string_view text = take(length);
  take(std::min<std::size_t>(1, rest_.size()));
  return trimmed(text);
}

void LegacyScanner::skip_lines(std::size_t count) {
  for (; count > 0 && !rest_.empty(); --count) {
    line();
  }
}

std::string_view LegacyScanner::word() {
  if (at_end()) {
    fail("it ends in the middle of its data");
  }
  return take(std::ranges::find_if(rest_, is_blank) - rest_.begin());
}

std::string LegacyScanner::name() {
  return percent_decoded(word());
}

std::size_t LegacyScanner::count() {
  const std::string_view text = word();
  std::size_t value = 0;
  if (!parse_whole(text, value)) {
    fail(fmt::format("found {} where a count was expected", quoted_start(text)));
  }
  return value;
}

std::optional<std::size_t> LegacyScanner::count_on_line() {
  const std::size_t at = rest_.find_first_not_of(" \t");
  if (at == std::string_view::npos || rest_[at] < '0' || rest_[at] > '9') {
    return std::nullopt;
  }
  return count();
}

bool LegacyScanner::accept(std::string_view keyword) {
  const std::string_view before = rest_;
  if (!at_end() && lower_case(rest_.substr(0, keyword.size())) == keyword &&
      word().size() == keyword.size()) {
    return true;
  }
  rest_ = before;
  return false;
}

std::vector<double> LegacyScanner::numbers(ScalarType type, std::size_t rows,
                                           std::size_t components) {
  if (!binary_) {
    // Each takes a blank and a digit.
    std::vector<double> values(require(rows, components, 2));
    std::ranges::generate(values, [&] { return text_number(); });
    return values;
  }
  line();
  std::vector<double> values(require(rows, components, static_cast<double>(size_of(type))));
  BinaryReader reader(file_, take(values.size() * size_of(type)), std::endian::big);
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

void LegacyScanner::fail(const std::string& cause) const {
  throw InputError(file_, "is truncated or corrupt: " + cause);
}

void LegacyScanner::skip_blanks() {
  rest_.remove_prefix(std::ranges::find_if_not(rest_, is_blank) - rest_.begin());
}

std::string_view LegacyScanner::take(std::size_t size) {
  if (size > rest_.size()) {
    fail("it ends in the middle of its data");
  }
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::size_t LegacyScanner::require(std::size_t rows, std::size_t components,
                                   double bytes_each) const {
  const double values = static_cast<double>(rows) * static_cast<double>(components);
  if (values * bytes_each > static_cast<double>(rest_.size())) {
    fail(fmt::format("it claims {:.0f} values where only {} bytes are left", values, rest_.size()));
  }
  return rows * components;
}

double LegacyScanner::text_number() {
  const std::string_view text = word();
  double value = 0;
  if (!parse_whole(text.substr(text.starts_with('+') ? 1 : 0), value)) {
    fail(fmt::format("found {} where a number was expected", quoted_start(text)));
  }
  return value;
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
