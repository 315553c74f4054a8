#include <fmt/format.h>

#include <utility>

#include "api/data/handles.hpp"
#include "api/json.hpp"
#include "io/config/json.hpp"
#include "io/text/checksum.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

/// What messages call a config that is in no file.
constexpr const char* unsaved_name = "config";

Held held_array(const Array& array) {
  DataArray copy =
      data_array_of("an array of a config", array, array.shape.empty() ? 0 : array.shape[0], "");
  const std::uint32_t sum = checksum(bytes_in<double>(copy.values), copy.components);
  return std::make_shared<const HeldInput>(
      HeldInput{fmt::format("<array {:08x}>", sum), std::move(copy)});
}

config::Node node_of(std::string_view json, std::string_view place,
                     const std::vector<CaseData>& data, Case::Source& source) {
  std::vector<Held> held;
  for (const CaseData& each : data) {
    if (const auto* surface = std::get_if<SurfaceMesh>(&each)) {
      source.surfaces.push_back(*surface);
      held.push_back(surface->state().held());
    } else if (const auto* image = std::get_if<VoxelImage>(&each)) {
      held.push_back(image->state().held);
    } else {
      held.push_back(held_array(std::get<Array>(each)));
    }
  }
  return config::parse_json(json, place, held);
}

}  // namespace

Case::Case(Source source) : source_(std::make_shared<const Source>(std::move(source))) {}

Case Case::from_file(std::filesystem::path file) {
  return Case(Source{{.file = std::move(file)}});
}

Case Case::from_text(std::string toml) {
  return Case(Source{{.file = unsaved_name, .content = std::move(toml)}});
}

Case Case::from_json(std::string_view json, const std::vector<CaseData>& data) {
  Source source{{unsaved_name}};
  config::Node root = node_of(json, unsaved_name, data, source);
  if (!root.is<config::Node::Table>()) {
    throw BadInput(unsaved_name, "expected a table of keys");
  }
  source.config.content = std::move(root);
  return Case(std::move(source));
}

Case& Case::set(std::string_view assignment) {
  Source changed = *source_;
  changed.config.overrides.push_back({std::string(assignment)});
  return *this = Case(std::move(changed));
}

Case& Case::set(std::string_view key, std::string_view value) {
  return set(fmt::format("{}={}", key, value));
}

Case& Case::set(std::string_view key, double value) {
  return set(key, fmt::format("{}", value));
}

Case& Case::set_text(std::string_view key, std::string_view text) {
  if (as_utf8(text) != text) {
    throw BadInput(fmt::format("{}: the text is not UTF-8", key));
  }
  return set_json(key, json_text(text));
}

Case& Case::set_json(std::string_view key, std::string_view json,
                     const std::vector<CaseData>& data) {
  Source changed = *source_;
  config::Node value = node_of(json, config::override_place, data, changed);
  changed.config.overrides.push_back({std::string(key), std::move(value)});
  return *this = Case(std::move(changed));
}

Case& Case::set_data(std::string_view key, const CaseData& data) {
  return set_json(key, R"({"$data": 0})", {data});
}

}  // namespace surfheat
