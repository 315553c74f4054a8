#include "api/run/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include <optional>
#include <utility>

#include "api/run/preview.hpp"
#include "api/run/run_description.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/memory.hpp"
#include "core/words.hpp"
#include "io/result/result_files.hpp"
#include "io/result/syncing.hpp"
#include "io/result/writer_thread.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"
#include "sim/solid/solid_model.hpp"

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

void write_summary(const RunFacts& run, const HistoryTable& history, const std::string& status,
                   const std::string& failure, PhaseClock& clock) {
  write_bytes(run.config.output.directory / summary_file_name,
              summary_json(run, history, status, failure, clock));
  sync_to_disk(run.config.output.directory);
}

std::shared_ptr<const SolidCells> cells_of(const RunFacts& run) {
  const SolidModel* const model = run.simulation.solid();
  return model != nullptr ? model->solid.shared_cells() : nullptr;
}

/// A frame has the config's fields on the surface, and then the same in a solid's cells.
std::size_t count_fields(const RunFacts& run) {
  return (run.config.problem.is_solid ? 2 : 1) * run.config.output.fields.size();
}

/// For one frame, as in `shape_with`.
std::vector<std::size_t> shape_of_field(const RunFacts& run, std::size_t field) {
  const std::vector<std::string>& names = run.config.output.fields;
  return shape_with(
      {field < names.size() ? run.surface.mesh.points.size() : cells_of(run)->keys.size()},
      components_of(names[field % names.size()]));
}

std::size_t size_of_field(const RunFacts& run, std::size_t field) {
  return Array(nullptr, shape_of_field(run, field)).size();
}

void write_field(const RunFacts& run, const Frame& frame, std::size_t field,
                 std::span<double> values) {
  const std::vector<std::string>& names = run.config.output.fields;
  field < names.size() ? frame.write_field(names[field], values)
                       : frame.write_volume_field(names[field - names.size()], values);
}

ResultLayout layout_of(const RunFacts& run, const OutputFolder& folder) {
  const OutputSettings& output = run.config.output;
  ResultLayout layout{output.directory, output.fields, output.formats,
                      run.simulation.history_columns()};
  layout.run_id = run_id_in(folder.description());
  layout.planned_frames = run.config.problem.time.frame_times.size();
  layout.cells = cells_of(run).get();
  if (folder.earlier() != nullptr) {
    layout.continuation = {run.config.problem.time.frame_times, run.simulation.next_frame(),
                           folder.earlier()->synced_frames};
  }
  return layout;
}

/// Keeps the history, and shows the progress.
class Recorder : public Observer {
 public:
  Recorder(const RunFacts& run, Context& context, HistoryTable& history)
      : run_(run), context_(context), history_(history) {
    history.columns = run.simulation.history_columns();
  }

  void on_frame(const Frame& frame) override {
    history_.numbers.insert(history_.numbers.end(), frame.history().begin(), frame.history().end());
    on_progress(frame.time());
  }

  void on_progress(double time) override {
    if (const double end = run_.config.problem.time.frame_times.back(); end > 0) {
      context_.show({Progress::Unit::seconds, time, end});
    }
    stop_if_requested();
  }

 protected:
  const RunFacts& run_;
  Context& context_;
  HistoryTable& history_;
};

class MemoryRecorder final : public Recorder {
 public:
  MemoryRecorder(const RunFacts& run, Context& context, HistoryTable& history)
      : Recorder(run, context, history) {
    const std::size_t frames = run.config.problem.time.frame_times.size();
    const std::size_t vertices = run.surface.mesh.points.size();
    const std::size_t cells = cells_of(run) ? cells_of(run)->keys.size() : 0;
    std::size_t numbers = 0;
    for (std::size_t i = 0; i < count_fields(run); ++i) {
      numbers += frames * size_of_field(run, i);
    }
    require_memory(
        static_cast<double>(numbers * sizeof(double)),
        fmt::format("keeping {} frames of {} vertices{}", frames, vertices,
                    cells > 0 ? fmt::format(" and {} cells", cells) : ""),
        "save fewer time.frames or output.fields, or write them to a folder with --output");
    for (std::size_t i = 0; i < count_fields(run); ++i) {
      fields_.emplace_back(frames * size_of_field(run, i));
    }
  }

  void on_frame(const Frame& frame) override {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const std::size_t size = size_of_field(run_, i);
      write_field(run_, frame, i, std::span(fields_[i]).subspan(times_.size() * size, size));
    }
    times_.push_back(frame.time());
    Recorder::on_frame(frame);
  }

  Result take_result(std::string summary, Surface& surface) {
    const std::vector<std::string>& names = run_.config.output.fields;
    std::vector<Array> fields;
    fields.reserve(fields_.size());
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      std::vector<std::size_t> shape = shape_of_field(run_, i);
      shape.insert(shape.begin(), run_.config.problem.time.frame_times.size());
      fields.emplace_back(std::move(fields_[i]), shape);
    }
    return result_in_memory({std::make_shared<const Surface>(std::move(surface)), times_, names,
                             std::move(fields), std::move(summary), cells_of(run_)},
                            history_);
  }

 private:
  std::vector<double> times_;
  std::vector<RawVector<double>> fields_;
};

