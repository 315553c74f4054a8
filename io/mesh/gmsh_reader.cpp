#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/errors.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/gmsh_faces.hpp"
#include "io/mesh/groups.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/space_note.hpp"
#include "io/mesh/vtk/element_bodies.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

/// A dimension and a tag.
using Physical = std::pair<int, int>;
using PhysicalGroups = std::map<Physical, Group>;
using PhysicalNames = std::map<Physical, std::string>;

PhysicalGroups collect_members(const GmshContent& content, const GmshFaces& faces) {
  PhysicalGroups groups;
  const auto for_each_group = [&](Index number, const auto& add) {
    if (number != no_index) {
      const GmshElement& element = content.elements[number];
      for (const int tag : content.physical_sets[element.physical_set]) {
        add(groups[{element.type->dimension, tag}]);
      }
    }
  };
  for (Index triangle = 0; triangle < count_of(faces.triangles); ++triangle) {
    const auto add = [&](Group& group) { group.triangles.push_back(triangle); };
    for_each_group(faces.face_elements[triangle], add);
    for_each_group(faces.volume_elements[triangle], add);
  }
  for (std::size_t i = 0; i < faces.edges.size(); ++i) {
    for_each_group(faces.line_elements[i],
                   [&](Group& group) { group.edges.push_back(faces.edges[i]); });
  }
  return groups;
}

/// A group without a name goes by its number. Gmsh numbers each dimension on its own, so where a
/// number is used in two, the names say which: "curve 1" and "surface 1".
std::string name_of(const Physical& physical, const GmshContent& content,
                    const PhysicalGroups& groups) {
  const auto given_name = [&](const Physical& key) {
    const auto found = content.physical_names.find(key);
    return found == content.physical_names.end() ? std::string() : found->second;
  };
  if (std::string name = given_name(physical); !name.empty()) {
    return name;
  }
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const Physical other{dimension, physical.second};
    if (other != physical && groups.contains(other) && given_name(other).empty()) {
      constexpr std::string_view kinds[] = {"curve", "surface", "volume"};
      return fmt::format("{} {}", kinds[physical.first - 1], physical.second);
    }
  }
  return std::to_string(physical.second);
}

/// Of every physical curve, surface and volume. Those that lie wholly inside a volume give way, so
/// that they change no name among the `outer` ones.
PhysicalNames name_physicals(const GmshContent& content, const PhysicalGroups& outer) {
  std::set<std::pair<int, Index>> sets;
  for (const GmshElement& element : content.elements) {
    sets.insert({element.type->dimension, element.physical_set});
  }
  PhysicalGroups all;
  for (const auto& [dimension, set] : sets) {
    for (const int tag : content.physical_sets[dimension > 0 ? set : 0]) {
      all[{dimension, tag}];
    }
  }
  PhysicalNames names;
  for (const auto& [physical, group] : all) {
    names[physical] = as_utf8(name_of(physical, content, outer.contains(physical) ? outer : all));
  }
  return names;
}

/// For each element, whether it is in a physical group of that name.
std::vector<bool> elements_of(const std::string& group, const GmshContent& content,
                              const PhysicalNames& names) {
  std::vector<bool> members;
  for (const GmshElement& element : content.elements) {
    const int dimension = element.type->dimension;
    members.push_back(
        dimension >= 2 &&
        std::ranges::any_of(content.physical_sets[element.physical_set],
                            [&](int tag) { return names.at({dimension, tag}) == group; }));
  }
  return members;
}

/// The physical surfaces and volumes that have no triangle.
std::vector<std::string> inner_groups(const PhysicalNames& names, const PhysicalGroups& physicals) {
  std::set<std::string> inner;
  for (const auto& [physical, name] : names) {
    if (physical.first >= 2 && !physicals.contains(physical)) {
      inner.insert(name);
    }
  }
  return {inner.begin(), inner.end()};
}

void add_groups(const PhysicalNames& names, const PhysicalGroups& physicals, Surface& surface) {
  GroupList groups;
  for (const auto& [physical, members] : physicals) {
    Group& group = groups[groups.number_of(names.at(physical))];
    std::ranges::copy(members.triangles, std::back_inserter(group.triangles));
    std::ranges::copy(members.edges, std::back_inserter(group.edges));
    surface.metadata[physical_tag_key(group.name, physical.first)] =
        std::to_string(physical.second);
  }
  surface.groups = std::move(groups).finish();
}

