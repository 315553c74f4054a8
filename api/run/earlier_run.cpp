#include "api/run/earlier_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "api/result/result_data.hpp"
#include "api/run/run_description.hpp"
#include "core/errors.hpp"
#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_writer.hpp"

namespace surfheat {
namespace {

/// New rows go to the end, so they cannot make good one that is missing before it.
void require_rows_in_place(const std::filesystem::path& file,
                           const std::vector<std::vector<double>>& rows,
                           const std::vector<double>& times) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].front() != times[row]) {
      throw BadInput(file, fmt::format("row {} is not that of the frame at {:g} s. Remove this "
                                       "file, and --resume computes it again",
                                       row + 1, times[row]));
    }
  }
}

/// Another run's history can have the right times, as can one that a spreadsheet has rounded.
void require_own_rows(const std::filesystem::path& file,
                      const std::vector<std::vector<double>>& rows,
                      const std::vector<double>& checksums) {
  for (std::size_t row = 0; row < std::min(rows.size(), checksums.size()); ++row) {
    if (row_checksum(rows[row]) != checksums[row]) {
      throw BadInput(file, fmt::format("row {} was changed, or is from another run. Remove this "
                                       "file, and --resume computes it again",
                                       row + 1));
    }
  }
}

bool has_its_indices(const OutputSettings& output) {
  return std::ranges::all_of(output.formats, [&](ResultFormat format) {
    return format == ResultFormat::vtkhdf ||
           is_result_file(output.directory /
                          (format == ResultFormat::pvd ? pvd_file_name : xdmf_file_name));
  });
}

}  // namespace

std::optional<EarlierRun> find_earlier_run(Config& config, Notices& notices) {
  const std::filesystem::path& folder = config.output.directory;
  const std::filesystem::path file = folder / checkpoint_file_name;
  std::error_code ignored;
  if (!exists(folder / vtkhdf_file_name, ignored) && !exists(folder / pvd_file_name, ignored)) {
    return std::nullopt;
  }
  if (!exists(file)) {
    throw BadInput(folder,
                   fmt::format("holds a result without {}, which cannot be resumed. "
                               "Give --overwrite in place of --resume, or choose another --output",
                               checkpoint_file_name));
  }
  EarlierRun earlier{read_checkpoint(file)};
  Checkpoint& checkpoint = earlier.checkpoint;
  ContinuedRun run = continue_run(checkpoint.description, config);
  checkpoint.description = std::move(run.description);
  earlier.is_extended = run.is_extended;

  const std::vector<double>& times = config.problem.time.frame_times;
  const Json summary = summary_in_folder(folder);
  const bool has_ended = !summary.is_null() && summary["status"] == "complete";
  earlier.synced_frames =
      has_ended ? std::numeric_limits<std::size_t>::max() : checkpoint.next_frame;
  earlier.history = read_history(folder / history_file_name, earlier.synced_frames);
  std::vector<std::size_t> counts = frames_held(
      folder, config.output.formats, {.times = times, .synced_frames = earlier.synced_frames},
      run_id_in(checkpoint.description));
  if (const auto fullest = std::ranges::max_element(counts); *fullest > 0) {
    // The frames of a .pvd are counted last.
    const bool is_pvd = fullest + 1 == counts.end() &&
                        std::ranges::count(config.output.formats, ResultFormat::pvd) > 0;
    earlier.result_file = is_pvd ? folder / frame_file_name(0) : folder / vtkhdf_file_name;
  }
  if (config.problem.is_solid) {
    counts.push_back(volume_frames_held(folder,
                                        {.times = times, .synced_frames = earlier.synced_frames},
                                        run_id_in(checkpoint.description)));
  }
  counts.push_back(earlier.history.size());
  const auto [fewest, most] = std::ranges::minmax(counts);
  const std::size_t planned = times.size();
  if (most > planned) {
    throw BadInput(file, "belongs to another run: the folder holds more frames than it planned");
  }
  require_rows_in_place(folder / history_file_name, earlier.history, times);
  require_own_rows(folder / history_file_name, earlier.history, checkpoint.history_checksums);
  earlier.is_complete = fewest == planned && has_ended && has_its_indices(config.output);
  if (fewest < checkpoint.next_frame) {
    notices.warn(
        fmt::format("a file in {} has lost frames, so the run is computed again from the "
                    "start; the frames that are there stay",
                    folder.string()));
    checkpoint = {checkpoint.description};
  }
  earlier.history.resize(checkpoint.next_frame);
  return earlier;
}

}  // namespace surfheat
