#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "io/result/checkpoint.hpp"
#include "io/result/result_writer.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// What the files of a run hold. All but the columns are as for `open_result`.
struct ResultLayout {
  std::filesystem::path folder;
  std::vector<std::string> field_names;
  std::vector<ResultFormat> formats;
  std::vector<std::string> history_columns;
  /// Unless the files are new.
  std::optional<Continuation> continuation;
  std::string run_id;
  std::size_t planned_frames = 0;
  const SolidCells* cells = nullptr;
};

struct FrameRecord {
  double time = 0;
  std::vector<std::vector<double>> fields;
  std::vector<double> history;
};

/// Writes a result and its history on a thread of its own, so that the run can go on meanwhile.
/// Frames are written in order, each before its row of the history. The first failure to write ends
/// the writing, and every call from then on throws it. No other thread may use HDF5 until `finish`.
class WriterThread {
 public:
  /// Starts on the mesh. `surface` must stay as it is until `finish`.
  WriterThread(const Surface& surface, ResultLayout layout);
  /// Finishes, and keeps silent about any failure.
  ~WriterThread();
  WriterThread(const WriterThread&) = delete;
  WriterThread& operator=(const WriterThread&) = delete;

  /// A record to fill and submit, which may hold an earlier frame. There are only a few, so this
  /// waits while the writing lags behind.
  FrameRecord take_record();
  void submit(FrameRecord record);
  /// It replaces the folder's, once the frames submitted before it are on the disk, and is given
  /// the history's checksums then.
  void submit(Checkpoint checkpoint);
  /// Not before the last one is written, nor so soon after it that waiting for the disk would take
  /// more than a tenth of this thread's time.
  bool is_ready_for_checkpoint();

  void throw_if_failed();
  /// Closes the files, once the disk has all submitted frames.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;
  using Job = std::variant<FrameRecord, Checkpoint>;

  void write_all(const Surface& surface, const ResultLayout& layout);
  /// Waits for one. Empty after the last.
  std::optional<Job> next_submitted();
  void join();

  /// Makes a change under the lock, and wakes the other thread.
  template <class Change>
  void announce(const Change& change);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<FrameRecord> spare_;
  std::deque<Job> submitted_;
  int unwritten_checkpoints_ = 0;
  Clock::time_point rested_;
  bool is_finishing_ = false;
  std::exception_ptr failure_;
  /// Last, since it starts at once.
  std::thread thread_;
};

}  // namespace surfheat