/// An array over all `items` for each view, NaN where the view has no value. A view may come in
/// several sections, for partitions and for time steps: the later values win.
std::vector<DataArray> gather_views(const GmshContent& content, const std::vector<GmshData>& views,
                                    const TagIndex& tags, std::size_t items, Notices& notices) {
  std::vector<DataArray> arrays;
  for (const GmshData& view : views) {
    const std::size_t width = view.array.components;
    auto array = std::ranges::find_if(arrays, [&](const DataArray& other) {
      return other.name == view.array.name && other.components == view.array.components;
    });
    if (array == arrays.end()) {
      if (width > 9 && view.tags.size() < items) {  // Or a small file could claim any memory.
        throw BadInput(content.file, fmt::format("view '{}' has {} components, but only some "
                                                 "values: it is corrupt",
                                                 view.array.name, width));
      }
      const std::vector unknown(items * width, std::numeric_limits<double>::quiet_NaN());
      array = arrays.insert(array, {view.array.name, unknown, view.array.components});
    } else if (view.step == 1) {
      notices.note(fmt::format("{}: view '{}' has several time steps, and the last is taken",
                               content.file.string(), view.array.name));
    }
    for (std::size_t i = 0; i < view.tags.size(); ++i) {
      if (const Index item = tags.find(view.tags[i]); item != no_index) {
        std::copy_n(&view.array.values[i * width], width, &array->values[item * width]);
      }
    }
  }
  return arrays;
}

std::vector<DataArray> element_arrays(const GmshContent& content, Notices& notices) {
  if (content.element_data.empty()) {
    return {};
  }
  TagIndex tags;
  for (const GmshElement& element : content.elements) {
    tags.add(element.tag);
  }
  if (const auto twin = tags.sort()) {
    throw BadInput(content.file, fmt::format("two elements have the tag {}", *twin));
  }
  return gather_views(content, content.element_data, tags, content.elements.size(), notices);
}

std::vector<Index> bodies_of_elements(const GmshContent& content, const MeshReadOptions& options) {
  Notices told_later;
  const auto set_of = [&](Index i) {
    return content.elements[i].type->dimension == 3 ? content.elements[i].physical_set : no_index;
  };
  return number_bodies(content.file, count_of(content.elements), set_of,
                       element_arrays(content, told_later), options);
}

std::vector<DataArray> cell_arrays(const GmshContent& content, const GmshFaces& faces,
                                   const MeshReadOptions& options, Notices& notices) {
  std::vector<DataArray> arrays = element_arrays(content, notices);
  const std::vector<DataArray> inner =
      inside_arrays(arrays, faces.volume_elements, faces.triangles.size(), options);
  for (DataArray& array : arrays) {
    const std::vector<double> by_element = std::move(array.values);
    const std::size_t width = array.components;
    array.values.assign(faces.triangles.size() * width, 0);
    for (std::size_t triangle = 0; triangle < faces.triangles.size(); ++triangle) {
      const Index face = faces.face_elements[triangle];
      const Index volume = faces.volume_elements[triangle];
      const bool on_face =
          volume == no_index || (face != no_index && !std::isnan(by_element[face * width]));
      std::copy_n(&by_element[(on_face ? face : volume) * width], width,
                  &array.values[triangle * width]);
    }
  }
  arrays.insert(arrays.end(), inner.begin(), inner.end());
  return arrays;
}

}  // namespace

Surface read_gmsh(const std::filesystem::path& file, Notices& notices,
                  const MeshReadOptions& options) {
  const std::optional<std::string>& group = options.group;
  GmshContent content = read_gmsh_content(file, notices);
  Notices unheard;
  const std::vector<Index> bodies =
      options.splits_bodies ? bodies_of_elements(content, options) : std::vector<Index>();
  GmshFaces faces = find_faces(content, {}, bodies, group ? unheard : notices);
  PhysicalGroups physicals = collect_members(content, faces);
  const PhysicalNames names = name_physicals(content, physicals);
  if (group) {
    faces = find_faces(content, elements_of(*group, content, names), bodies, notices);
    physicals = collect_members(content, faces);
  }
  if (faces.triangles.empty() && !content.elements.empty()) {
    throw BadInput(file,
                   "has no triangles, only lines or points. Gmsh saves only what is in a physical "
                   "group: add a Physical Surface, or set Mesh.SaveAll");
  }
  Surface surface;
  read_space_note(content.comments, surface);
  add_groups(names, physicals, surface);
  if (const std::vector<std::string> inner = inner_groups(names, physicals); group) {
    for (const std::string& name : inner) {
      if (std::ranges::count(surface.groups, name, &Group::name) == 0) {
        surface.groups.push_back({name});
      }
    }
  } else if (!inner.empty()) {
    notices.note(fmt::format(
        "{}: inside the volume, and so left out: {}; geometry.group (--group) takes one of them",
        file.string(), listed(inner)));
  }
  surface.point_arrays =
      gather_views(content, content.node_data, content.node_tags, content.points.size(), notices);
  surface.cell_arrays = cell_arrays(content, faces, options, notices);
  surface.mesh = {std::move(content.points), std::move(faces.triangles)};
  return surface;
}

}  // namespace surfheat
