#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace surfheat::expression {

struct Token {
  enum class Kind { number, name, symbol, end };

  Kind kind = Kind::end;
  /// A part of the source's text.
  std::string_view text;
  double number = 0;
};

/// The text of an expression: its tokens, and errors that point into it. Every `part` is a view of
/// that text, which must outlive this.
class Source {
 public:
  /// Throws BadInput for a text that is too long, or holds something that is no token.
  /// With `allows_brackets`, all from a '[' to the next ']' is one name.
  explicit Source(std::string_view text, bool allows_brackets = false);

  /// The last has the kind `end`.
  const std::vector<Token>& tokens() const { return tokens_; }

  /// Throws BadInput with the cause, and under it the text with `part` marked.
  [[noreturn]] void fail(std::string_view part, std::string_view cause) const;

  /// The same, and tells the user to write the text with `mended` in place of `part`.
  [[noreturn]] void fail(std::string_view part, std::string_view cause,
                         std::string_view mended) const;

 private:
  Token read_token(std::string_view rest) const;
  Token read_number(std::string_view rest) const;

  std::string_view text_;
  bool allows_brackets_;
  std::vector<Token> tokens_;
};

bool is_name(std::string_view text);

/// From the start of `first` to the end of `last`, which are views of one text.
inline std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.begin(), last.end()};
}

}  // namespace surfheat::expression
