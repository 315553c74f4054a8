#include "io/text/encoding.hpp"

#include <algorithm>

#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

// Paths are the one part of the standard library that converts between the forms of Unicode
// without a locale and without being deprecated.
namespace fs = std::filesystem;

}  // namespace

std::string decode_marked_text(const fs::path& file, std::string bytes) {
  const bool little = bytes.starts_with("\xFF\xFE");
  if (!little && !bytes.starts_with("\xFE\xFF")) {
    bytes.erase(0, bytes.size() - without_byte_order_mark(bytes).size());
    return bytes;
  }
  BinaryReader reader(file, std::string_view(bytes).substr(2),
                      little ? std::endian::little : std::endian::big);
  std::u16string units;
  while (!reader.rest().empty()) {
    units += reader.read<char16_t>();
  }
  try {
    return fs::path(units).string();
  } catch (const fs::filesystem_error&) {
    throw InputError(file, "starts as UTF-16 text, but is not; save it as UTF-8");
  }
}

std::string read_text(const fs::path& file) {
  return decode_marked_text(file, read_unpacked(file));
}

std::string as_utf8(std::string_view text) {
  try {
    return fs::path(fs::path(text).u32string()).string();
  } catch (const fs::filesystem_error&) {
    // Bytes 0x80 to 0x9F. All others are their own code points.
    constexpr std::u32string_view signs = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
    std::u32string letters(text.size(), 0);
    std::ranges::transform(text, letters.begin(), [&](unsigned char byte) -> char32_t {
      return byte >= 0x80 && byte <= 0x9F ? signs[byte - 0x80] : byte;
    });
    return fs::path(letters).string();
  }
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string start(text.substr(0, longest));
  std::ranges::replace_if(start, [](unsigned char byte) { return byte < ' '; }, '?');
  return "'" + as_utf8(start) + (text.size() > longest ? "...'" : "'");
}

}  // namespace surfheat
