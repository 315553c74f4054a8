#include "app/run/recording.hpp"

#include <exception>
#include <optional>
#include <utility>

#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/run/preview.hpp"
#include "io/result/result_files.hpp"
#include "io/result/writer_thread.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

/// Hands each frame to the writer and the preview, and shows the progress.
class Recorder final : public Observer {
 public:
  Recorder(const RunFacts& run, WriterThread& writer, Console& console)
      : field_names_(run.config.output.fields),
        writer_(writer),
        progress_(console, run.config.problem.time.frame_times.back()) {
    if (run.config.output.preview) {
      preview_.emplace(run, console);
    }
  }

  void on_frame(const Frame& frame) override {
    FrameRecord record = writer_.take_record();
    record.time = frame.time();
    record.history.assign(frame.history().begin(), frame.history().end());
    record.fields.resize(field_names_.size());
    for (std::size_t i = 0; i < field_names_.size(); ++i) {
      record.fields[i] = frame.field(field_names_[i], std::move(record.fields[i]));
    }
    writer_.submit(std::move(record));
    if (preview_) {
      preview_->show(frame);
    }
    on_progress(frame.time());
  }

  void on_progress(double time) override {
    writer_.throw_if_failed();
    progress_.reach(time);
    stop_if_interrupted();
  }

  /// Waits for the preview of the last frame.
  void finish() { preview_.reset(); }

 private:
  const std::vector<std::string>& field_names_;
  WriterThread& writer_;
  Progress progress_;
  std::optional<Preview> preview_;
};

/// A failure to write outranks whatever else ended the run, because it lost an earlier frame.
void simulate_and_write(const RunFacts& run, Simulation& simulation, PhaseClock& clock,
                        Console& console) {
  const OutputSettings& output = run.config.output;
  WriterThread writer(
      run.surface, {output.directory, output.fields, output.formats, simulation.history_columns()});
  Recorder recorder(run, writer, console);
  std::exception_ptr early_end;
  try {
    simulation.run(recorder);
  } catch (...) {
    early_end = std::current_exception();
  }
  clock.enter("write");
  recorder.finish();
  writer.finish();
  if (early_end) {
    std::rethrow_exception(early_end);
  }
}

}  // namespace

void record_run(const RunFacts& run, Simulation& simulation, PhaseClock& clock, Console& console) {
  const auto write_summary = [&](const std::string& status, const std::string& failure) {
    write_bytes(run.config.output.directory / summary_file_name,
                summary_json(run, status, failure, clock));
  };
  try {
    simulate_and_write(run, simulation, clock, console);
  } catch (const Interrupted&) {
    write_summary("interrupted", "");
    throw;
  } catch (const std::exception& failure) {
    try {
      write_summary("failed", failure.what());
    } catch (const std::exception& second) {
      console.warn(second.what());
    }
    throw;
  }
  write_summary("complete", "");
}

}  // namespace surfheat
