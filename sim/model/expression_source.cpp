#include "sim/model/expression_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace surfheat::expression {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// What other languages and word processors write, and what it is here.
struct ForeignSymbol {
  std::string_view written;
  std::string_view meant;
};

// In both tables, a symbol stands before any shorter one that it starts with.
constexpr auto foreign_symbols = std::to_array<ForeignSymbol>({
    {"**", "^"},      {"===", "=="},    {"=<", "<="},     {"=>", ">="},     {"<>", "!="},
    {"~=", "!="},     {"=", "=="},      {"&", "&&"},      {"|", "||"},      {"~", "!"},
    {";", ","},       {"\u2212", "-"},  {"\u2013", "-"},  {"\u00d7", "*"},  {"\u00b7", "*"},
    {"\u00f7", "/"},  {"\u00b2", "^2"}, {"\u00b3", "^3"}, {"\u03c0", "pi"}, {"\u2264", "<="},
    {"\u2265", ">="}, {"\u2260", "!="}, {"\u00a0", " "},
});
constexpr auto symbols =
    std::to_array<std::string_view>({"<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "+", "-",
                                     "*", "/", "^", "?", ":", "(", ")", ","});

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

/// Whether the byte continues a UTF-8 character.
bool is_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

std::string_view first_character(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), is_continuation)};
}

std::size_t character_count(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

/// As much of the text on each side of a part as fits in a message.
struct Context {
  std::string before;
  std::string after;
};

Context context_of(std::string_view part, std::string_view text) {
  constexpr std::size_t width = 40;
  const std::string_view before(text.begin(), part.begin());
  const std::string_view after(part.end(), text.end());
  std::size_t kept = width;
  while (kept < after.size() && is_continuation(after[kept])) {
    ++kept;
  }
  return {before.size() > width ? fmt::format("...{}", before.substr(before.size() - width))
                                : std::string(before),
          fmt::format("{}{}", after.substr(0, kept), after.size() > kept ? "..." : "")};
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character);
}

Source::Source(std::string_view text, bool allows_brackets)
    : text_(text), allows_brackets_(allows_brackets) {
  if (text.size() > limits::expression_length) {
    throw BadInput(fmt::format("the expression has {} characters, and the limit is {}", text.size(),
                               limits::expression_length));
  }
  std::size_t next = text.find_first_not_of(blanks);
  while (next != std::string_view::npos) {
    tokens_.push_back(read_token(text.substr(next)));
    next = text.find_first_not_of(blanks, next + tokens_.back().text.size());
  }
  if (tokens_.empty()) {
    throw BadInput("the expression is empty: write a number or a formula");
  }
  tokens_.push_back({Token::Kind::end, text.substr(text.size())});
}

Token Source::read_token(std::string_view rest) const {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return read_number(rest);
  }
  if (is_name_character(rest[0])) {
    return {Token::Kind::name, {rest.begin(), std::ranges::find_if_not(rest, is_name_character)}};
  }
  if (allows_brackets_ && rest[0] == '[') {
    if (rest.find(']') == std::string_view::npos) {
      fail(rest.substr(0, 1), "this '[' has no ']' after it");
    }
    return {Token::Kind::name, rest.substr(0, rest.find(']') + 1)};
  }
  const auto starts_rest = [&](std::string_view symbol) { return rest.starts_with(symbol); };
  const auto* const symbol = std::ranges::find_if(symbols, starts_rest);
  const std::size_t size = symbol == symbols.end() ? 0 : symbol->size();
  for (const auto& [written, meant] : foreign_symbols) {
    if (written.size() > size && starts_rest(written)) {
      fail(rest.substr(0, written.size()), fmt::format("'{}' is written '{}'", written, meant),
           meant);
    }
  }
  if (size > 0) {
    return {Token::Kind::symbol, rest.substr(0, size)};
  }
  const std::string_view character = first_character(rest);
  if (character == "%") {
    fail(character, "there is no '%': write mod(a, b) for a remainder");
  }
  if (character.find_first_of("[]{}") == 0) {
    fail(character, "only round brackets group: write ( and )");
  }
  fail(character, "this character has no meaning in an expression");
}

Token Source::read_number(std::string_view rest) const {
  double number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  const std::string_view digits = rest.substr(0, end - rest.data());
  if (error != std::errc{}) {
    fail(digits, "this number is out of range");
  }
  if (rest.substr(digits.size()).starts_with('.')) {
    fail(rest.substr(digits.size(), 1), "a number has one decimal point, before any exponent");
  }
  return {Token::Kind::number, digits, number};
}

void Source::fail(std::string_view part, std::string_view cause) const {
  const auto [before, after] = context_of(part, text_);
  throw BadInput(fmt::format("{}\n    {}\n    {}{}", cause,
                             on_one_line(fmt::format("{}{}{}", before, part, after)),
                             std::string(before.size(), ' '),
                             std::string(std::max<std::size_t>(character_count(part), 1), '^')));
}

void Source::fail(std::string_view part, std::string_view cause, std::string_view mended) const {
  const auto [before, after] = context_of(part, text_);
  fail(part, on_one_line(fmt::format("{}: write \"{}{}{}\"", cause, before, mended, after)));
}

}  // namespace surfheat::expression
