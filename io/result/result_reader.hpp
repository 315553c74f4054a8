#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/mesh/vtk/field_data.hpp"
#include "io/result/frame_series.hpp"

namespace surfheat {

/// Whether `path` is a folder that a run wrote to, or the result.vtkhdf, .xdmf or .pvd in one. A
/// VTKHDF mesh from elsewhere is no result.
bool is_result(const std::filesystem::path& path);

/// Reads what `open_result` wrote, as far as it had got, and without frames that a power cut has
/// spoilt. It holds no file open.
class ResultReader final : public FrameSeries {
 public:
  /// Throws BadInput if `path` is no result, has no frame, or has a newer format.
  explicit ResultReader(const std::filesystem::path& path);

  int format_version() const override { return format_version_; }
  /// Empty for a comparison.
  const std::string& run_id() const { return run_id_; }

  Surface frame(std::size_t index) const override;
  /// From a .vtkhdf it reads nothing else.
  DataArray field(std::size_t index, const std::string& name) const override;
  /// Reads a field of a .vtkhdf straight into `values`, without HDF5. False unless it has that size
  /// and is stored as a run stores it.
  bool read_directly(std::size_t index, const std::string& name, std::span<double> values) const;
  std::shared_ptr<const SolidCells> cells() const override;
  DataArray volume_field(std::size_t index, const std::string& name) const override;
  std::string summary() const override;

 private:
  struct Chunks;
  struct Interior;

  void open_vtkhdf();
  void open_pvd();
  void take_fields(const vtk::FieldData& fields);

  std::string run_id_;
  int format_version_ = 0;
  /// An unfinished .vtkhdf that has lost its end. Each of its frames has then been checked.
  bool is_cut_short_ = false;
  /// Null unless some fields can be read directly.
  std::shared_ptr<const Chunks> chunks_;
  /// Null for a shell.
  std::shared_ptr<Interior> interior_;

  /// Empty for a .vtkhdf.
  std::vector<std::filesystem::path> frame_files_;
};

}  // namespace surfheat
