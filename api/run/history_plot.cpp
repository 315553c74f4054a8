#include "api/run/history_plot.hpp"

#include <algorithm>
#include <utility>

#include "io/picture/svg.hpp"
#include "io/text/files.hpp"

namespace surfheat {

HistoryPlot::HistoryPlot(std::vector<std::string> columns, Quantity quantity)
    : names_(std::move(columns)), quantity_(std::move(quantity)), columns_(names_.size()) {}

void HistoryPlot::append(std::span<const double> row) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].push_back(row[i]);
  }
}

std::vector<Series> HistoryPlot::series_of(const std::string& prefix) const {
  std::vector<Series> series;
  const auto add_where = [&](const auto& wanted) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (names_[i].starts_with(prefix) && wanted(names_[i].substr(prefix.size()))) {
        series.push_back({names_[i], columns_[i]});
      }
    }
  };
  add_where([](const std::string& name) {
    return name == "mean" || name.starts_with("mean:") || name.starts_with("probe:");
  });
  if (series.size() == 1 || columns_.front().size() == 1) {
    add_where([](const std::string& name) { return name == "max"; });
    add_where([](const std::string& name) { return name == "min"; });
  }
  return series;
}

void HistoryPlot::write(const std::filesystem::path& file) const {
  const std::vector<double>& times = columns_.front();
  std::vector<std::string> plots;
  const auto add_plot = [&](const std::string& field, const std::vector<Series>& series) {
    const std::string label = field_label(field, quantity_);
    plots.push_back(times.size() == 1 ? dot_plot(series, label) : line_plot(times, series, label));
  };
  if (quantity_.field == "temperature") {
    add_plot(quantity_.field, series_of(""));
  }
  if (const auto melt = std::ranges::find(names_, "melt_fraction"); melt != names_.end()) {
    add_plot(*melt, {{*melt, columns_[melt - names_.begin()]}});
  }
  for (const std::string& species : quantity_.species) {
    add_plot(species, series_of(species + "."));
  }
  write_bytes(file, plots.size() == 1 ? plots.front() : Svg::stacked(plots));
}

}  // namespace surfheat
