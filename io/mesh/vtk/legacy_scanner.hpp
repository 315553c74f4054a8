#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// The start of a word, fit for a message: it may be any bytes.
std::string quoted_start(std::string_view word);

/// Takes a legacy VTK file apart into words, lines and blocks of values. Throws InputError at
/// anything that is missing or malformed, before it allocates for it.
class LegacyScanner {
 public:
  /// `bytes` must outlive the scanner.
  LegacyScanner(std::filesystem::path file, std::string_view bytes);

  /// Whether blocks of values are big-endian bytes, not text.
  void set_binary(bool binary) { binary_ = binary; }
  bool is_binary() const { return binary_; }

  bool at_end();
  /// The rest of the current line.
  std::string_view line();
  void skip_lines(std::size_t count);
  std::string_view word();
  /// A word with its %XX escapes decoded.
  std::string name();
  std::size_t count();
  /// A count, if one follows on this line.
  std::optional<std::size_t> count_on_line();
  /// Takes the next word only if it is `keyword`, which is in lower case, in any letter case.
  bool accept(std::string_view keyword);

  // Blocks of values. In a binary file each starts on the next line.
  std::vector<double> numbers(ScalarType type, std::size_t rows, std::size_t components = 1);
  std::vector<double> bits(std::size_t rows, std::size_t components);
  std::vector<std::string> strings(std::size_t rows, std::size_t components);

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void skip_blanks();
  std::string_view take(std::size_t size);
  /// The number of values, if the rest of the file has room for them.
  std::size_t require(std::size_t rows, std::size_t components, double bytes_each) const;
  double text_number();
  std::string binary_string();

  std::filesystem::path file_;
  std::string_view rest_;
  bool binary_ = false;
};

}  // namespace surfheat::vtk
