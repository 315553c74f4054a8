#include "io/result/writer_thread.hpp"

#include <algorithm>
#include <utility>

#include "core/call_scope.hpp"
#include "io/result/history.hpp"
#include "io/result/result_files.hpp"

namespace surfheat {
namespace {

/// One is being written, one is being filled, and the others even out their pace. The mesh takes as
/// long to write as a dozen fields, and the run should go on meanwhile.
std::size_t record_count(const ResultLayout& layout) {
  return std::max<std::size_t>(
      3, layout.cells != nullptr ? 0 : 8 / std::max<std::size_t>(layout.field_names.size(), 1));
}

}  // namespace

template <class Change>
void WriterThread::announce(const Change& change) {
  const std::scoped_lock lock(mutex_);
  change();
  changed_.notify_all();
}

WriterThread::WriterThread(const Surface& surface, ResultLayout layout)
    : spare_(record_count(layout)),
      thread_([this, &surface, layout = std::move(layout), threads = current_threads()] {
        const CallScope scope(threads);
        try {
          write_all(surface, layout);
        } catch (...) {
          announce([&] { failure_ = std::current_exception(); });
        }
      }) {}

WriterThread::~WriterThread() {
  join();
}

FrameRecord WriterThread::take_record() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || !spare_.empty(); });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  FrameRecord record = std::move(spare_.back());
  spare_.pop_back();
  return record;
}

void WriterThread::submit(FrameRecord record) {
  throw_if_failed();
  announce([&] { submitted_.emplace_back(std::move(record)); });
}

void WriterThread::submit(Checkpoint checkpoint) {
  throw_if_failed();
  announce([&] {
    submitted_.emplace_back(std::move(checkpoint));
    ++unwritten_checkpoints_;
  });
}

bool WriterThread::is_ready_for_checkpoint() {
  const std::scoped_lock lock(mutex_);
  return unwritten_checkpoints_ == 0 && Clock::now() >= rested_;
}

void WriterThread::throw_if_failed() {
  const std::scoped_lock lock(mutex_);
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void WriterThread::finish() {
  join();
  throw_if_failed();
}

void WriterThread::write_all(const Surface& surface, const ResultLayout& layout) {
  const auto& [folder, field_names, formats, columns, continuation, run_id, planned, cells] =
      layout;
  const auto result =
      open_result(folder, surface, field_names, formats, continuation, run_id, planned, cells);
  HistoryWriter history = continuation ? HistoryWriter::resume(folder / history_file_name, columns,
                                                               continuation->synced_frames)
                                       : HistoryWriter(folder / history_file_name, columns);
  std::size_t frame = continuation ? continuation->next_frame : 0;
  while (std::optional<Job> job = next_submitted()) {
    if (auto* record = std::get_if<FrameRecord>(&*job)) {
      result->append(record->time, {record->fields.begin(), record->fields.end()});
      if (history.row_count() == frame++) {
        history.append(record->history);
      }
      announce([&] { spare_.push_back(std::move(*record)); });
    } else {
      auto& checkpoint = std::get<Checkpoint>(*job);
      checkpoint.history_checksums = history.checksums();
      const Clock::time_point start = Clock::now();
      write_checkpoint(folder / checkpoint_file_name, checkpoint);
      announce([&] {
        --unwritten_checkpoints_;
        rested_ =
            start + std::min<Clock::duration>(10 * (Clock::now() - start), std::chrono::minutes(5));
      });
    }
  }
  result->finish();
}

std::optional<WriterThread::Job> WriterThread::next_submitted() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_finishing_ || !submitted_.empty(); });
  if (submitted_.empty()) {
    return std::nullopt;
  }
  Job job = std::move(submitted_.front());
  submitted_.pop_front();
  return job;
}

void WriterThread::join() {
  if (thread_.joinable()) {
    announce([&] { is_finishing_ = true; });
    thread_.join();
  }
}

}  // namespace surfheat
