#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "analysis/picture/labels.hpp"
#include "api/run/plot.hpp"

namespace surfheat {

/// A plot of a run's probes and means against time. If the mean over the whole surface is the only
/// one, the least and greatest values join it. A single row, such as a steady state's, gives a
/// chart of dots, always with those two. Each field has a plot of its own, and so has the melt.
class HistoryPlot {
 public:
  /// `columns` are those of history.csv, with the time first.
  HistoryPlot(std::vector<std::string> columns, Quantity quantity);

  /// A value for each column. Times must rise.
  void append(std::span<const double> row);

  /// Replaces `file` with an SVG of the rows so far, whole or not at all. There must be one.
  void write(const std::filesystem::path& file) const;

 private:
  /// `prefix` is what the field's columns start with.
  std::vector<Series> series_of(const std::string& prefix) const;

  std::vector<std::string> names_;
  Quantity quantity_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace surfheat
