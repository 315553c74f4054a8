#include "api/run/history_plot.hpp"

#include <utility>

#include "api/run/plot.hpp"
#include "io/text/files.hpp"

namespace surfheat {

HistoryPlot::HistoryPlot(std::vector<std::string> columns, const Quantity& quantity)
    : names_(std::move(columns)),
      label_(field_label("temperature", quantity)),
      columns_(names_.size()) {}

void HistoryPlot::append(std::span<const double> row) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].push_back(row[i]);
  }
}

void HistoryPlot::write(const std::filesystem::path& file) const {
  std::vector<Series> series;
  const auto add_where = [&](const auto& wanted) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (wanted(names_[i])) {
        series.push_back({names_[i], columns_[i]});
      }
    }
  };
  add_where([](const std::string& name) {
    return name == "mean" || name.starts_with("mean:") || name.starts_with("probe:");
  });
  const std::vector<double>& times = columns_.front();
  if (series.size() == 1 || times.size() == 1) {
    add_where([](const std::string& name) { return name == "max"; });
    add_where([](const std::string& name) { return name == "min"; });
  }
  write_bytes(file,
              times.size() == 1 ? dot_plot(series, label_) : line_plot(times, series, label_));
}

}  // namespace surfheat
