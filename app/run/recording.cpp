#include "app/run/recording.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/run/preview.hpp"
#include "app/run/run_description.hpp"
#include "app/run/watchdog.hpp"
#include "io/result/result_files.hpp"
#include "io/result/syncing.hpp"
#include "io/result/writer_thread.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

using namespace std::chrono_literals;

/// How long an interrupted run steps on, to reach a point where it can write a checkpoint.
constexpr auto grace = 1s;

/// Says when a checkpoint is worth its cost: a kill loses at most a twentieth of the time so far,
/// or five minutes, unless that would mean writing more than 10 MB of checkpoints a second.
class CheckpointPace {
 public:
  explicit CheckpointPace(std::size_t numbers) { note(numbers); }

  bool is_due() const { return Clock::now() >= due_; }

  /// One of that many numbers has just been taken.
  void note(std::size_t numbers) {
    const Clock::time_point now = Clock::now();
    const auto for_its_size = static_cast<Clock::rep>(numbers * sizeof(double)) * 100ns;
    due_ = now + std::max<Clock::duration>(
                     std::clamp<Clock::duration>((now - start_) / 20, 50ms, 5min), for_its_size);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  Clock::time_point due_;
};

void write_summary(const RunFacts& run, const RunTotals& totals, const std::string& status,
                   const std::string& failure, PhaseClock& clock) {
  write_bytes(run.config.output.directory / summary_file_name,
              summary_json(run, totals, status, failure, clock));
  sync_to_disk(run.config.output.directory);
}

ResultLayout layout_of(const RunFacts& run, const OutputFolder& folder) {
  const OutputSettings& output = run.config.output;
  ResultLayout layout{output.directory, output.fields, output.formats,
                      run.simulation.history_columns()};
  layout.run_id = run_id_in(folder.description());
  layout.planned_frames = run.config.problem.time.frame_times.size();
  if (folder.earlier() != nullptr) {
    layout.continuation = {run.config.problem.time.frame_times, run.simulation.next_frame(),
                           folder.earlier()->synced_frames};
  }
  return layout;
}

/// Hands each frame to the writer and the preview, takes checkpoints, and shows the progress.
class Recorder final : public Observer {
 public:
  Recorder(const RunFacts& run, const OutputFolder& folder, PhaseClock& clock, Console& console)
      : run_(run),
        folder_(folder),
        clock_(clock),
        writer_(run.surface, layout_of(run, folder)),
        progress_(console, run.config.problem.time.frame_times.back()),
        pace_(run.simulation.row_of_unknown().size()),
        totals_so_far_(run.simulation.totals()),
        clock_so_far_(clock) {
    // If lost frames are computed again, the old checkpoint must not vouch for them.
    if (folder.earlier() != nullptr && run.simulation.next_frame() == 0) {
      writer_.submit(Checkpoint{folder.description()});
    }
    if (run.config.output.preview) {
      preview_.emplace(
          run, folder.earlier() != nullptr ? folder.earlier()->history : Preview::Rows(), console);
    }
  }

  void on_frame(const Frame& frame) override {
    const std::vector<std::string>& names = run_.config.output.fields;
    FrameRecord record = writer_.take_record();
    record.time = frame.time();
    record.history.assign(frame.history().begin(), frame.history().end());
    record.fields.resize(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      record.fields[i] = frame.field(names[i], std::move(record.fields[i]));
    }
    submit(std::move(record));
    if (preview_) {
      preview_->show(frame);
    }
    on_progress(frame.time());
  }

  void on_progress(double time) override {
    writer_.throw_if_failed();
    progress_.reach(time);
    if (time_since_interruption() > grace) {
      throw Interrupted();
    }
  }

  bool wants_state(bool is_last) override {
    is_stopping_ = !is_last && time_since_interruption();
    return is_last || is_stopping_ || (pace_.is_due() && writer_.is_ready_for_checkpoint());
  }

  void on_state(SavedState&& state) override {
    std::size_t numbers = 0;
    for (const auto& [name, values] : state) {
      numbers += values.size();
    }
    pace_.note(numbers);
    submit(Checkpoint{folder_.description(), run_.simulation.next_frame(), std::move(state)});
    if (is_stopping_) {
      throw Interrupted();
    }
  }

  /// Waits for the preview of the last frame, and for the files.
  void finish() {
    preview_.reset();
    writer_.finish();
  }

  /// For another thread, while the simulation is held up; the process must end after it.
  void abandon() {
    mutex_.lock();  // For good, so that nothing more is submitted.
    writer_.finish();
    write_summary(run_, totals_so_far_, "interrupted", "", clock_so_far_);
  }

 private:
  template <class Job>
  void submit(Job job) {
    const std::scoped_lock lock(mutex_);
    writer_.submit(std::move(job));
    totals_so_far_ = run_.simulation.totals();
    clock_so_far_ = clock_;
  }

  const RunFacts& run_;
  const OutputFolder& folder_;
  PhaseClock& clock_;
  WriterThread writer_;
  Progress progress_;
  std::optional<Preview> preview_;
  CheckpointPace pace_;
  bool is_stopping_ = false;

  std::mutex mutex_;
  /// Copies that `abandon` can read.
  RunTotals totals_so_far_;
  PhaseClock clock_so_far_;
};

/// A failure to write outranks whatever else ended the run, because it lost an earlier frame.
void simulate_and_write(const RunFacts& run, Simulation& simulation, const OutputFolder& folder,
                        PhaseClock& clock, Console& console) {
  Recorder recorder(run, folder, clock, console);
  std::exception_ptr early_end;
  try {
    const Watchdog watchdog([&] { recorder.abandon(); });
    simulation.run(recorder);
  } catch (...) {
    early_end = std::current_exception();
  }
  clock.enter("write");
  recorder.finish();
  if (early_end) {
    std::rethrow_exception(early_end);
  }
}

}  // namespace

bool record_run(const RunFacts& run, AdaptiveRun& adaptive, OutputFolder& folder, PhaseClock& clock,
                Console& console) {
  const InterruptionDeferral deferral;
  stop_if_interrupted();
  Simulation& simulation = adaptive.simulation();
  folder.begin({run.surface.joints.is_welded, adaptive.is_settled(),
                adaptive.scrutiny() == Scrutiny::whole_mesh});
  try {
    simulate_and_write(run, simulation, folder, clock, console);
  } catch (const Interrupted&) {
    write_summary(run, simulation.totals(), "interrupted", "", clock);
    throw;
  } catch (const std::exception& failure) {
    try {
      sync_result(run.config.output.directory);
      write_summary(run, simulation.totals(), "failed", failure.what(), clock);
    } catch (const std::exception& second) {
      console.warn(second.what());
    }
    throw;
  }
  if (adaptive.needs_finer_mesh()) {
    folder.start_over();
    return false;
  }
  adaptive.report();
  write_summary(run, simulation.totals(), "complete", "", clock);
  return true;
}

}  // namespace surfheat
