#include "io/mesh/hemisphere.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "core/words.hpp"

namespace surfheat {
namespace {

/// `side` is 'l' or 'r'. The words "left" and "right" tell nothing: they also name tasks.
bool is_marked(const std::string& name, char side) {
  const std::string dotted = '.' + lower_case(name) + '.';
  const auto has = [&](std::string mark) {
    std::ranges::replace(mark, '?', side);
    return dotted.find(mark) != std::string::npos;
  };
  constexpr std::array marks{".?h.", "_?h.", "-?h.", "hemi-?_", "hemi-?.", "hemi-?h_"};
  // In these the case counts: task_LH_zstat is of the left hand.
  const std::string word = {side, 'h', '_'};
  return std::ranges::any_of(marks, has) || ('_' + name).find('_' + word) != std::string::npos ||
         name.find(side == 'l' ? ".L." : ".R.") != std::string::npos;
}

}  // namespace

std::string primary_structure(const Metadata& metadata) {
  const auto found = metadata.find(primary_structure_key);
  const std::string name = found == metadata.end() ? "" : found->second;
  return name == "Invalid" || name == "Other" ? "" : name;
}

Metadata structure_by_name(const std::filesystem::path& file) {
  std::string name = file.filename().string();
  if (const std::string start = lower_case(name.substr(0, 3)); start == "lh." || start == "rh.") {
    name = start;  // It decides, as in lh.lh-rh.thickness.mgh.
  }
  const bool is_left = is_marked(name, 'l');
  if (is_left == is_marked(name, 'r')) {
    return {};
  }
  return {{primary_structure_key, is_left ? "CortexLeft" : "CortexRight"}};
}

void complete_structure(Metadata& structure, const Metadata& other) {
  if (primary_structure(structure).empty() && !primary_structure(other).empty()) {
    structure[primary_structure_key] = primary_structure(other);
  }
}

bool are_opposite_hemispheres(const Metadata& one, const Metadata& other) {
  const std::string a = lower_case(primary_structure(one));
  const std::string b = lower_case(primary_structure(other));
  return (a.ends_with("left") && b.ends_with("right")) ||
         (a.ends_with("right") && b.ends_with("left"));
}

void require_same_hemisphere(const std::filesystem::path& file, const Metadata& structure,
                             std::string_view other_name, const Metadata& other) {
  if (are_opposite_hemispheres(structure, other)) {
    throw BadInput(file,
                   fmt::format("it is data of the other hemisphere: {}, where {} is {}",
                               primary_structure(structure), other_name, primary_structure(other)));
  }
}

}  // namespace surfheat
