#include "api/run/run_description.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/inputs/input_files.hpp"
#include "api/run/fingerprint.hpp"
#include "api/run/resumed_times.hpp"
#include "io/text/checksum.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// Without what `times_of` has, or what a resumed run may change.
Fingerprint resumable_part(const Config& config) {
  return Fingerprint(config).without({"output.preview", "time.end", "time.frames", "time.times"});
}

[[noreturn]] void refuse_file(const std::string& key, const Fingerprint& earlier,
                              const Config& config) {
  const fs::path& path = config.inputs.files.at(key);
  const auto known = earlier.files().find(key);
  for (const fs::path& file : files_behind(path)) {
    const std::string digest = digest_if_readable(file);
    if (digest.empty()) {
      refuse_change(key, file.string() + " is no file that can be checked for changes");
    }
    if (known == earlier.files().end() || std::ranges::count(known->second, digest) == 0) {
      refuse_change(key, fmt::format("the contents of {} have changed", file.string()));
    }
  }
  refuse_change(key, fmt::format("{} has changed: it holds fewer files, or others", path.string()));
}

}  // namespace

std::string describe_run(const Config& config) {
  const Fingerprint fingerprint = resumable_part(config);
  Json description{{"settings", fingerprint.settings()},
                   {"files", fingerprint.files()},
                   {"times", times_of(config)}};
  description["id"] = fmt::format("{:08x}", checksum(json_text(description)));
  // In the summary's shape. It decides nothing of the answer, only what may be written over.
  Json& origin = description["origin"];
  origin["config_file"] = fs::absolute(config.file).lexically_normal().string();
  origin["config"]["output"]["directory"] =
      fs::absolute(config.output.directory).lexically_normal().string();
  for (const auto& [key, path] : config.inputs.files) {
    origin["config"][key]["file"] = fs::absolute(path).string();
  }
  return json_text(description);
}

std::string run_id_in(const std::string& description) {
  return Json::parse(description).value("id", "");
}

std::string with_mesh_facts(const std::string& description, const MeshFacts& facts) {
  Json json = Json::parse(description);
  json["mesh"] = {{"is_welded", facts.is_welded},
                  {"is_settled", facts.is_settled},
                  {"is_piloted", facts.is_piloted},
                  {"wall_layers", facts.wall_layers},
                  {"ray_tolerance", facts.rays.value().tolerance},
                  {"ray_focus", facts.rays.value().focus}};
  return json_text(json);
}

MeshFacts mesh_facts_in(const std::string& description) {
  const Json mesh = Json::parse(description).value("mesh", Json::object());
  return {mesh.value("is_welded", false),
          mesh.value("is_settled", true),
          mesh.value("is_piloted", false),
          mesh.value("wall_layers", 1),
          mesh.contains("ray_tolerance")
              ? std::optional(
                    RayEffort{mesh["ray_tolerance"], mesh.value("ray_focus", std::vector<Index>())})
              : std::nullopt,
          mesh.value("is_extended", false)};
}

ContinuedRun continue_run(const std::string& earlier_description, Config& config) {
  Json earlier = Json::parse(earlier_description);
  const Fingerprint before(earlier.at("settings"), earlier.at("files"));
  if (const auto change = resumable_part(config).change_since(before)) {
    change->is_file ? refuse_file(change->key, before, config)
                    : refuse_value(change->key, change->earlier, change->now);
  }
  const bool is_extended =
      !config.problem.time.steady && continue_times(earlier.at("times"), config);
  if (is_extended) {
    earlier["mesh"]["is_settled"] = earlier["mesh"]["is_extended"] = true;
  }
  return {json_text(earlier), is_extended};
}

}  // namespace surfheat
