#include "app/run/run_description.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/run/resumed_times.hpp"
#include "io/inputs/input_files.hpp"
#include "io/text/checksum.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

void blank_paths(Json& json) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_structured()) {
      blank_paths(value);
    } else if (value.is_string() && (key == "file" || key == "image" || key == "table")) {
      value = "a file";
    }
  }
}

/// Without those that leave the answer alone, or that `times_of` has.
Json settings_of(const Config& config) {
  Json settings = Json::parse(config.resolved_json);
  blank_paths(settings);
  settings.erase("sweep");
  for (const auto& [table, key] : {std::pair{"solver", "backend"},
                                   {"solver", "kernel"},
                                   {"geometry", "model"},
                                   {"output", "directory"},
                                   {"output", "preview"},
                                   {"time", "end"},
                                   {"time", "frames"},
                                   {"time", "times"}}) {
    settings[table].erase(key);
  }
  settings["time"]["steady"] = config.problem.time.steady;
  return settings;
}

void require_same(const std::string& key, const Json& earlier, const Json& now) {
  const std::string prefix = key.empty() ? "" : key + '.';
  if (earlier.is_object() && now.is_object()) {
    for (const Json* either : {&now, &earlier}) {
      for (const auto& item : either->items()) {
        require_same(prefix + item.key(), earlier.value(item.key(), Json()),
                     now.value(item.key(), Json()));
      }
    }
  } else if (earlier.is_array() && now.is_array() && earlier.size() == now.size()) {
    for (std::size_t i = 0; i < now.size(); ++i) {
      require_same(prefix + std::to_string(i), earlier[i], now[i]);
    }
  } else if (earlier != now) {
    refuse_value(key, earlier, now);
  }
}

/// It is that of the history's columns.
void require_same_order_of_regions(const Json& earlier, const Json& now) {
  const auto names_in = [](const Json& settings) {
    const Json regions = settings.value("regions", Json::object());
    Json names = Json::array();
    for (const auto& item : regions.items()) {
      names.push_back(item.key());
    }
    return names;
  };
  if (names_in(earlier) != names_in(now)) {
    refuse_value("regions", names_in(earlier), names_in(now));
  }
}

/// A folder's may come in any order, since the slices of a series can be renamed.
void require_same_files(const Json& earlier, const Config& config) {
  for (const auto& [key, path] : config.inputs.files) {
    auto left = earlier.value(key, std::vector<std::string>());
    for (const fs::path& file : files_behind(path)) {
      const std::string digest = digest_if_readable(file);
      if (digest.empty()) {
        refuse_change(key, file.string() + " is no file that can be checked for changes");
      }
      const auto found = fs::is_directory(path) ? std::ranges::find(left, digest) : left.begin();
      if (found == left.end() || *found != digest) {
        refuse_change(key, fmt::format("the contents of {} have changed", file.string()));
      }
      left.erase(found);
    }
    if (!left.empty()) {
      refuse_change(key, fmt::format("{} has changed: it holds fewer files", path.string()));
    }
  }
}

}  // namespace

std::string describe_run(const Config& config) {
  Json files = Json::object();
  for (const auto& [key, path] : config.inputs.files) {
    // A sweep has read each file once, for all its cases.
    const auto known = config.input_digests.find(key);
    files[key] = known != config.input_digests.end() ? known->second : digests_behind(path);
  }
  Json description{
      {"settings", settings_of(config)}, {"files", files}, {"times", times_of(config)}};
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
                  {"is_piloted", facts.is_piloted}};
  return json_text(json);
}

MeshFacts mesh_facts_in(const std::string& description) {
  const Json mesh = Json::parse(description).value("mesh", Json::object());
  return {mesh.value("is_welded", false), mesh.value("is_settled", true),
          mesh.value("is_piloted", false)};
}

void drop_later_settings(const Json& earlier, Json& settings) {
  // A run from before geometry.refine always added c_ras.
  if (!earlier.at("geometry").contains("refine") &&
      settings["geometry"].value("coordinates", "") == "tkr") {
    settings["geometry"].erase("coordinates");
  }
  for (const auto& [table, key] :
       {std::pair{"geometry", "refine"}, {"geometry", "model"}, {"solver", "mesh_tolerance"}}) {
    if (!earlier.at(table).contains(key)) {
      settings[table].erase(key);
    }
  }
}

ContinuedRun continue_run(const std::string& earlier_description, Config& config) {
  Json earlier = Json::parse(earlier_description);
  Json settings = settings_of(config);
  drop_later_settings(earlier.at("settings"), settings);
  require_same("", earlier.at("settings"), settings);
  require_same_order_of_regions(earlier.at("settings"), settings);
  require_same_files(earlier.at("files"), config);
  const bool is_extended =
      !config.problem.time.steady && continue_times(earlier.at("times"), config);
  if (is_extended) {
    earlier["mesh"]["is_settled"] = true;
  }
  return {json_text(earlier), is_extended};
}

}  // namespace surfheat
