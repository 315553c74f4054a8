#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/model/saved_state.hpp"

namespace surfheat {

/// Copies what a run remembers to a SavedState, or back. Each part of the run lists its members
/// once, in a function `serialize` that serves both ways. Values by row are saved by unknown, since
/// the order of the rows depends on the kernel. Restoring throws BadInput if the state does not
/// fit.
class StateArchive {
 public:
  enum class Direction { save, restore };

  StateArchive(Direction direction, SavedState& state, Backend& backend,
               std::span<const Index> row_of_unknown)
      : direction_(direction), state_(state), backend_(backend), row_of_unknown_(row_of_unknown) {}

  bool is_restoring() const { return direction_ == Direction::restore; }

  /// For what is kept of each field. The first one's names stay as they are. `rows` is for its own
  /// lists by row, if fields are coupled: their order of rows is the same on every kernel.
  StateArchive of_field(int field, Index rows = no_index) const;

  /// For a double, a flag, a count or an enumerator.
  template <class Number>
  void number(const std::string& name, Number& value) {
    std::vector<double> one{static_cast<double>(value)};
    list(name, one);
    value = static_cast<Number>(one.front());
  }

  /// It must have its length already.
  void list(const std::string& name, std::vector<double>& values);
  void field(const std::string& name, Field& field);
  /// The same for a list on the host.
  void rows(const std::string& name, std::vector<double>& by_row);
  void peaks(const std::string& name, PeakRecords& records, std::size_t columns);

 private:
  const std::vector<double>& saved(const std::string& name, std::size_t size) const;
  void save_rows(const std::string& name, const double* by_row, std::size_t columns);
  std::vector<double> saved_rows(const std::string& name, std::size_t columns) const;

  Direction direction_;
  std::string prefix_;
  SavedState& state_;
  Backend& backend_;
  std::span<const Index> row_of_unknown_;
};

}  // namespace surfheat
