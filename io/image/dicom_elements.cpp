#include "io/image/dicom_elements.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "core/errors.hpp"
#include "io/image/header_text.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"

namespace surfheat {

std::string_view DicomElements::value(DicomTag tag, std::size_t frame) const {
  for (const Values* values :
       {frame < frames.size() ? &frames[frame] : &shared, &shared, &top_level}) {
    if (const auto found = values->find(tag); found != values->end()) {
      return found->second;
    }
  }
  return {};
}

std::string_view DicomElements::text(DicomTag tag, std::size_t frame) const {
  const std::string_view bytes = value(tag, frame);
  return trimmed(bytes.substr(0, bytes.find('\0')));
}

int DicomElements::unsigned_short(DicomTag tag, std::size_t frame) const {
  const std::string_view bytes = value(tag, frame);
  return bytes.size() < 2 ? 0 : BinaryReader({}, bytes, std::endian::native).read<std::uint16_t>();
}

std::vector<double> DicomElements::decimals(DicomTag tag, std::size_t frame) const {
  std::vector<double> numbers;
  for (const std::string_view word : split(text(tag, frame), "\\")) {
    const auto number = number_in<double>(word);
    if (!number || !std::isfinite(*number)) {
      const auto code = static_cast<std::uint32_t>(tag);
      throw BadInput(file, fmt::format("is corrupt: element ({:04X},{:04X}) is not a number",
                                       code >> 16, code & 0xffff));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

double DicomElements::decimal(DicomTag tag, std::size_t frame, double otherwise) const {
  const std::vector<double> numbers = decimals(tag, frame);
  return numbers.empty() ? otherwise : numbers.front();
}

bool is_dicom(const std::filesystem::path& file) {
  require_readable(file);
  std::string start(dicom_preamble_size + 4, '\xff');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  // Old files start straight with one of the first elements of group 2 or 8.
  return start.ends_with("DICM") ||
         ((start[0] == 2 || start[0] == 8) && start[1] == 0 && start[3] == 0);
}

}  // namespace surfheat
