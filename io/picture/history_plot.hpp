#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace surfheat {

/// A plot of a run's probes and means against time, over a band from its least value to its
/// greatest. A single row, such as a steady state's, gives a chart of dots instead.
class HistoryPlot {
 public:
  /// `columns` are those of history.csv. `temperature_unit` is "C", "K" or empty.
  HistoryPlot(std::vector<std::string> columns, std::string temperature_unit);

  /// A value for each column. Times must rise.
  void append(std::span<const double> row);

  /// Replaces `file` with an SVG of the rows so far, whole or not at all.
  void write(const std::filesystem::path& file) const;

 private:
  std::vector<std::string> names_;
  std::string temperature_unit_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace surfheat
