#include "api/overwriting.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "api/inputs/input_files.hpp"
#include "core/errors.hpp"
#include "io/config/sweep.hpp"
#include "io/result/checkpoint.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_notes.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// The same under any name or link.
using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> id_of(const fs::path& file) {
  struct stat facts{};
  return stat(file.c_str(), &facts) == 0 ? std::optional(FileId{facts.st_dev, facts.st_ino})
                                         : std::nullopt;
}

/// Empty if it is missing or damaged.
json summary_in(const fs::path& folder) {
  const fs::path file = folder / summary_file_name;
  json summary;
  try {
    // A run that is under way, or was killed, has only its checkpoint to say where it is from.
    summary =
        is_result_file(file)
            ? json::parse(read_bytes(file))
            : json::parse(read_checkpoint(folder / checkpoint_file_name).description)["origin"];
  } catch (const BadInput&) {
    return json::object();
  } catch (const json::exception&) {
    return json::object();
  }
  return summary.is_object() ? summary : json::object();
}

std::string text_at(const json& summary, const std::string& place) {
  const json::json_pointer pointer(place);
  return summary.contains(pointer) && summary[pointer].is_string() ? summary[pointer] : "";
}

/// By their names alone: a damaged file must not be opened for this.
bool has_frames(const fs::path& folder) {
  return id_of(folder / vtkhdf_file_name) || id_of(folder / pvd_file_name);
}

/// The folder of the result that `input` names, if it names one.
std::optional<fs::path> result_folder_of(const fs::path& input) {
  std::error_code ignored;
  const fs::path path = fs::canonical(input, ignored);
  const std::string name = path.filename().string();
  if (name == vtkhdf_file_name || name == xdmf_file_name || name == pvd_file_name) {
    return path.parent_path();
  }
  return !path.empty() && has_frames(path) ? std::optional(path) : std::nullopt;
}

/// Where a file that the summary names was, and where it is if it has moved along with `folder`.
Paths places_of(const fs::path& file, const json& summary, const fs::path& folder) {
  const fs::path was = text_at(summary, "/config/output/directory");
  return {file, (fs::absolute(folder) / file.lexically_relative(was)).lexically_normal()};
}

/// The config, and the files that it names.
Paths inputs_of_result(const fs::path& folder) {
  const json summary = summary_in(folder);
  Paths inputs = places_of(text_at(summary, "/config_file"), summary, folder);
  const json settings = summary.value("config", json::object()).flatten();
  for (const auto& setting : settings.items()) {
    const std::string& key = setting.key();
    if (setting.value().is_string() &&
        (key.ends_with("/file") || key.ends_with("/image") || key.ends_with("/table"))) {
      std::ranges::copy(places_of(setting.value().get<std::string>(), summary, folder),
                        std::back_inserter(inputs));
    }
  }
  return inputs;
}

Paths itself(const fs::path& file) {
  return {file};
}

/// `files_in` gives those that an input which is no result takes its data from.
void require_kept(const Paths& replaced, const InputRoles& inputs,
                  Paths (*files_in)(const fs::path&)) {
  std::map<FileId, fs::path> existing;
  for (const fs::path& file : replaced) {
    if (const std::optional<FileId> id = id_of(file)) {
      existing.emplace(*id, file);
    }
  }
  if (existing.empty()) {
    return;
  }
  const auto protect = [&](const fs::path& input, const std::string& role) {
    const std::optional<fs::path> folder = result_folder_of(input);
    Paths files = folder         ? Paths{*folder / vtkhdf_file_name, *folder / pvd_file_name}
                  : id_of(input) ? files_in(input)
                                 : Paths();
    files.push_back(input);
    for (const fs::path& file : files) {
      if (const std::optional<FileId> id = id_of(file); id && existing.contains(*id)) {
        throw BadInput(
            existing.at(*id),
            fmt::format(
                "is {}, and the output would replace it. Choose another name for the output",
                role));
      }
    }
  };
  for (const auto& [input, role] : inputs) {
    protect(input, role);
    if (const std::optional<fs::path> folder = result_folder_of(input)) {
      for (const fs::path& earlier : inputs_of_result(*folder)) {
        protect(earlier, "an input of the result " + input.string());
      }
    }
  }
}

bool is_sweep_table(const fs::path& file) {
  return file.filename() == sweep_table_name && first_bytes(file, 5) == "name,";
}

}  // namespace

// No header has its data in a result's file, so none need be opened for each case of a sweep.
void require_inputs_kept(const Paths& replaced, const InputRoles& inputs) {
  require_kept(replaced, inputs, itself);
}

void require_free_outputs(const Paths& outputs, const Paths& inputs) {
  for (const fs::path& output : outputs) {
    std::error_code missing;
    const fs::path file = fs::canonical(output, missing);
    if (!missing && (is_result_file(file) || is_sweep_table(file))) {
      throw BadInput(output,
                     "is part of a result, and the output would replace it. Choose another name "
                     "for the output");
    }
  }
  InputRoles roles;
  for (const fs::path& input : inputs) {
    roles.emplace(input, "an input");
  }
  require_kept(outputs, roles, files_behind);
}

StoredResult stored_result(const fs::path& folder, const Config& config) {
  using Status = StoredResult::Status;
  if (!has_frames(folder)) {
    return {};
  }
  const json summary = summary_in(folder);
  const std::string status = text_at(summary, "/status");
  StoredResult stored{status == "complete" ? Status::complete
                      : status == "failed" ? Status::failed
                                           : Status::unfinished};
  const auto is_at = [&](const std::string& place, const fs::path& file) {
    return std::ranges::any_of(places_of(text_at(summary, place), summary, folder),
                               [&](const fs::path& each) {
                                 return each == fs::absolute(file).lexically_normal() ||
                                        (id_of(each) && id_of(each) == id_of(file));
                               });
  };
  if (summary.contains("comparison")) {
    stored.other_owner = "a comparison";
  } else if (summary.contains("config_file")) {
    stored.other_owner = is_at("/config_file", config.file) ? "" : text_at(summary, "/config_file");
  } else if (!summary.empty() && !is_at("/config/geometry/file", config.geometry.file)) {
    // The first release did not record the config's file.
    stored.other_owner = "a config for " + text_at(summary, "/config/geometry/file");
  }
  return stored;
}

void require_own_result(const fs::path& folder, const StoredResult& stored, const Config& config) {
  if (!stored.other_owner.empty() && !config.places.contains("output.directory")) {
    throw BadInput(folder,
                   fmt::format("holds the result of {}, which that of {} would replace. Choose a "
                               "folder with --output, or give --overwrite",
                               stored.other_owner, config.file.string()));
  }
}

void refuse_unfinished(const fs::path& folder, std::string_view work) {
  throw BadInput(folder, fmt::format("holds an unfinished {}. Give --resume to go on with it, or "
                                     "--overwrite to discard it",
                                     work));
}

void require_no_simulation(const fs::path& folder) {
  const auto is_difference = [&] {
    try {
      return summary_in(folder).contains("comparison") ||
             ResultReader(folder).frame(0).metadata.contains(difference_key);
    } catch (const BadInput&) {
      // Either was stopped before its first frame, but only a simulation has these by then.
      return !id_of(folder / checkpoint_file_name) && !id_of(folder / history_file_name);
    }
  };
  if (!result_files(folder).empty() && !is_difference()) {
    throw BadInput(folder,
                   "holds a simulation, which a comparison never replaces; choose another "
                   "--output");
  }
}

}  // namespace surfheat
