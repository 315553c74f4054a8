#include "app/sweep/sweep_folder.hpp"

#include <chrono>
#include <system_error>
#include <thread>

#include "app/interruption.hpp"
#include "app/run/earlier_run.hpp"
#include "app/sweep/sweep_report.hpp"
#include "app/sweep/sweep_table.hpp"
#include "io/config/case_names.hpp"
#include "io/result/result_files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

void remove_case(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) {
    return;
  }
  // The summary goes first, because it vouches for the rest.
  if (is_result_file(folder / summary_file_name)) {
    fs::remove(folder / summary_file_name, ignored);
  }
  try {
    remove_result(folder);
  } catch (const InputError&) {
    return;  // The case meets the same obstacle, and reports it.
  }
  if (!fs::is_symlink(folder, ignored)) {
    fs::remove(folder, ignored);  // If it is empty.
  }
}

/// A later end does not count: an extended case would have other frames than a new one beside it.
bool can_go_on(const Cases& cases, std::size_t index) {
  try {
    Notices unheard;  // The case's run repeats them.
    Config config = cases.config(index, unheard);
    const std::optional<EarlierRun> earlier = find_earlier_run(config, unheard);
    return earlier && !earlier->is_complete && !earlier->is_extended;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::unique_ptr<FolderLock> claim_folder(const fs::path& folder, const SweepOptions& options) {
  using namespace std::chrono_literals;
  require_writable_folder(folder);
  if (options.run.check) {
    return nullptr;
  }
  // Ranks outlive a launcher that is killed, by about a second.
  const auto deadline = std::chrono::steady_clock::now() + (options.resume ? 5s : 0s);
  for (;; std::this_thread::sleep_for(50ms)) {
    try {
      return std::make_unique<FolderLock>(folder);
    } catch (const InputError&) {
      if (std::chrono::steady_clock::now() >= deadline) {
        throw;
      }
    }
    stop_if_interrupted();
  }
}

SweepFolder::SweepFolder(const Cases& cases, const SweepPlan& plan, Notices& notices)
    : folder_(plan.folder) {
  const bool resumes = cases.options().resume;
  for (const CaseResult& result : plan.results) {
    if (!resumes || result.status == CaseStatus::pending) {
      replaced_.insert(cases.names()[result.index]);
    }
  }
  const std::set<std::string> names(cases.names().begin(), cases.names().end());
  std::vector<std::string> dropped;
  for (const std::string& name : names_in_table(folder_ / sweep_table_name)) {
    std::error_code ignored;
    if (!names.contains(name) && name == safe_case_name(name) &&
        fs::exists(folder_ / name, ignored)) {
      dropped.push_back(name);
    }
  }
  if (!dropped.empty()) {
    notices.note((resumes ? "no longer in the sweep, and left as they are: "
                          : "no longer in the sweep, so their results go: ") +
                 some_of(dropped));
  }
  if (!resumes) {
    replaced_.insert(dropped.begin(), dropped.end());
  }
  for (const fs::path& input : plan.inputs) {
    refuse_to_replace(input);
  }
  for (const CaseResult& result : plan.results) {
    const std::string& name = cases.names()[result.index];
    if (std::error_code ignored; resumes && result.status == CaseStatus::pending &&
                                 fs::exists(folder_ / name / checkpoint_file_name, ignored) &&
                                 can_go_on(cases, result.index)) {
      replaced_.erase(name);
    }
  }
}

void SweepFolder::refuse_to_replace(const fs::path& input) const {
  std::error_code ignored;
  const fs::path path = fs::canonical(input, ignored);
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  if (replaced_.contains(folder.filename().string()) &&
      fs::equivalent(folder, folder_ / folder.filename(), ignored) &&
      (is_folder ? !result_files(path).empty() : is_result_file(path))) {
    throw InputError(
        input, "the sweep reads this result, and would replace it. Choose another output folder");
  }
}

void SweepFolder::clear() const {
  for (const std::string& name : replaced_) {
    remove_case(folder_ / name);
  }
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    // Left by a sweep that was killed while it wrote the table.
    if (name_behind_temporary(file.filename().string()) == sweep_table_name) {
      std::error_code ignored;
      fs::remove(file, ignored);
    }
  }
}

}  // namespace surfheat
