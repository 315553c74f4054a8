#include "io/result/writer_thread.hpp"

#include <utility>

#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_writer.hpp"

namespace surfheat {

template <class Change>
void WriterThread::announce(const Change& change) {
  const std::scoped_lock lock(mutex_);
  change();
  changed_.notify_all();
}

WriterThread::WriterThread(const Surface& surface, ResultLayout layout)
    : spare_(record_count), thread_([this, &surface, layout = std::move(layout)] {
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
  announce([&] { submitted_.push_back(std::move(record)); });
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
  const auto result = open_result(layout.folder, surface, layout.field_names, layout.formats);
  HistoryWriter history(layout.folder / history_file_name, layout.history_columns);
  while (std::optional<FrameRecord> record = next_submitted()) {
    result->append(record->time, {record->fields.begin(), record->fields.end()});
    history.append(record->history);
    announce([&] { spare_.push_back(std::move(*record)); });
  }
  result->finish();
}

std::optional<FrameRecord> WriterThread::next_submitted() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_finishing_ || !submitted_.empty(); });
  if (submitted_.empty()) {
    return std::nullopt;
  }
  FrameRecord record = std::move(submitted_.front());
  submitted_.pop_front();
  return record;
}

void WriterThread::join() {
  if (thread_.joinable()) {
    announce([&] { is_finishing_ = true; });
    thread_.join();
  }
}

}  // namespace surfheat
