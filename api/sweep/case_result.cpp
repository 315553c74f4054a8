#include "api/sweep/case_result.hpp"

#include <algorithm>
#include <array>

#include "api/run/fingerprint.hpp"
#include "core/errors.hpp"
#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

bool has_all_formats(const OutputSettings& output) {
  return std::ranges::all_of(output.formats, [&](ResultFormat format) {
    return is_result_file(output.directory / (format == ResultFormat::xdmf  ? xdmf_file_name
                                              : format == ResultFormat::pvd ? pvd_file_name
                                                                            : vtkhdf_file_name));
  });
}

/// Nothing unless the history has a whole row for each frame.
std::optional<CaseResult> read_last_row(const Config& config) {
  const std::filesystem::path file = config.output.directory / history_file_name;
  const std::size_t frames = config.problem.time.frame_times.size();
  const std::vector<std::vector<double>> rows = read_history(file, frames + 1);
  if (rows.size() != frames) {
    return std::nullopt;
  }
  return CaseResult{.status = CaseStatus::complete,
                    .columns = read_history_columns(file),
                    .numbers = rows.back()};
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
    const Fingerprint earlier(summary.at("config"), summary.value("input_digests", Json::object()));
    if (const auto change = Fingerprint(config).change_since(earlier)) {
      return {.changed_key = change->key};
    }
    std::optional<CaseResult> result =
        has_all_formats(config.output) ? read_last_row(config) : std::nullopt;
    if (result && summary.value("misfit", Json()).is_number()) {
      result->misfit = summary.at("misfit").get<double>();
    }
    return {result};
  } catch (const BadInput&) {
    return {};
  } catch (const Json::exception&) {
    return {};
  }
}

std::string to_bytes(const CaseResult& result) {
  // CBOR, since JSON has no NaN.
  std::string bytes;
  Json::to_cbor(Json::array({result.index, result.status, result.columns, result.numbers,
                             result.misfit ? Json(*result.misfit) : Json(), result.error,
                             result.notes, result.warnings, result.seconds, result.has_begun}),
                bytes);
  return bytes;
}

CaseResult case_result_from(const std::string& bytes) {
  const Json json = Json::from_cbor(bytes);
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
