#include "sim/state_archive.hpp"

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "kernels/peaks/peak_records.hpp"

namespace surfheat {

StateArchive StateArchive::of_field(int field, Index rows) const {
  StateArchive part = *this;
  part.prefix_ = field > 0 ? "field" + std::to_string(field) + "." : "";
  part.row_of_unknown_ = rows != no_index ? row_of_unknown_.first(rows) : row_of_unknown_;
  return part;
}

void StateArchive::list(const std::string& name, std::vector<double>& values) {
  if (is_restoring()) {
    values = saved(name, values.size());
  } else {
    state_[prefix_ + name] = values;
  }
}

void StateArchive::rows(const std::string& name, std::vector<double>& by_row) {
  if (is_restoring()) {
    by_row = saved_rows(name, 1);
  } else {
    save_rows(name, by_row.data(), 1);
  }
}

void StateArchive::field(const std::string& name, Field& field) {
  if (is_restoring()) {
    backend_.upload(saved_rows(name, 1), field);
  } else {
    save_rows(name, backend_.view_on_host(field), 1);
  }
}

void StateArchive::peaks(const std::string& name, PeakRecords& records, std::size_t columns) {
  if (is_restoring()) {
    records.restore(saved_rows(name, columns));
  } else {
    save_rows(name, records.view_on_host(), columns);
  }
}

const std::vector<double>& StateArchive::saved(const std::string& name, std::size_t size) const {
  const auto found = state_.find(prefix_ + name);
  if (found == state_.end() || found->second.size() != size) {
    throw BadInput("its " + prefix_ + name + " is missing, or of another size than this problem's");
  }
  return found->second;
}

void StateArchive::save_rows(const std::string& name, const double* by_row, std::size_t columns) {
  const std::size_t rows = row_of_unknown_.size();
  std::vector<double>& values = state_[prefix_ + name];
  values.resize(rows * columns);
  for (std::size_t first = 0; first < values.size(); first += rows) {
    parallel_for(rows, [&](std::size_t unknown) {
      values[first + unknown] = by_row[first + row_of_unknown_[unknown]];
    });
  }
}

std::vector<double> StateArchive::saved_rows(const std::string& name, std::size_t columns) const {
  const std::size_t rows = row_of_unknown_.size();
  const std::vector<double>& values = saved(name, rows * columns);
  std::vector<double> by_row(values.size());
  for (std::size_t first = 0; first < values.size(); first += rows) {
    parallel_for(rows, [&](std::size_t unknown) {
      by_row[first + row_of_unknown_[unknown]] = values[first + unknown];
    });
  }
  return by_row;
}

}  // namespace surfheat
