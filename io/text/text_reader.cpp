#include "io/text/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

bool ends_line(char letter) {
  return letter == '\n' || letter == '\r';
}

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

}  // namespace

void TextReader::pass_blanks() {
  while (position_ < text_.size() && is_blank(text_[position_])) {
    ++position_;
  }
}

void TextReader::pass_to_line_end() {
  while (position_ < text_.size() && !ends_line(text_[position_])) {
    ++position_;
  }
}

std::string_view TextReader::word() {
  std::string_view found = word_on_line();
  while (found.empty() && position_ < text_.size()) {
    ++position_;
    found = word_on_line();
  }
  return found;
}

std::string_view TextReader::word_on_line() {
  while (true) {
    pass_blanks();
    const std::size_t start = position_;
    std::size_t end = start;
    while (end < text_.size() && !is_blank(text_[end]) && !ends_line(text_[end])) {
      ++end;
    }
    position_ = end;
    std::string_view found = text_.substr(start, end - start);
    if (found.starts_with(comment_)) {
      pass_to_line_end();
      return {};
    }
    if (!found.ends_with('\\')) {
      return found;
    }
    pass_blanks();
    if (position_ == text_.size() || !ends_line(text_[position_])) {
      return found;
    }
    line();
    if (found.size() > 1) {
      return found.substr(0, found.size() - 1);
    }
  }
}

std::string_view TextReader::line() {
  const std::size_t start = position_;
  pass_to_line_end();
  const std::string_view found = text_.substr(start, position_ - start);
  position_ = std::min(position_ + (rest().starts_with("\r\n") ? 2 : 1), text_.size());
  return trimmed(found);
}

void TextReader::expect(std::string_view keyword) {
  if (const std::string_view found = word(); !same_word(found, keyword)) {
    fail_expecting(excerpt(keyword), found);
  }
}

double TextReader::to_number(std::string_view word) const {
  const auto value = parse_number(word);
  if (!value) {
    fail_expecting("a number", word);
  }
  return *value;
}

std::int64_t TextReader::to_integer(std::string_view word) const {
  const auto value = parse_integer(word);
  if (!value) {
    fail_expecting("a whole number", word);
  }
  return *value;
}

void TextReader::expect_end(Notices& notices) {
  const std::size_t size = rest().size();
  constexpr std::string_view padding("\0\x1a ", 3);
  bool has_remark = false;
  for (std::string_view first = word(); !first.empty(); first = word()) {
    put_back(first);
    std::string_view remark = line();
    remark = remark.substr(0, remark.find_last_not_of(padding) + 1);
    if (parse_number(first) || std::ranges::any_of(remark, [](unsigned char byte) {
          return byte < ' ' && byte != '\t';
        })) {
      throw BadInput(file_, fmt::format("is corrupt: {} bytes of data follow all that its header "
                                        "counts, so a count or a type there is wrong",
                                        size));
    }
    has_remark = has_remark || !remark.empty();
  }
  if (has_remark) {
    notices.warn(
        fmt::format("{}: {} bytes of text follow its data, and are ignored", file_.string(), size));
  }
}

void TextReader::fail(const std::string& cause) const {
  // The last byte read is left out, because a line's own ending belongs to that line.
  const std::string_view before = text_.substr(0, std::max<std::size_t>(position_, 1) - 1);
  const char ending = text_.find('\n') == std::string_view::npos ? '\r' : '\n';
  throw BadInput(file_, fmt::format("line {}: {}", std::ranges::count(before, ending) + 1, cause));
}

void TextReader::fail_expecting(std::string_view expected, std::string_view found) const {
  if (!found.empty()) {
    fail(fmt::format("expected {}, but found {}", expected, excerpt(found)));
  }
  fail(fmt::format("expected {}, but {}", expected,
                   rest().empty() ? "the file ends: it is truncated" : "the line ends"));
}

bool same_word(std::string_view a, std::string_view b) {
  return a == b || (a.size() == b.size() && lower_case(a) == lower_case(b));
}

}  // namespace surfheat
