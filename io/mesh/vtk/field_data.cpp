#include "io/mesh/vtk/field_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace surfheat::vtk {
namespace {

// Groups are numeric arrays, because meshio reads no strings.
constexpr const char* offset_name = "SCANNER_OFFSET";
constexpr const char* checksum_name = "GROUP_CHECKSUM";
const std::string metadata_prefix = "METADATA:";
const std::string triangles_prefix = "GROUP_TRIANGLES:";
const std::string edges_prefix = "GROUP_EDGES:";

/// FNV-1a over the triangles' corners.
double checksum(const TriangleMesh& mesh) {
  std::uint32_t hash = 2166136261U;
  for (const Triangle& triangle : mesh.triangles) {
    for (const Index vertex : triangle) {
      hash = (hash ^ static_cast<std::uint32_t>(vertex)) * 16777619U;
    }
  }
  return hash;
}

void describe_group(const Group& group, std::vector<DataArray>& arrays) {
  if (!group.triangles.empty() || group.edges.empty()) {
    arrays.push_back({triangles_prefix + group.name,
                      {group.triangles.begin(), group.triangles.end()},
                      1,
                      ScalarType::int32});
  }
  if (!group.edges.empty()) {
    arrays.push_back({edges_prefix + group.name, {}, 2, ScalarType::int32});
    for (const Edge& edge : group.edges) {
      arrays.back().values.insert(arrays.back().values.end(), edge.begin(), edge.end());
    }
  }
}

bool all_below(const std::vector<double>& indices, Index count) {
  return std::ranges::all_of(indices, [&](double index) {
    return index >= 0 && index < count && index == std::floor(index);
  });
}

/// Returns false if the array names a group but does not fit the mesh.
bool add_to_groups(const DataArray& array, const TriangleMesh& mesh, std::vector<Group>& groups) {
  if (array.name.starts_with(triangles_prefix)) {
    if (!all_below(array.values, mesh.triangle_count())) {
      return false;
    }
    groups.push_back(
        {array.name.substr(triangles_prefix.size()), {array.values.begin(), array.values.end()}});
  } else if (array.name.starts_with(edges_prefix)) {
    if (array.components != 2 || !all_below(array.values, mesh.vertex_count())) {
      return false;
    }
    const std::string name = array.name.substr(edges_prefix.size());
    if (groups.empty() || groups.back().name != name) {
      groups.push_back({name});
    }
    for (std::size_t i = 0; i < array.values.size(); i += 2) {
      groups.back().edges.push_back(
          {static_cast<Index>(array.values[i]), static_cast<Index>(array.values[i + 1])});
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> FieldData::text(std::string_view name) const {
  const auto found = std::ranges::find(texts, name, &TextArray::name);
  return found == texts.end() ? std::vector<std::string>{} : found->values;
}

FieldData with_texts_as_numbers(const FieldData& fields) {
  FieldData numeric{.numbers = fields.numbers};
  for (const auto& [name, values] : fields.texts) {
    DataArray bytes{text_prefix + name, {}, 1, ScalarType::uint8};
    for (const std::string& text : values) {
      for (const unsigned char letter : text + '\0') {
        bytes.values.push_back(letter);
      }
    }
    numeric.numbers.push_back(std::move(bytes));
  }
  return numeric;
}

FieldData with_texts_restored(FieldData fields) {
  for (DataArray& array : std::exchange(fields.numbers, {})) {
    if (!array.name.starts_with(text_prefix)) {
      fields.numbers.push_back(std::move(array));
      continue;
    }
    fields.texts.push_back({array.name.substr(std::string_view(text_prefix).size())});
    std::string text;
    for (const double byte : array.values) {
      if (byte == 0) {
        fields.texts.back().values.push_back(std::exchange(text, {}));
      } else {
        text += static_cast<char>(std::lround(byte));
      }
    }
  }
  return fields;
}

FieldData describe(const Surface& surface) {
  FieldData fields;
  if (surface.space) {
    fields.texts.push_back({space_field, {surface.space == Space::lps ? "LPS" : "RAS"}});
  }
  if (surface.unit) {
    fields.texts.push_back({unit_field, {std::string(name_of(*surface.unit))}});
  }
  for (const auto& [key, value] : surface.metadata) {
    fields.texts.push_back({metadata_prefix + key, {value}});
  }
  if (const Vec3& offset = surface.scanner_offset; offset != Vec3{}) {
    fields.numbers.push_back({offset_name, {offset.x, offset.y, offset.z}, 3});
  }
  if (!surface.groups.empty()) {
    fields.numbers.push_back({checksum_name, {checksum(surface.mesh)}, 1, ScalarType::uint32});
  }
  for (const Group& group : surface.groups) {
    describe_group(group, fields.numbers);
  }
  return fields;
}

void apply_description(const FieldData& fields, Surface& surface) {
  for (const auto& [name, values] : fields.texts) {
    if (values.empty()) {
      continue;
    }
    if (name == space_field) {
      surface.space = parse_space(values.front());
    } else if (name == unit_field) {
      surface.unit = parse_length_unit(values.front());
    } else if (name.starts_with(metadata_prefix)) {
      surface.metadata[name.substr(metadata_prefix.size())] = values.front();
    }
  }
  const DataArray* offset = find_array(fields.numbers, offset_name);
  if (offset != nullptr && offset->values.size() == 3) {
    surface.scanner_offset = {offset->values[0], offset->values[1], offset->values[2]};
  }
}

bool apply_groups(const FieldData& fields, Surface& surface) {
  const DataArray* stored = find_array(fields.numbers, checksum_name);
  if (stored != nullptr && stored->values != std::vector{checksum(surface.mesh)}) {
    return false;
  }
  std::vector<Group> groups;
  for (const DataArray& array : fields.numbers) {
    if (!add_to_groups(array, surface.mesh, groups)) {
      return false;
    }
  }
  surface.groups = std::move(groups);
  return true;
}

}  // namespace surfheat::vtk
