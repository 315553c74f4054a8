#include "io/mesh/declared_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "io/text/input_file.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

/// Each is 0 where the header does not tell.
struct DeclaredSize {
  std::int64_t vertices = 0;
  std::int64_t faces = 0;
};

/// Empty if there is no such mark.
std::string_view text_after(std::string_view text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  return place == text.npos ? "" : text.substr(place + mark.size());
}

/// The word at that place, from 0, or 0 if it is no integer.
std::int64_t integer_in(std::string_view text, int place = 0) {
  constexpr std::string_view gaps = " \t\r\n\"'";
  std::string_view word;
  for (int i = 0; i <= place; ++i) {
    text.remove_prefix(std::min(text.find_first_not_of(gaps), text.size()));
    word = text.substr(0, text.find_first_of(gaps));
    text.remove_prefix(word.size());
  }
  return parse_integer(word).value_or(0);
}

DeclaredSize declared_in(const InputFile& input) {
  constexpr std::size_t longest_header = 16'384;
  const std::string bytes = input.read(0, longest_header);
  const std::string_view head = bytes;
  const auto binary_count = [&](std::string_view text, std::size_t place, std::endian order) {
    return text.size() < place + sizeof(std::uint32_t)
               ? std::int64_t{0}
               : BinaryReader(input.file(), text.substr(place), order).read<std::uint32_t>();
  };
  if (head.starts_with("\xFF\xFF\xFE")) {  // FreeSurfer
    const std::string_view counts = text_after(head, "\n\n");
    return {binary_count(counts, 0, std::endian::big), binary_count(counts, 4, std::endian::big)};
  }
  if (has_extension(input.file(), ".stl")) {
    const std::int64_t facets = binary_count(head, 80, std::endian::little);
    return {0, std::cmp_equal(84 + 50 * facets, input.size()) ? facets : 0};
  }
  if (head.starts_with("ply")) {
    return {integer_in(text_after(head, "\nelement vertex")),
            integer_in(text_after(head, "\nelement face"))};
  }
  if (head.starts_with("OFF")) {
    return {integer_in(head, 1), integer_in(head, 2)};
  }
  if (head.starts_with("$MeshFormat")) {
    // Version 4 counts its blocks of nodes first.
    return {integer_in(text_after(head, "\n$Nodes"), head.find("\n4.") < 16 ? 1 : 0)};
  }
  if (head.starts_with("# vtk")) {
    return {integer_in(text_after(head, "\nPOINTS"))};
  }
  if (has_extension(input.file(), ".gii")) {
    const std::size_t intent = head.find("\"NIFTI_INTENT_POINTSET\"");
    const std::size_t start = intent == head.npos ? intent : head.rfind('<', intent);
    const std::string_view tag = start == head.npos ? "" : head.substr(start);
    return {integer_in(text_after(tag.substr(0, tag.find('>')), "Dim0="))};
  }
  return {head.starts_with('<') ? integer_in(text_after(head, "NumberOfPoints=")) : 0};
}

}  // namespace

void require_declared_size_within_limits(const std::filesystem::path& file) {
  // Looking into a pipe would use up its first bytes.
  if (!std::filesystem::is_regular_file(file)) {
    return;
  }
  const InputFile input(file);
  const auto require = [&](std::int64_t count, std::int64_t limit, std::string_view items) {
    // A file with less than a byte for each is more likely damaged, which its reader tells better.
    if (count > limit && std::cmp_less(count, input.size())) {
      throw BadInput(file, fmt::format("has {} {}, and the limit is {}", count, items, limit));
    }
  };
  const DeclaredSize declared = declared_in(input);
  require(declared.vertices, limits::vertices, "vertices");
  require(declared.faces, limits::triangles, "faces");
}

}  // namespace surfheat
