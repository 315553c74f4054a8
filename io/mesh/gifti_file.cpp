#include "io/mesh/gifti_file.hpp"

#include <algorithm>

namespace surfheat {

bool GiftiArray::is_named() const {
  const auto name = metadata.find("Name");
  return name != metadata.end() && !name->second.empty();
}

bool is_structure_key(std::string_view key) {
  return key.starts_with("AnatomicalStructure") || key == "GeometricType";
}

Metadata GiftiFile::structure() const {
  const auto points = std::ranges::find(arrays, gifti_points, &GiftiArray::intent);
  Metadata found = (points == arrays.end() ? arrays.front() : *points).metadata;
  found.insert(metadata.begin(), metadata.end());
  std::erase_if(found, [](const auto& entry) { return !is_structure_key(entry.first); });
  return found;
}

}  // namespace surfheat
