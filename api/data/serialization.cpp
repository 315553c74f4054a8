// Surfaces and results as bytes: CBOR, with each array of numbers as one block in the machine's
// order. People keep pickles, so a key may be added here, but never changed.

#include <cstring>
#include <span>
#include <utility>

#include "api/data/handles.hpp"
#include "api/options.hpp"
#include "api/result/result_data.hpp"
#include "io/mesh/validation.hpp"
#include "io/text/checksum.hpp"
#include "mesh/solid/cell_arrays.hpp"

namespace surfheat {
namespace {

constexpr int format_version = 1;
constexpr const char* bytes_name = "<serialized data>";

/// The numbers themselves.
struct AsBlock {
  template <class Items>
  Json operator()(const Items& items) const {
    const std::string_view bytes =
        bytes_in(std::span(std::to_address(items.begin()), items.size()));
    return Json::binary({bytes.begin(), bytes.end()});
  }
};

/// Only their checksum.
struct AsChecksum {
  template <class Items>
  Json operator()(const Items& items) const {
    return checksum(bytes_in(std::span(items)));
  }
};

template <class Item>
std::vector<Item> items_of(const Json& block) {
  const std::vector<std::uint8_t>& bytes = block.get_binary();
  std::vector<Item> items(bytes.size() / sizeof(Item));
  if (!items.empty()) {
    std::memcpy(static_cast<void*>(items.data()), bytes.data(), items.size() * sizeof(Item));
  }
  return items;
}

template <class Item>
Json or_null(const std::optional<Item>& item) {
  return item ? Json(*item) : Json();
}

template <class Item>
std::optional<Item> optional_in(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<Item>());
}

template <class Encode>
Json packed(const std::vector<DataArray>& arrays, const Encode& encode) {
  Json list = Json::array();
  for (const DataArray& array : arrays) {
    list.push_back(Json::array({array.name, encode(array.values), array.components, array.type}));
  }
  return list;
}

template <class Encode>
Json packed(const Surface& surface, const Encode& encode) {
  Json groups = Json::array();
  for (const Group& group : surface.groups) {
    groups.push_back(Json::array({group.name, encode(group.triangles), encode(group.edges)}));
  }
  const Vec3& offset = surface.scanner_offset;
  return {{"points", encode(surface.mesh.points)},
          {"triangles", encode(surface.mesh.triangles)},
          {"point_arrays", packed(surface.point_arrays, encode)},
          {"cell_arrays", packed(surface.cell_arrays, encode)},
          {"groups", groups},
          {"unit", surface.unit ? Json(name_of(*surface.unit)) : Json()},
          {"space", surface.space ? Json(name_of(*surface.space)) : Json()},
          {"scanner_offset", {offset.x, offset.y, offset.z}},
          {"metadata", surface.metadata},
          {"is_welded", surface.joints.is_welded},
          {"apart", surface.joints.apart}};
}

Vec3 vector_in(const Json& json) {
  return {json.at(0), json.at(1), json.at(2)};
}

std::vector<DataArray> arrays_in(const Json& list) {
  std::vector<DataArray> all;
  for (const Json& array : list) {
    all.push_back({array.at(0), items_of<double>(array.at(1)), array.at(2),
                   std::clamp<ScalarType>(array.at(3), ScalarType::int8, ScalarType::float64)});
  }
  return all;
}

Surface surface_in(const Json& json) {
  Surface surface{
      .mesh = {items_of<Vec3>(json.at("points")), items_of<Triangle>(json.at("triangles"))},
      .point_arrays = arrays_in(json.at("point_arrays")),
      .cell_arrays = arrays_in(json.at("cell_arrays")),
      .unit = unit_option(optional_in<std::string>(json.at("unit"))),
      .space = space_option(optional_in<std::string>(json.at("space"))),
      .scanner_offset = vector_in(json.at("scanner_offset")),
      .metadata = json.at("metadata"),
      .joints = {json.at("is_welded"), json.at("apart")}};
  for (const Json& group : json.at("groups")) {
    surface.groups.push_back(
        {group.at(0), items_of<Index>(group.at(1)), items_of<Edge>(group.at(2))});
  }
  require_valid(bytes_name, surface);
  return surface;
}

Json packed(const MaskOrigin& origin) {
  Json labels = Json::array();
  for (const LabelChoice& label : origin.selection.labels) {
    labels.push_back(std::visit([](const auto& each) { return Json(each); }, label));
  }
  const std::optional<Vec3>& spacing = origin.spacing;
  return {{"labels", labels},
          {"threshold", or_null(origin.selection.threshold)},
          {"spacing", spacing ? Json{spacing->x, spacing->y, spacing->z} : Json()},
          {"checksum", origin.checksum}};
}

MaskOrigin origin_in(const Json& json) {
  MaskOrigin origin{.selection = {.threshold = optional_in<double>(json.at("threshold"))},
                    .checksum = json.at("checksum")};
  for (const Json& label : json.at("labels")) {
    origin.selection.labels.push_back(label.is_string() ? LabelChoice(label.get<std::string>())
                                                        : label.get<std::int64_t>());
  }
  if (!json.at("spacing").is_null()) {
    origin.spacing = vector_in(json["spacing"]);
  }
  return origin;
}

template <class Encode>
Json packed(const Geometry& geometry, const Encode& encode) {
  return {{"surface", packed(geometry.surface, encode)},
          {"join_tolerance", or_null(geometry.join_tolerance)},
          {"is_in_voxels", geometry.is_in_voxels},
          {"mask", geometry.origin ? packed(*geometry.origin) : Json()}};
}

std::string to_bytes(Json json) {
  json["format_version"] = format_version;
  std::string bytes;
  Json::to_cbor(json, bytes);
  // The parser recurses without a limit, so it must never see damaged bytes.
  const std::uint32_t sum = checksum(bytes);
  bytes += bytes_in(std::span(&sum, 1));
  return bytes;
}

template <class Read>
auto from_bytes(std::string_view bytes, const Read& read) {
  const std::string_view body = bytes.substr(0, bytes.size() - sizeof(std::uint32_t));
  const std::uint32_t sum = checksum(body);
  if (bytes.substr(body.size()) != bytes_in(std::span(&sum, 1))) {
    throw BadInput(bytes_name, "is truncated or corrupt");
  }
  try {
    const Json json = Json::from_cbor(body);
    if (json.at("format_version") > format_version) {
      throw BadInput(bytes_name, "is from a newer surfheat");
    }
    return read(json);
  } catch (const Json::exception& error) {
    throw BadInput(bytes_name, std::string("is of another kind: ") + error.what());
  }
}

Result unpacked_result(const Json& json) {
  if (json.contains("path")) {
    Result result(json["path"].get<std::string>());
    result.state().run_id = json.at("run_id");
    return result;
  }
  auto surface = std::make_shared<const Surface>(surface_in(json.at("surface")));
  const std::vector<double> times = items_of<double>(json.at("times"));
  const std::vector<std::string> names = json.at("field_names");
  std::vector<Array> fields;
  const auto cells = json.contains("cells")
                         ? std::make_shared<const SolidCells>(cells_in(arrays_in(json["cells"])))
                         : nullptr;
  for (std::size_t i = 0; i < (cells ? 2 : 1) * names.size(); ++i) {
    const std::string& name = names[i % names.size()];
    std::vector<double> values = items_of<double>(json.at("fields").at(fields.size()));
    const std::size_t size = values.size();
    fields.emplace_back(std::move(values),
                        shape_with({times.size(), i < names.size() ? surface->mesh.points.size()
                                                                   : cells->keys.size()},
                                   components_of(name)));
    if (times.empty() || size != fields.back().size()) {
      throw BadInput(bytes_name, "its fields do not fit its mesh");
    }
  }
  return result_in_memory(
      {std::move(surface), times, names, std::move(fields), json.at("summary"), cells},
      {json.at("history_columns"), items_of<double>(json.at("history"))});
}

}  // namespace

