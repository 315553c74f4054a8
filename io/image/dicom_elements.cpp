// The encoding is that of DICOM PS3.5, chapter 7.

#include "io/image/dicom_elements.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace {

using Values = DicomElements::Values;

constexpr std::uint32_t undefined_length = 0xffffffff;

bool has_preamble(std::string_view bytes) {
  return bytes.size() > dicom_preamble_size &&
         bytes.substr(dicom_preamble_size).starts_with("DICM");
}

/// Whether the element at the start of `bytes` states its value representation, as two capitals.
bool states_representation(std::string_view bytes) {
  return bytes.size() >= 6 &&
         std::ranges::all_of(bytes.substr(4, 2), [](char c) { return c >= 'A' && c <= 'Z'; });
}

class Parser {
 public:
  Parser(const std::filesystem::path& file, std::string_view bytes) : file_(file), rest_(bytes) {}

  DicomElements parse() {
    if (has_preamble(rest_)) {
      take(dicom_preamble_size + 4);
    }
    explicit_ = states_representation(rest_);
    while (rest_.starts_with(std::string_view("\2\0", 2))) {
      read_element(&elements_.top_level, 0);
    }
    const std::string_view syntax = elements_.text(DicomTag::transfer_syntax);
    if (syntax == "1.2.840.10008.1.2.1.99") {
      throw InputError(file_, "is in the deflated transfer syntax; convert it with gdcmconv --raw");
    }
    elements_.order = syntax == "1.2.840.10008.1.2.2" ? std::endian::big : std::endian::little;
    explicit_ = states_representation(rest_);
    while (!rest_.empty() && !elements_.has_pixels()) {
      read_element(&elements_.top_level, 0);
    }
    return std::move(elements_);
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) {
      throw InputError(file_, "is truncated or corrupt: it ends in the middle of a DICOM element");
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Number>
  Number read() {
    std::array<char, sizeof(Number)> bytes{};
    std::ranges::copy(take(bytes.size()), bytes.begin());
    if (elements_.order != std::endian::native) {
      std::ranges::reverse(bytes);
    }
    return std::bit_cast<Number>(bytes);
  }

  DicomTag read_tag() {
    const std::uint32_t group = read<std::uint16_t>();
    return DicomTag{group << 16 | read<std::uint16_t>()};
  }

  /// Puts the value, or those nested in it, in `values` unless that is null. False at an item's
  /// end.
  bool read_element(Values* values, int depth) {
    const DicomTag tag = read_tag();
    if (tag == DicomTag::item_end) {
      take(4);
      return false;
    }
    const std::string_view representation = explicit_ ? take(2) : "";
    std::uint32_t length = explicit_ ? read<std::uint16_t>() : read<std::uint32_t>();
    constexpr std::array<std::string_view, 13> long_forms{"OB", "OD", "OF", "OL", "OV", "OW", "SQ",
                                                          "SV", "UC", "UN", "UR", "UT", "UV"};
    if (std::ranges::count(long_forms, representation) > 0) {
      length = read<std::uint32_t>();
    }
    const bool is_private = (static_cast<std::uint32_t>(tag) >> 16) % 2 == 1;
    const bool wanted = depth > 0
                            ? values != nullptr && !is_private
                            : tag == DicomTag::shared_groups || tag == DicomTag::per_frame_groups ||
                                  tag == DicomTag::detector_information;
    const bool is_sequence =
        representation == "SQ" || (length >= 8 && rest_.starts_with({"\xfe\xff\x00\xe0", 4}));
    if (length == undefined_length || (wanted && is_sequence)) {
      // What an unknown sequence holds is never explicit.
      const bool was_explicit = std::exchange(explicit_, explicit_ && representation != "UN");
      Values* const nested = depth > 0 ? values : &elements_.shared;
      read_items(tag, length, wanted ? nested : nullptr, depth + 1);
      explicit_ = was_explicit;
    } else if (const std::string_view value = take(length); values != nullptr && length > 0) {
      values->emplace(tag, value);
    }
    return true;
  }

  /// Whether something of this length, which started when `left` bytes were left, goes on.
  bool goes_on(std::uint32_t length, std::size_t left) const {
    return length == undefined_length || left - rest_.size() < length;
  }

  void read_items(DicomTag sequence, std::uint32_t length, Values* values, int depth) {
    constexpr int deepest = 64;
    for (const std::size_t left = rest_.size(); goes_on(length, left);) {
      const DicomTag tag = read_tag();
      const auto item_length = read<std::uint32_t>();
      if (tag == DicomTag::sequence_end) {
        return;
      }
      if (tag != DicomTag::item || depth > deepest) {
        throw InputError(file_, "is corrupt: a DICOM sequence is malformed");
      }
      if (depth == 1 && sequence == DicomTag::pixel_data) {
        elements_.fragments.push_back(take(item_length));
      } else if (depth == 1 && sequence == DicomTag::per_frame_groups) {
        read_item(item_length, &elements_.frames.emplace_back(), depth);
      } else {
        read_item(item_length, values, depth);
      }
    }
  }

  void read_item(std::uint32_t length, Values* values, int depth) {
    if (values == nullptr && length != undefined_length) {
      take(length);
      return;
    }
    const std::size_t left = rest_.size();
    for (bool open = true; open && goes_on(length, left);) {
      open = read_element(values, depth);
    }
  }

  const std::filesystem::path& file_;
  std::string_view rest_;
  bool explicit_ = true;
  DicomElements elements_;
};

}  // namespace

std::string_view DicomElements::text(DicomTag tag, std::size_t frame) const {
  for (const Values* values :
       {frame < frames.size() ? &frames[frame] : &shared, &shared, &top_level}) {
    if (const auto found = values->find(tag); found != values->end()) {
      return trimmed(found->second.substr(0, found->second.find('\0')));
    }
  }
  return {};
}

int DicomElements::unsigned_short(DicomTag tag) const {
  const auto found = top_level.find(tag);
  return found == top_level.end() || found->second.size() < 2
             ? 0
             : BinaryReader({}, found->second, order).read<std::uint16_t>();
}

bool is_dicom(const std::filesystem::path& file) {
  require_readable(file);
  std::string start(dicom_preamble_size + 4, '\xff');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  // Old files start straight with one of the first elements of group 2 or 8.
  return has_preamble(start) ||
         ((start[0] == 2 || start[0] == 8) && start[1] == 0 && start[3] == 0);
}

DicomElements parse_dicom(const std::filesystem::path& file, std::string_view bytes) {
  return Parser(file, bytes).parse();
}

}  // namespace surfheat
