#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "core/context.hpp"

namespace surfheat {

/// Reads a file's text word by word. Lines end in LF, CRLF or CR. Whatever is not as expected
/// throws a BadInput that names the file and the line.
class TextReader {
 public:
  /// `text` must outlive the reader. A word that starts with `comment` ends its line.
  TextReader(std::filesystem::path file, std::string_view text, char comment = '\n')
      : file_(std::move(file)), text_(text), comment_(comment) {}

  const std::filesystem::path& file() const { return file_; }
  std::string_view rest() const { return text_.substr(position_); }
  std::size_t position() const { return position_; }
  void move_to(std::size_t position) { position_ = position; }

  /// The next word, on whatever line; empty at the end of the text.
  std::string_view word();

  /// The next word of this line; empty at its end. A backslash there continues the line.
  std::string_view word_on_line();

  /// Moves to the start of `word`, which must be a part of the text.
  void put_back(std::string_view word) { position_ = word.data() - text_.data(); }

  /// What is left of this line, trimmed. Moves to the start of the next.
  std::string_view line();

  /// Passes the next word, which must be `keyword` in any letter case.
  void expect(std::string_view keyword);

  double number() { return to_number(word()); }
  std::int64_t integer() { return to_integer(word()); }

  /// For a word that was just read.
  double to_number(std::string_view word) const;
  std::int64_t to_integer(std::string_view word) const;

  /// Call it after all that the header counts. Padding and comments may follow, and a remark, which
  /// draws a warning. Whatever could be data shows that the header is wrong, and is refused.
  void expect_end(Notices& notices);

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const;

 private:
  void pass_blanks();
  void pass_to_line_end();

  std::filesystem::path file_;
  std::string_view text_;
  char comment_;
  std::size_t position_ = 0;
};

/// Whether the two are the same but for the case of ASCII letters.
bool same_word(std::string_view a, std::string_view b);

}  // namespace surfheat
