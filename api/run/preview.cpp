#include "api/run/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "api/result/quantity.hpp"
#include "api/run/history_plot.hpp"
#include "core/call_scope.hpp"
#include "io/picture/png.hpp"
#include "io/result/result_files.hpp"

namespace surfheat {
namespace {

using Clock = std::chrono::steady_clock;

/// Between refreshes. The pause also grows with the work, which so takes a small share of a core.
constexpr Clock::duration least_pause = std::chrono::seconds(1);
constexpr int pause_over_work = 30;

}  // namespace

template <class Work>
bool Preview::attempt(std::string_view file_name, const Work& work) {
  try {
    work();
    return true;
  } catch (const std::exception& failure) {
    const std::scoped_lock lock(mutex_);
    failures_.push_back(fmt::format("gave up drawing {}: {}", file_name, failure.what()));
    return false;
  }
}

Preview::Preview(const RunFacts& run, Rows earlier, Notices& notices)
    : run_(run), notices_(notices), earlier_rows_(std::move(earlier)) {
  is_showing_ = attempt(preview_file_name, [&] {
    thread_ = std::thread([this, threads = current_threads()] {
      const CallScope scope(threads);
      draw_until_finished();
    });
  });
}

Preview::~Preview() {
  {
    const std::scoped_lock lock(mutex_);
    is_finishing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) {
    thread_.join();
  }
  report_failures();
}

void Preview::show(const Frame& frame) {
  const auto hand_over = [&] {
    const std::span<const double> row = frame.history();
    const std::scoped_lock lock(mutex_);
    run_.simulation.copy_field(back_.field);
    back_.time = frame.time();
    back_.temperatures = {row[History::min_column], row[History::max_column]};
    new_rows_.emplace_back(row.begin(), row.end());
    changed_.notify_one();
  };
  is_showing_ = is_showing_ && attempt(preview_file_name, hand_over);
  report_failures();
}

void Preview::draw_until_finished() {
  const std::filesystem::path& folder = run_.config.output.directory;
  Clock::time_point due = Clock::now() + least_pause;
  HistoryPlot plot(run_.simulation.history_columns(), quantity_of(run_.surface));
  std::optional<PreviewPicture> picture;
  bool can_plot = attempt(history_plot_file_name, [&] {
    for (const std::vector<double>& row : std::exchange(earlier_rows_, {})) {
      plot.append(row);
    }
  });
  bool can_draw = attempt(preview_file_name, [&] { picture.emplace(run_); });

  for (Rows rows = take_news(due); !rows.empty(); rows = take_news(due)) {
    const Clock::time_point start = Clock::now();
    can_draw = can_draw && attempt(preview_file_name, [&] {
                 write_png(folder / preview_file_name, picture->draw(front_));
               });
    can_plot = can_plot && attempt(history_plot_file_name, [&] {
                 for (const std::vector<double>& row : rows) {
                   plot.append(row);
                 }
                 plot.write(folder / history_plot_file_name);
               });
    due = Clock::now() + std::max(least_pause, pause_over_work * (Clock::now() - start));
  }
}

Preview::Rows Preview::take_news(Clock::time_point due) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, due, [&] { return is_finishing_; });
  changed_.wait(lock, [&] { return is_finishing_ || !new_rows_.empty(); });
  std::swap(front_, back_);
  return std::exchange(new_rows_, {});
}

void Preview::report_failures() {
  const std::scoped_lock lock(mutex_);
  for (const std::string& failure : std::exchange(failures_, {})) {
    notices_.warn(failure);
  }
}

}  // namespace surfheat
