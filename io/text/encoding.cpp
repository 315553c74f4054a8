#include "io/text/encoding.hpp"

#include <uniconv.h>
#include <unistr.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/errors.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"

namespace surfheat {
namespace {

std::string decoded(std::string_view bytes, const char* encoding) {
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> text(
      u8_conv_from_encoding(encoding, iconveh_question_mark, bytes.data(), bytes.size(), nullptr,
                            nullptr, &size),
      std::free);
  if (!text) {
    throw std::runtime_error(std::string("this system cannot decode text in ") + encoding);
  }
  return {text.get(), text.get() + size};
}

}  // namespace

std::string decode_marked_text(const std::filesystem::path& file, std::string bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
    bytes.erase(0, bytes.size() - without_byte_order_mark(bytes).size());
    return bytes;
  }
  if (bytes.size() % 2 != 0) {
    throw BadInput(file, "starts as UTF-16 text, but is truncated");
  }
  return decoded(bytes, "UTF-16");
}

std::string read_text(const std::filesystem::path& file) {
  return decode_marked_text(file, read_unpacked(file));
}

// Detectors that go by letter frequencies misread short texts, even in UTF-8.
std::string as_utf8(std::string_view text) {
  return u8_check(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()) == nullptr
             ? std::string(text)
             : decoded(text, "CP1252");
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string start(text.substr(0, longest));
  std::ranges::replace_if(start, [](unsigned char byte) { return byte < ' '; }, '?');
  return "'" + as_utf8(start) + (text.size() > longest ? "...'" : "'");
}

}  // namespace surfheat
