#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <surfheat/data.hpp>
#include <utility>
#include <vector>

namespace surfheat {

/// A run's frames, history and summary, in a folder or in memory.
class SURFHEAT_API Result {
 public:
  /// Of a result's folder, or its .vtkhdf, .xdmf or .pvd. It is opened when it is first used, and
  /// then has the frames that were there. Once another run has replaced it, every use throws.
  explicit Result(std::filesystem::path path);
  /// One frame without fields, so that a surface's own arrays can be drawn and sampled.
  explicit Result(const SurfaceMesh& surface);

  /// As it was given. Empty for one in memory.
  const std::filesystem::path& path() const;
  /// In seconds. A steady state has one frame, at 0.
  std::vector<double> times() const;
  /// The frame nearest to `time`, with a warning unless it is at that time.
  std::size_t frame_at(double time, Context& context) const;

  /// Those that change with time.
  std::vector<std::string> field_names() const;
  /// Frames by vertices, and for "heat_flux" by 3. A point array of `surface()` has no frames.
  Array field(std::string_view name, Context& context) const;
  Array field(std::string_view name, std::size_t frame) const;

  /// A row for each of a solid's cells: the point at which its values hold, and its volume, in the
  /// geometry's unit. A shell has none.
  Array cells() const;
  /// One of `field_names()` in those cells.
  Array volume_field(std::string_view name, std::size_t frame) const;

  /// What the run computed on, with "vertex_area" and "heat_capacity". If it was refined, the
  /// input's vertices come first.
  SurfaceMesh surface() const;
  /// The same with that frame's fields.
  SurfaceMesh surface(std::size_t frame) const;

  /// Those of history.csv, and its numbers: frames by columns. A comparison has none.
  std::vector<std::string> history_columns() const;
  Array history() const;
  /// summary.json, or "null" while the run goes on and after it was killed.
  std::string summary() const;

  /// Writes one that is in memory to a folder, as a run would have, but without a checkpoint or a
  /// preview. A result that is there already is replaced only with `overwrite`.
  void save(const std::filesystem::path& folder, bool overwrite, Context& context) const;

  /// For another process. One in a folder stays there, and only its path is sent.
  std::string serialize() const;
  static Result deserialize(std::string_view bytes);

  struct State;
  explicit Result(std::shared_ptr<State> state) : state_(std::move(state)) {}
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace surfheat
