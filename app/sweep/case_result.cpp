#include "app/sweep/case_result.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>

#include "app/run/run_description.hpp"
#include "io/result/result_files.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/files.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

using Json = nlohmann::ordered_json;

using Values = std::map<std::string, nlohmann::json>;

/// What decides a case's result, by dotted key, so that the order of the keys does not count. That
/// of the regions does, as it orders the history's columns. A file counts by its contents, so a
/// study can be moved, and the device does not, so it can be finished on another machine.
Values deciding_values(const Json& config, const Json& input_digests) {
  // An ordered object would take time quadratic in the length of an inline table.
  const nlohmann::json settings = nlohmann::json(config).flatten();
  Values values;
  for (const auto& setting : settings.items()) {
    std::string key = setting.key().substr(1);
    std::ranges::replace(key, '/', '.');
    values[key].push_back(setting.value());
  }
  for (const auto& input : input_digests.items()) {
    values[input.key()] = input.value().get<std::vector<std::string>>();
  }
  for (const char* key : {"output.directory", "solver.backend", "solver.kernel"}) {
    values.erase(key);
  }
  for (const auto& region : config.at("regions").items()) {
    values["regions"].push_back(region.key());
  }
  return values;
}

/// Empty if they are equal.
std::string first_difference(const Values& earlier, const Values& now) {
  const auto [left, right] = std::ranges::mismatch(earlier, now);
  if (left == earlier.end()) {
    return right == now.end() ? "" : right->first;
  }
  return right == now.end() ? left->first : std::min(left->first, right->first);
}

bool has_all_formats(const OutputSettings& output) {
  return std::ranges::all_of(output.formats, [&](ResultFormat format) {
    return is_result_file(output.directory / (format == ResultFormat::xdmf  ? xdmf_file_name
                                              : format == ResultFormat::pvd ? pvd_file_name
                                                                            : vtkhdf_file_name));
  });
}

/// Nothing unless the history has a whole row for each frame.
std::optional<CaseResult> read_last_row(const Config& config) {
  const std::string text = read_bytes(config.output.directory / history_file_name);
  const CsvCells cells(text, ',');
  const std::size_t last = config.problem.time.frame_times.size();
  if (cells.row_count() != last + 1 || cells[last].size() != cells[0].size() ||
      !text.ends_with('\n')) {
    return std::nullopt;
  }
  CaseResult result{.status = CaseStatus::complete};
  std::ranges::transform(cells[0], std::back_inserter(result.columns), text_of_cell);
  result.numbers.assign(cells[last].begin(), cells[last].end());
  return result;
}

}  // namespace

std::string_view name_of(CaseStatus status) {
  constexpr std::array names{"pending", "valid", "complete", "failed", "interrupted"};
  return names.at(static_cast<std::size_t>(status));
}

StoredCase read_stored_case(const Config& config) {
  try {
    const Json summary = Json::parse(read_bytes(config.output.directory / summary_file_name));
    if (summary.at("status") != "complete") {
      return {};
    }
    Json settings = Json::parse(config.resolved_json);
    drop_later_settings(summary.at("config"), settings);
    const std::string changed_key =
        first_difference(deciding_values(summary.at("config"), summary.at("input_digests")),
                         deciding_values(settings, config.input_digests));
    if (!changed_key.empty()) {
      return {.changed_key = changed_key};
    }
    std::optional<CaseResult> result =
        has_all_formats(config.output) ? read_last_row(config) : std::nullopt;
    if (result && summary.value("misfit", Json()).is_number()) {
      result->misfit = summary.at("misfit").get<double>();
    }
    return {result};
  } catch (const InputError&) {
    return {};
  } catch (const Json::exception&) {
    return {};
  }
}

std::string to_bytes(const CaseResult& result) {
  return Json::array({result.index, result.status, result.columns, result.numbers,
                      result.misfit ? Json(*result.misfit) : Json(), result.error, result.notes,
                      result.warnings, result.seconds, result.has_begun})
      .dump();
}

CaseResult case_result_from(const std::string& bytes) {
  const Json json = Json::parse(bytes);
  return {json[0],
          json[1],
          json[2],
          json[3],
          json[4].is_null() ? std::nullopt : std::optional(json[4].get<double>()),
          json[5],
          json[6],
          json[7],
          json[8],
          json[9]};
}

}  // namespace surfheat
