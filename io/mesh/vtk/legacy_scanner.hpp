#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/text_reader.hpp"
#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// Adds what a legacy VTK file is made of besides words and lines. Throws BadInput at anything
/// that is missing or malformed, before it allocates for it.
class LegacyScanner : public TextReader {
 public:
  using TextReader::TextReader;

  /// Whether blocks of values are big-endian bytes, not text.
  void set_binary(bool binary) { binary_ = binary; }
  bool is_binary() const { return binary_; }

  /// A word with its %XX escapes decoded.
  std::string name();
  std::size_t count() { return to_count(word()); }
  /// A count, if one follows on this line.
  std::optional<std::size_t> count_on_line();
  /// Takes the next word only if it is `keyword`, in any letter case.
  bool accept(std::string_view keyword);

  // Blocks of values. In a binary file each starts on the next line.
  std::vector<double> numbers(ScalarType type, std::size_t rows, std::size_t components = 1);
  std::vector<double> bits(std::size_t rows, std::size_t components);
  std::vector<std::string> strings(std::size_t rows, std::size_t components);

 private:
  std::size_t to_count(std::string_view text) const;
  std::string_view take(std::size_t size);
  /// The number of values, if the rest of the file has room for them.
  std::size_t require(std::size_t rows, std::size_t components, double bytes_each) const;
  std::string binary_string();

  bool binary_ = false;
};

}  // namespace surfheat::vtk
