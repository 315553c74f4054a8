#pragma once

// What stands behind a Result, and what the commands that read one have in common.

#include <mutex>
#include <optional>
#include <string>
#include <surfheat/result.hpp>

#include "api/json.hpp"
#include "io/result/frame_series.hpp"

namespace surfheat {

/// history.csv.
struct HistoryTable {
  std::vector<std::string> columns;
  /// Row after row.
  std::vector<double> numbers;
};

struct Result::State {
  /// Opens a folder's, or makes sure that it is still the one that was opened. Throws BadInput.
  const FrameSeries& frames();
  /// Reads a folder's, unless it is known.
  const HistoryTable& history();

  std::filesystem::path path;
  std::unique_ptr<FrameSeries> series;
  std::optional<HistoryTable> known_history;
  /// What a folder's result must bear. Empty until it is known.
  std::optional<std::string> run_id;

  std::mutex mutex;
  /// Of the file, when it was last found to be that run's.
  std::array<std::int64_t, 3> stamp{};
};

/// Frames that a run keeps in memory.
class MemoryFrames final : public FrameSeries {
 public:
  /// Each of `fields` has the frames one after another. With `cells`, their fields follow.
  MemoryFrames(std::shared_ptr<const Surface> surface, std::vector<double> times,
               std::vector<std::string> names, std::vector<Array> fields, std::string summary,
               std::shared_ptr<const SolidCells> cells = nullptr);

  Surface frame(std::size_t index) const override;
  DataArray field(std::size_t index, const std::string& name) const override;
  std::shared_ptr<const SolidCells> cells() const override { return cells_; }
  DataArray volume_field(std::size_t index, const std::string& name) const override;
  std::string summary() const override { return summary_; }

  const Surface& surface() const { return *surface_; }
  /// In the order of their names, and then again for a solid's cells.
  const std::vector<Array>& fields() const { return fields_; }

 private:
  DataArray frame_of(std::size_t field, std::size_t index) const;

  std::shared_ptr<const Surface> surface_;
  std::shared_ptr<const SolidCells> cells_;
  std::vector<Array> fields_;
  std::string summary_;
};

Result result_in_memory(MemoryFrames frames, HistoryTable history);

/// Without a dimension for a single component.
std::vector<std::size_t> shape_with(std::vector<std::size_t> shape, int components);

/// Null while the run goes on, and after it was killed.
Json summary_of(const FrameSeries& result);
Json summary_in_folder(const std::filesystem::path& folder);

/// The field that the user named; or else temperature; or else the result's first.
std::string field_to_take(const FrameSeries& result, const std::optional<std::string>& named);

/// Throws BadInput unless the result has the field, with a value for each vertex of `mesh`.
DataArray read_field(const FrameSeries& result, std::size_t frame, const std::string& name,
                     const TriangleMesh& mesh);

/// The surface with only the arrays that never change.
Surface surface_without_fields(const FrameSeries& result);

/// For a column of its own: "heat_flux_x", or just the name of a field with one component.
std::string component_name(const DataArray& field, int component);

}  // namespace surfheat
