#include "io/text/base64.hpp"

#include <vtkBase64Utilities.h>

namespace surfheat {

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  vtkBase64Utilities::Encode(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                             reinterpret_cast<unsigned char*>(text.data()));
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, [](unsigned char letter) { return letter <= ' '; });
  std::string bytes(letters.size() * 3 / 4, '\0');
  letters += "===";
  std::size_t size = 0;
  // VTK stops at padding, which also stands between parts that were encoded one by one.
  for (std::size_t begin = 0; begin < letters.size();) {
    const std::size_t end = letters.find('=', begin);
    const std::size_t expected = (end - begin) * 3 / 4;
    if (vtkBase64Utilities::DecodeSafely(
            reinterpret_cast<const unsigned char*>(&letters[begin]), letters.size() - begin,
            reinterpret_cast<unsigned char*>(&bytes[size]), expected) != expected ||
        (end - begin) % 4 == 1) {
      return std::nullopt;
    }
    size += expected;
    begin = letters.find_first_not_of('=', end);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace surfheat
