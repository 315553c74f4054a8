#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "api/run/preview_picture.hpp"

namespace surfheat {

/// Keeps preview.png and history.svg up to date, on a thread of its own. The run never waits for
/// it before the end: frames that come faster than it draws are passed over. If a file cannot be
/// made, that is one warning, and the file is left as it was from then on.
class Preview {
 public:
  using Rows = std::vector<std::vector<double>>;

  /// `earlier` is the history before the first frame that will be shown. `notices` hears only from
  /// the caller's thread.
  Preview(const RunFacts& run, Rows earlier, Notices& notices);
  /// Draws the last frame shown, and waits for that.
  ~Preview();
  Preview(const Preview&) = delete;
  Preview& operator=(const Preview&) = delete;

  /// Copies the simulation's field within its device.
  void show(const Frame& frame);

 private:
  void draw_until_finished();
  /// Waits until a frame is new and either `due` has come or the run is over. Then it swaps the
  /// snapshots, and returns the history's new rows: none if no frame will follow.
  Rows take_news(std::chrono::steady_clock::time_point due);
  /// Returns whether `work` succeeded.
  template <class Work>
  bool attempt(std::string_view file_name, const Work& work);
  void report_failures();

  RunFacts run_;
  Notices& notices_;
  /// Only the drawing thread uses them.
  Rows earlier_rows_;
  /// The drawing thread reads this one while the run fills the other.
  PreviewFrame front_;

  std::mutex mutex_;
  std::condition_variable changed_;
  PreviewFrame back_;
  Rows new_rows_;
  bool is_finishing_ = false;
  std::vector<std::string> failures_;

  bool is_showing_ = false;
  std::thread thread_;
};

}  // namespace surfheat