std::uint32_t checksum_of(const Geometry& geometry) {
  return checksum(json_text(packed(geometry, AsChecksum())));
}

std::string SurfaceMesh::serialize() const {
  return to_bytes(packed(*state_->geometry, AsBlock()));
}

SurfaceMesh SurfaceMesh::deserialize(std::string_view bytes) {
  return from_bytes(bytes, [](const Json& json) {
    Geometry geometry{.surface = surface_in(json.at("surface")),
                      .join_tolerance = optional_in<double>(json.at("join_tolerance")),
                      .is_in_voxels = json.at("is_in_voxels")};
    geometry.input_vertices = geometry.surface.mesh.vertex_count();
    if (!json.at("mask").is_null()) {
      geometry.origin = origin_in(json["mask"]);
    }
    return mesh_of(std::move(geometry));
  });
}

std::string Result::serialize() const {
  const auto* frames = dynamic_cast<const MemoryFrames*>(&state_->frames());
  if (frames == nullptr) {
    const std::scoped_lock lock(state_->mutex);
    return to_bytes(
        {{"path", std::filesystem::absolute(path()).string()}, {"run_id", state_->run_id.value()}});
  }
  const AsBlock encode;
  Json fields = Json::array();
  std::ranges::transform(frames->fields(), std::back_inserter(fields), encode);
  Json json{{"surface", packed(frames->surface(), encode)},
            {"times", encode(frames->times())},
            {"field_names", frames->field_names()},
            {"fields", std::move(fields)},
            {"summary", frames->summary()},
            {"history_columns", state_->history().columns},
            {"history", encode(state_->history().numbers)}};
  if (frames->cells()) {
    json["cells"] = packed(arrays_of(*frames->cells()), encode);
  }
  return to_bytes(std::move(json));
}

Result Result::deserialize(std::string_view bytes) {
  return from_bytes(bytes, unpacked_result);
}

}  // namespace surfheat
