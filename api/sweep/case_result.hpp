#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <surfheat/result.hpp>
#include <vector>

#include "io/config/config.hpp"

namespace surfheat {

/// `valid` is a case that passed --check.
enum class CaseStatus { pending, valid, complete, failed, interrupted };

std::string_view name_of(CaseStatus status);

/// All its text is UTF-8.
struct CaseResult {
  std::size_t index = 0;
  CaseStatus status = CaseStatus::pending;
  /// Of a complete case: the columns of history.csv, and its last row.
  std::vector<std::string> columns;
  std::vector<double> numbers;
  std::optional<double> misfit;
  std::string error;

  /// These are for the messages, and not for the table.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  double seconds = 0;
  /// Whether it passed its set-up, and so took the place of any earlier result.
  bool has_begun = false;
  /// Of a case that ran in memory, if its frames were to be kept. It is in no message.
  std::optional<Result> frames;
};

/// What an output folder holds.
struct StoredCase {
  /// Empty unless a run of the same settings and input is complete there, with all its files.
  std::optional<CaseResult> result;
  /// Of a complete run: the key of a setting or an input file that has changed since, if any.
  std::string changed_key;
};

/// `config` has its `input_digests`. Changes nothing. A file that cannot be read counts as missing.
StoredCase read_stored_case(const Config& config);

/// For a message between ranks, and back.
std::string to_bytes(const CaseResult& result);
CaseResult case_result_from(const std::string& bytes);

}  // namespace surfheat
