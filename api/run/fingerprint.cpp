#include "api/run/fingerprint.hpp"

#include <algorithm>
#include <utility>

namespace surfheat {
namespace {

using Change = Fingerprint::Change;

/// Resolved paths are absolute. The name of an input in memory stays, as it holds its checksum.
void blank_paths(Json& json) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_structured()) {
      blank_paths(value);
    } else if (value.is_string() && (key == "file" || key == "image" || key == "table") &&
               value.get_ref<const std::string&>().starts_with('/')) {
      value = "a file";
    }
  }
}

void erase_keys(Json& settings, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    const std::size_t dot = key.find('.');
    settings[key.substr(0, dot)].erase(key.substr(dot + 1));
  }
}

Fingerprint::Digests files_of(const Config& config) {
  Fingerprint::Digests files = config.input_digests;
  for (const auto& [key, path] : config.inputs.files) {
    files.try_emplace(key, std::vector{path.string()});
  }
  return files;
}

bool is_within(const std::string& key, const std::string& outer) {
  return (key + '.').starts_with(outer + '.');
}

void add_text(const std::string& key, const Json& json, const std::vector<std::string>& wanted,
              std::string& text) {
  if (std::ranges::count(wanted, key) > 0) {
    text += key + '=' + json_text(json) + '\n';
  } else if (json.is_structured() &&
             std::ranges::any_of(wanted, [&](auto& each) { return is_within(each, key); })) {
    for (const auto& item : json.items()) {
      add_text(key + '.' + item.key(), item.value(), wanted, text);
    }
  }
}

std::optional<Change> first_change(const std::string& key, const Json& earlier, const Json& now) {
  const std::string prefix = key.empty() ? "" : key + '.';
  std::optional<Change> change;
  if (earlier.is_object() && now.is_object()) {
    for (const Json* either : {&now, &earlier}) {
      for (auto item = either->begin(); item != either->end() && !change; ++item) {
        change = first_change(prefix + item.key(), earlier.value(item.key(), Json()),
                              now.value(item.key(), Json()));
      }
    }
  } else if (earlier.is_array() && now.is_array() && earlier.size() == now.size()) {
    for (std::size_t i = 0; i < now.size() && !change; ++i) {
      change = first_change(prefix + std::to_string(i), earlier[i], now[i]);
    }
  } else if (earlier != now) {
    change = {key, false, earlier, now};
  }
  return change;
}

/// Their order is that of the history's columns.
Json names_of_regions(const Json& settings) {
  const Json regions = settings.value("regions", Json::object());
  Json names = Json::array();
  for (const auto& item : regions.items()) {
    names.push_back(item.key());
  }
  return names;
}

/// Takes out of `settings` those that the release which wrote `earlier` did not have.
void drop_later_settings(const Json& earlier, Json& settings) {
  if (!earlier.at("geometry").contains("refine")) {
    erase_keys(settings, {"geometry.refine", "solver.mesh_tolerance"});
    // That release always added c_ras.
    if (settings["geometry"].value("coordinates", "") == "tkr") {
      settings["geometry"].erase("coordinates");
    }
  }
}

}  // namespace

Fingerprint::Fingerprint(const Config& config)
    : Fingerprint(Json::parse(config.resolved_json), files_of(config)) {}

Fingerprint::Fingerprint(Json settings, Digests files)
    : settings_(std::move(settings)), files_(std::move(files)) {
  blank_paths(settings_);
  settings_.erase("sweep");
  settings_.erase("fit");
  erase_keys(settings_, {"solver.backend", "solver.kernel", "geometry.model", "output.directory",
                         "output.name", "output.unit"});
  settings_["time"]["steady"] = settings_["time"].value("steady", false);
}

Fingerprint Fingerprint::without(const std::vector<std::string>& keys) const {
  Fingerprint rest = *this;
  erase_keys(rest.settings_, keys);
  return rest;
}

std::string Fingerprint::text_of(const std::vector<std::string>& keys) const {
  std::string text;
  for (const auto& item : settings_.items()) {
    add_text(item.key(), item.value(), keys, text);
  }
  for (const auto& file : files_) {
    if (std::ranges::any_of(keys, [&](auto& key) { return is_within(file.first, key); })) {
      // Not as JSON, which cannot hold a path that is not UTF-8.
      for (const std::string& digest : file.second) {
        text += file.first + '<' + digest + '\n';
      }
    }
  }
  return text;
}

std::optional<Change> Fingerprint::change_since(const Fingerprint& earlier) const {
  Json settings = settings_;
  drop_later_settings(earlier.settings_, settings);
  if (std::optional<Change> change = first_change("", earlier.settings_, settings)) {
    return change;
  }
  if (names_of_regions(earlier.settings_) != names_of_regions(settings)) {
    return Change{"regions", false, names_of_regions(earlier.settings_),
                  names_of_regions(settings)};
  }
  // In any order, since the slices of a series can be renamed. What has no digest may have changed.
  for (const auto& [key, digests] : files_) {
    const auto found = earlier.files_.find(key);
    if (found == earlier.files_.end() || std::ranges::count(digests, "") > 0 ||
        !std::ranges::is_permutation(digests, found->second)) {
      return Change{key, true};
    }
  }
  return std::nullopt;
}

}  // namespace surfheat
