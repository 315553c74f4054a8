#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "bench/result.hpp"

namespace surfheat::bench {

/// Texts by name: the hardware, the versions and the command line.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// Prints each result as it comes, and keeps a JSON file up to date, so that a run that is stopped
/// loses nothing.
class Report {
 public:
  struct Entry {
    std::string row;
    Result result;
  };

  /// `json_file` may be empty.
  Report(Facts facts, std::filesystem::path json_file);

  /// The results that follow belong to this row.
  void enter(std::string row) { row_ = std::move(row); }
  void add(Result result);
  /// Prints all targets once more, with whatever was skipped or failed.
  void finish();

  bool has_failed() const;

 private:
  void save(bool is_complete) const;

  Facts facts_;
  std::filesystem::path json_file_;
  std::string row_;
  std::vector<Entry> entries_;
};

}  // namespace surfheat::bench
