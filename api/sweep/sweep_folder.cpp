#include "api/sweep/sweep_folder.hpp"

#include <chrono>
#include <system_error>
#include <thread>

#include "api/overwriting.hpp"
#include "api/sweep/sweep_report.hpp"
#include "api/sweep/sweep_table.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "io/config/case_names.hpp"
#include "io/result/result_files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// `statuses` are those of the earlier table.
void require_finished_sweep(const SweepPlan& plan,
                            const std::map<std::string, std::string>& statuses) {
  // With no case begun, there is nothing to lose.
  const auto is_open = [](const auto& row) {
    return row.second == name_of(CaseStatus::pending) ||
           row.second == name_of(CaseStatus::interrupted);
  };
  const auto has_result = [&](const auto& row) {
    std::error_code ignored;
    return fs::exists(plan.folder / row.first, ignored);
  };
  if (std::ranges::any_of(statuses, is_open) && std::ranges::any_of(statuses, has_result)) {
    refuse_unfinished(plan.folder, "sweep");
  }
}

}  // namespace

std::unique_ptr<FolderLock> claim_folder(const fs::path& folder, const SweepOptions& options) {
  using namespace std::chrono_literals;
  require_writable_folder(folder);
  if (options.check) {
    return nullptr;
  }
  // Ranks outlive a launcher that is killed, by about a second.
  const auto deadline = std::chrono::steady_clock::now() + (options.run.resume ? 5s : 0s);
  for (;; std::this_thread::sleep_for(50ms)) {
    try {
      return std::make_unique<FolderLock>(folder);
    } catch (const BadInput&) {
      if (std::chrono::steady_clock::now() >= deadline) {
        throw;
      }
    }
    stop_if_requested();
  }
}

void check_sweep_folder(const Cases& cases, std::size_t sample, const SweepPlan& plan,
                        Notices& notices) {
  const SweepOptions& options = cases.options();
  std::map<std::string, std::string> earlier = statuses_in_table(plan.folder / sweep_table_name);
  std::erase_if(earlier, [](const auto& row) { return row.first != safe_case_name(row.first); });
  const bool keeps_unfinished = !options.run.resume && !options.run.overwrite;
  if (keeps_unfinished) {
    require_finished_sweep(plan, earlier);
  }

  Notices unheard;
  Paths replaced{plan.folder / sweep_table_name};
  for (const CaseResult& result : plan.results) {
    const std::string& name = cases.names()[result.index];
    const fs::path folder = plan.folder / name;
    const bool has_failed = earlier[name] == name_of(CaseStatus::failed);
    earlier.erase(name);
    if (std::error_code ignored;
        result.status != CaseStatus::pending || !fs::exists(folder, ignored)) {
      continue;
    }
    for (const std::string_view file : {vtkhdf_file_name, pvd_file_name, history_file_name}) {
      replaced.push_back(folder / file);
    }
    std::error_code no_frames;
    std::ranges::copy(fs::directory_iterator(folder / frame_file_name(0).parent_path(), no_frames),
                      std::back_inserter(replaced));
    if (!options.run.overwrite) {
      const Config config = cases.config(result.index, unheard);
      const StoredResult stored = stored_result(folder, config);
      require_own_result(folder, stored, config);
      if (keeps_unfinished && !has_failed && stored.status == StoredResult::Status::unfinished) {
        refuse_unfinished(folder, "run");
      }
    }
  }
  require_inputs_kept(replaced, plan.inputs);

  std::vector<std::string> dropped;
  for (const auto& [name, status] : earlier) {
    if (std::error_code ignored; fs::exists(plan.folder / name, ignored)) {
      dropped.push_back(name);
    }
  }
  if (dropped.empty()) {
    return;
  }
  // The table is a result too, and a sweep that shares no case with this one has only these to
  // tell whose it is.
  if (replaced.size() == 1 && !options.run.overwrite &&
      std::ranges::count(plan.results, CaseStatus::complete, &CaseResult::status) == 0) {
    const Config config = cases.config(sample, unheard);
    require_own_result(plan.folder, stored_result(plan.folder / dropped.front(), config), config);
  }
  notices.note("no longer in the sweep, and left as they are: " + some_of(dropped));
}

void tidy_sweep_folder(const fs::path& folder) {
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (name_behind_temporary(file.filename().string()) == sweep_table_name) {
      std::error_code ignored;
      fs::remove(file, ignored);
    }
  }
}

}  // namespace surfheat