/// Hands each frame to the writer and the preview, and takes checkpoints.
class FolderRecorder final : public Recorder {
 public:
  FolderRecorder(const RunFacts& run, const OutputFolder& folder, Context& context,
                 HistoryTable& history)
      : Recorder(run, context, history),
        folder_(folder),
        writer_(run.surface, layout_of(run, folder)),
        pace_(run.simulation.row_of_site().size()) {
    const Preview::Rows earlier =
        folder.earlier() != nullptr ? folder.earlier()->history : Preview::Rows();
    for (const std::vector<double>& row : earlier) {
      history.numbers.insert(history.numbers.end(), row.begin(), row.end());
    }
    // If lost frames are computed again, the old checkpoint must not vouch for them.
    if (folder.earlier() != nullptr && run.simulation.next_frame() == 0) {
      writer_.submit(Checkpoint{folder.description()});
    }
    if (run.config.output.preview) {
      preview_.emplace(run, earlier, context);
    }
  }

  void on_frame(const Frame& frame) override {
    FrameRecord record = writer_.take_record();
    record.time = frame.time();
    record.history.assign(frame.history().begin(), frame.history().end());
    record.fields.resize(count_fields(run_));
    for (std::size_t i = 0; i < record.fields.size(); ++i) {
      record.fields[i].resize(size_of_field(run_, i));
      write_field(run_, frame, i, record.fields[i]);
    }
    writer_.submit(std::move(record));
    if (preview_) {
      preview_->show(frame);
    }
    Recorder::on_frame(frame);
  }

  void on_progress(double time) override {
    writer_.throw_if_failed();
    Recorder::on_progress(time);
  }

  bool wants_state(bool is_last) override {
    is_stopping_ = !is_last && context_.stop().age();
    return is_last || is_stopping_ || (pace_.is_due() && writer_.is_ready_for_checkpoint());
  }

  void on_state(SavedState&& state) override {
    std::size_t numbers = 0;
    for (const auto& [name, values] : state) {
      numbers += values.size();
    }
    pace_.note(numbers);
    writer_.submit(
        Checkpoint{folder_.description(), run_.simulation.next_frame(), std::move(state)});
    if (is_stopping_) {
      throw Interrupted();
    }
  }

  /// Waits for the preview of the last frame, and for the files.
  void finish() {
    preview_.reset();
    writer_.finish();
  }

 private:
  const OutputFolder& folder_;
  WriterThread writer_;
  std::optional<Preview> preview_;
  CheckpointPace pace_;
  bool is_stopping_ = false;
};

/// A failure to write outranks whatever else ended the run, because it lost an earlier frame.
void simulate_and_write(const RunFacts& run, Simulation& simulation, const OutputFolder& folder,
                        PhaseClock& clock, Context& context, HistoryTable& history) {
  FolderRecorder recorder(run, folder, context, history);
  std::exception_ptr early_end;
  try {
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

bool record_in_memory(const RunFacts& run, AdaptiveRun& adaptive, bool keeps_frames,
                      PhaseClock& clock, Context& context, RunOutcome& outcome) {
  Recorder history_only(run, context, outcome.history);
  const auto frames =
      keeps_frames ? std::make_unique<MemoryRecorder>(run, context, outcome.history) : nullptr;
  adaptive.simulation().run(frames ? *frames : history_only);
  if (adaptive.needs_finer_mesh()) {
    return false;
  }
  adaptive.report();
  if (frames) {
    outcome.result = frames->take_result(summary_json(run, outcome.history, "complete", "", clock),
                                         adaptive.surface());
  }
  return true;
}

bool record_in_folder(const RunFacts& run, AdaptiveRun& adaptive, OutputFolder& folder,
                      PhaseClock& clock, Context& context, RunOutcome& outcome) {
  const NeedsUnwinding unwinding(context);
  stop_if_requested();
  const CallScope graceful(grace);
  Simulation& simulation = adaptive.simulation();
  folder.begin({run.surface.joints.is_welded, adaptive.is_settled(),
                adaptive.scrutiny() == Scrutiny::whole_mesh, simulation.plan().wall_layers,
                adaptive.ray_effort()});
  try {
    simulate_and_write(run, simulation, folder, clock, context, outcome.history);
  } catch (const Interrupted&) {
    write_summary(run, outcome.history, "interrupted", "", clock);
    throw;
  } catch (const std::exception& failure) {
    try {
      sync_result(run.config.output.directory);
      write_summary(run, outcome.history, "failed", failure.what(), clock);
    } catch (const std::exception& second) {
      context.warn(second.what());
    }
    throw;
  }
  if (adaptive.needs_finer_mesh()) {
    folder.start_over();
    return false;
  }
  adaptive.report();
  write_summary(run, outcome.history, "complete", "", clock);
  return true;
}

}  // namespace surfheat
